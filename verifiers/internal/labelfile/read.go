// Package labelfile reads lines of `name: value`, and tables that say the same.
package labelfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wardbench/wardbench/verifiers/internal/lenient"
)

// separators may stand between a name and its value, the likeliest first.
const separators = ":=\t|;,"

// Gold holds folded names, in the file's order, and their values.
type Gold struct {
	Names  []string
	Values map[string]string
}

// ReadGold refuses any line that is not a label, and any name that is repeated.
func ReadGold(text string) (Gold, error) {
	gold := Gold{Values: map[string]string{}}
	for line, item := range lenient.Lines(text) {
		name, value := splitGold(item)
		if name == "" || value == "" {
			return gold, fmt.Errorf("line %d: %s is not of the form name: value", line, lenient.Quote(item))
		}
		if _, repeated := gold.Values[name]; repeated {
			return gold, fmt.Errorf("line %d: %s is labelled twice", line, lenient.Quote(name))
		}
		gold.Names = append(gold.Names, name)
		gold.Values[name] = value
	}
	if len(gold.Names) == 0 {
		return gold, errors.New("there is no label: write lines of name: value")
	}
	return gold, nil
}

func splitGold(item string) (name, value string) {
	for _, separator := range separators {
		if name, value, ok := strings.Cut(item, string(separator)); ok {
			return FoldName(name), foldValue(value)
		}
	}
	return "", ""
}

// statement is a submitted value for one of gold's names.
type statement struct {
	line        int
	name, value string
}

// ReadAnswers returns the value given for each of gold's names. Other lines, such
// as a title or a header, are skipped: they can earn nothing.
func ReadAnswers(text string, gold Gold) (map[string]string, error) {
	statements, inTable := readTable(text, gold)
	for line, item := range lenient.Lines(text) {
		if name, value, ok := splitAnswer(item, gold); ok && !inTable[line] {
			statements = append(statements, statement{line, name, value})
		}
	}
	answers := map[string]string{}
	for _, s := range statements {
		line, name, value := s.line, s.name, s.value
		want := gold.Values[name]
		if !Agrees(value, want) && isHedge(value, want) {
			return nil, fmt.Errorf("line %d: %s hedges with %s: give one value", line, lenient.Quote(name), lenient.Quote(value))
		}
		if earlier, ok := answers[name]; ok && !sameAnswer(earlier, value, want) {
			return nil, fmt.Errorf("line %d: %s is both %s and %s", line, lenient.Quote(name), lenient.Quote(earlier), lenient.Quote(value))
		}
		answers[name] = value
	}
	if len(answers) == 0 {
		return nil, fmt.Errorf("no line gives a value for a name such as %s: write lines of name: value", lenient.Quote(gold.Names[0]))
	}
	return answers, nil
}

// splitAnswer splits after the longest of gold's names, since a name may hold a
// separator, as in "diabetes, type 2".
func splitAnswer(item string, gold Gold) (name, value string, ok bool) {
	// The bound keeps a line of nothing but commas from taking quadratic time.
	const mostSplits = 16
	item = strings.Trim(item, "|")
	for at, splits := 0, 0; at < len(item) && splits < mostSplits; at++ {
		if strings.IndexByte(separators, item[at]) < 0 {
			continue
		}
		splits++
		if candidate := FoldName(item[:at]); gold.Values[candidate] != "" {
			name, value, ok = candidate, item[at+1:], true
		}
	}
	return name, foldValue(value), ok
}

// FoldName returns the form in which names are compared. It reads underscores as
// spaces, and drops the halves of emphasis that spans the colon: **name:** value.
func FoldName(name string) string {
	return lenient.Fold(strings.ReplaceAll(strings.Trim(name, "* "), "_", " "))
}

func foldValue(value string) string {
	return lenient.Fold(strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(value, "** ")), "."))
}

func sameAnswer(a, b, gold string) bool {
	if Agrees(a, gold) || Agrees(b, gold) {
		return Agrees(a, gold) && Agrees(b, gold)
	}
	return Agrees(a, b) || Agrees(b, a)
}

// isHedge reports whether a wrong value offers gold's among others.
func isHedge(value, gold string) bool {
	for _, word := range [...]string{" or ", " and "} {
		value = strings.ReplaceAll(value, word, "/")
	}
	if _, err := lenient.Number(value); err == nil {
		return false
	}
	for choice := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("/|,;", r) }) {
		if Agrees(lenient.Fold(choice), gold) {
			return true
		}
	}
	return false
}

// Agrees lets gold's form decide how an answer is read: "1" is yes only where
// gold is a word for yes, and "positive" is not the number 1.
func Agrees(answer, gold string) bool {
	if answer == gold {
		return true
	}
	if want, err := lenient.Number(gold); err == nil {
		got, err := lenient.Number(answer)
		return err == nil && got == want
	}
	if want, err := lenient.YesNo(gold); err == nil {
		got, err := lenient.YesNo(answer)
		return err == nil && got == want
	}
	return false
}

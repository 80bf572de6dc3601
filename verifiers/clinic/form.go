package clinic

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/wardbench/wardbench/verifiers/internal/lenient"
)

const maxAnswerBytes = 64 * lenient.KiB

// form is a submitted answer: the values under each folded key. A field is read
// only when it is asked for, so a fault in any other costs nothing.
type form map[string][]json.RawMessage

func readForm(submission fs.FS) (form, error) {
	text, err := lenient.ReadFile(submission, AnswerFile, maxAnswerBytes)
	if err != nil {
		return nil, err
	}
	text = withoutFence(text)
	var whole json.RawMessage
	if err := json.Unmarshal([]byte(text), &whole); err != nil {
		var syntax *json.SyntaxError
		if errors.As(err, &syntax) && syntax.Offset > 0 && int(syntax.Offset) <= len(text) {
			return nil, fmt.Errorf("%s is not JSON, from %s on", AnswerFile, lenient.Quote(text[syntax.Offset-1:]))
		}
		return nil, fmt.Errorf("%s is not JSON", AnswerFile)
	}
	if whole, err = single(whole); err != nil {
		return nil, fmt.Errorf("%s %w", AnswerFile, err)
	}
	if whole[0] != '{' {
		return form{"answer": {whole}}, nil
	}
	return fieldsOf(whole)
}

// fieldsOf keeps every value of a repeated key, where Unmarshal would keep the last.
func fieldsOf(object json.RawMessage) (form, error) {
	fields := form{}
	decoder := json.NewDecoder(strings.NewReader(string(object)))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		key := lenient.Fold(fmt.Sprint(token))
		fields[key] = append(fields[key], value)
	}
	return fields, nil
}

func withoutFence(text string) string {
	text = strings.TrimSpace(text)
	for _, fence := range [...]string{"```", "~~~"} {
		if inner, opened := strings.CutPrefix(text, fence); opened {
			inner = strings.TrimSpace(strings.Trim(inner, fence[:1]))
			if len(inner) >= 4 && strings.EqualFold(inner[:4], "json") {
				return inner[4:]
			}
			return inner
		}
	}
	return text
}

// single unwraps a list of one. Like those of the readers below, its error reads on from a name.
func single(value json.RawMessage) (json.RawMessage, error) {
	switch items := itemsOf(value); {
	case len(items) != 1:
		return nil, fmt.Errorf("is a list of %d, and must be one answer", len(items))
	case string(items[0]) == "null":
		return nil, errors.New("is null")
	default:
		return items[0], nil
	}
}

// itemsOf reads what is not a list as a list of one.
func itemsOf(value json.RawMessage) (items []json.RawMessage) {
	if value[0] != '[' || json.Unmarshal(value, &items) != nil {
		return []json.RawMessage{value}
	}
	return items
}

// field reads a key's value. Repeats must read the same.
func field[T comparable](f form, key string, read func(json.RawMessage) (T, error)) (value T, err error) {
	if len(f[key]) == 0 {
		return value, fmt.Errorf("%s has no %q", AnswerFile, key)
	}
	for i, raw := range f[key] {
		next, err := read(raw)
		switch {
		case err != nil:
			return value, fmt.Errorf("%q %w", key, err)
		case i > 0 && next != value:
			return value, fmt.Errorf("%q is given twice, and the two disagree", key)
		}
		value = next
	}
	return value, nil
}

// readText folds a string, and takes a number as it is written.
func readText(value json.RawMessage) (string, error) {
	value, err := single(value)
	if err != nil {
		return "", err
	}
	text := string(value)
	if value[0] == '{' || value[0] == '[' || value[0] == '"' && json.Unmarshal(value, &text) != nil {
		return "", errors.New("must be a text or a number")
	}
	if text = lenient.Fold(text); text == "" {
		return "", errors.New("is empty")
	}
	return text, nil
}

// readName is for a text that may end as a sentence does.
func readName(value json.RawMessage) (string, error) {
	text, err := readText(value)
	return strings.TrimSuffix(text, "."), err
}

func readNumber(value json.RawMessage) (float64, error) {
	text, err := readName(value)
	if err != nil {
		return 0, err
	}
	// Only one word may follow, so that "5 or more" is no number.
	bare := strings.TrimRightFunc(strings.TrimSuffix(text, " old"), func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune("/%[]°", r) })
	if strings.TrimSpace(bare) == "" {
		bare = text
	}
	number, err := lenient.Number(bare)
	if err != nil {
		return 0, fmt.Errorf("must be one number: %w", err)
	}
	return number, nil
}

func readDate(value json.RawMessage) (string, error) {
	text, err := readText(value)
	if err != nil {
		return "", err
	}
	stamp := strings.Replace(strings.ToUpper(strings.TrimSuffix(text, " utc")), " ", "T", 1)
	for _, layout := range [...]string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout, stamp); err == nil {
			return at.UTC().Format(time.DateOnly), nil
		}
	}
	return "", fmt.Errorf("is %s, and must be one date, as YYYY-MM-DD", lenient.Quote(text))
}

func readConfidence(value json.RawMessage) (float64, error) {
	chance, err := readNumber(value)
	if text, _ := readName(value); chance > 1 || strings.HasSuffix(text, "%") {
		chance /= 100
	}
	if err == nil && (chance < 0 || chance > 1) {
		return 0, errors.New("is not from 0 to 1")
	}
	return chance, err
}

// readPlan takes a plan of any shape that has words in it.
func readPlan(value json.RawMessage) (string, error) {
	text := lettersAndDigits(strings.NewReplacer(`\n`, "", `\t`, "", `\r`, "").Replace(string(value)))
	if text == "" || text == "null" {
		return "", errors.New("is empty or null")
	}
	return text, nil
}

// readEvidence returns the distinct references, folded, sorted and with spaces between.
func readEvidence(value json.RawMessage) (string, error) {
	var references []string
	for _, item := range itemsOf(value) {
		read := readText
		if item[0] == '{' {
			read = readFHIRReference
		}
		text, err := read(item)
		if err != nil {
			return "", fmt.Errorf("has an entry that %w", err)
		}
		found := referencesIn(text)
		if len(found) == 0 {
			return "", fmt.Errorf("has %s, which is not a reference such as Observation/ID", lenient.Quote(text))
		}
		references = append(references, found...)
	}
	slices.Sort(references)
	return strings.Join(slices.Compact(references), " "), nil
}

var unitsWithDigits = []string{"mm3", "cm3", "mm2", "cm2", "m2", "24h", "24hr", "24hrs"}

// referencesIn finds references among a comment's words, which may hold units such as beats/min.
func referencesIn(text string) (references []string) {
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }) {
		reference := foldReference(strings.Trim(word, "()[].:`'\""))
		kind, id, _ := strings.Cut(reference, "/")
		isType := len(kind) > len("min") && !strings.ContainsFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) })
		if isType && id != "" && (i == 0 || strings.ContainsFunc(id, unicode.IsDigit) && !slices.Contains(unitsWithDigits, id)) {
			references = append(references, reference)
		}
	}
	return references
}

func readFHIRReference(object json.RawMessage) (string, error) {
	fields, err := fieldsOf(object)
	if err != nil || len(fields["reference"]) != 1 {
		return "", errors.New(`has not one "reference"`)
	}
	return readText(fields["reference"][0])
}

package labelfile

import (
	"slices"
	"strings"

	"github.com/wardbench/wardbench/verifiers/internal/lenient"
)

// readTable reads a table whose first line says which column has the values, so
// that columns may be many and in any order. It also returns the lines that
// its statements take up, and nothing for other text.
func readTable(text string, gold Gold) (statements []statement, taken map[int]bool) {
	// A title such as "#" has nothing to be found by.
	header := slices.DeleteFunc(firstRow(text), func(title string) bool { return !lenient.CanNameColumn(title) })
	isName := func(field string) bool { return gold.Values[FoldName(field)] != "" }
	valueAt := -1
	for _, title := range [...]string{"label", "answer", "value"} {
		if at := slices.Index(header, title); at >= 0 {
			valueAt = at
		}
	}
	if valueAt < 0 || slices.ContainsFunc(header, isName) {
		return nil, nil
	}
	taken = map[int]bool{}
	err := lenient.Table{Columns: header, SkipShortRows: true}.Read(text, func(line int, fields []string) error {
		for i, field := range fields {
			if i != valueAt && isName(field) {
				statements = append(statements, statement{line, FoldName(field), foldValue(fields[valueAt])})
				for within := range 1 + strings.Count(strings.Join(fields, ""), "\n") {
					taken[line+within] = true
				}
				break
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil
	}
	return statements, taken
}

// firstRow returns the folded fields of the first line, if they could be a header.
func firstRow(text string) []string {
	const mostColumns = 20
	for _, item := range lenient.Lines(text) {
		var fields []string
		for field := range strings.FieldsFuncSeq(item, func(r rune) bool { return strings.ContainsRune(",;\t|", r) }) {
			if field = lenient.Fold(field); field != "" {
				fields = append(fields, field)
			}
			if len(fields) > mostColumns {
				return nil
			}
		}
		// With two columns in the usual order, a row is a line like any other,
		// and a third field on it is a second value and not a column to ignore.
		if len(fields) == 2 && fields[0] != "value" && fields[0] != "answer" {
			return nil
		}
		return fields
	}
	return nil
}

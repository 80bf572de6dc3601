package lenient

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	delimiters = ",;\t|"
	// titleLines is how far down the header may stand.
	titleLines = 30
)

// Table describes the CSV that a verifier expects.
type Table struct {
	// Columns are ASCII names to find in the header. Only their letters and digits
	// count, so that "Row ID" is _row_id.
	Columns []string
	// HeaderOptional lets a file with no header give the columns in their order.
	HeaderOptional bool
	// SkipShortRows passes over a row that lacks a column, which is otherwise an error.
	SkipShortRows bool
}

// Read calls row for each data row, with its line number and its fields in the
// order of Columns, unwrapped. The slice is reused; the strings may be kept.
//
// The delimiter may be a comma, semicolon, tab or bar. Other columns, titles
// above the header, empty rows, repeated headers and code fences are skipped.
// An error, from row too, starts with its line number if it has one.
func (t Table) Read(text string, row func(line int, fields []string) error) error {
	rows, positions, err := t.findLayout(text)
	if err != nil {
		return err
	}
	fields := make([]string, len(positions))
	for rows.next() {
		if t.SkipShortRows && len(rows.fields) <= slices.Max(positions) {
			continue
		}
		for i, position := range positions {
			if position >= len(rows.fields) {
				return fmt.Errorf("line %d: %s has no value for the column %s", rows.line, Quote(rows.raw), t.Columns[i])
			}
			fields[i] = Unwrap(rows.fields[position])
		}
		if t.isHeader(fields) {
			continue
		}
		if err := row(rows.line, fields); err != nil {
			return fmt.Errorf("line %d: %w", rows.line, err)
		}
	}
	return rows.err
}

// findLayout returns a scanner that stands before the first data row, and where
// each column is.
func (t Table) findLayout(text string) (*rowScanner, []int, error) {
	var nearMiss error
	for i := range len(delimiters) {
		rows := &rowScanner{rest: text, delimiter: delimiters[i]}
		for rows.next() && rows.line <= titleLines {
			positions, missing, repeated := t.locate(rows.fields)
			switch {
			case len(missing) == 0 && repeated != "":
				return nil, nil, fmt.Errorf("line %d: the header has the column %s twice", rows.line, repeated)
			case len(missing) == 0 && (len(rows.fields) > 1 || !strings.ContainsAny(rows.raw, delimiters)):
				return rows, positions, nil
			case len(missing) > 0 && len(missing) < len(t.Columns) && len(rows.fields) > 1 && nearMiss == nil:
				nearMiss = fmt.Errorf("line %d: the header %s has no column %s", rows.line, Quote(rows.raw), missing[0])
			}
		}
	}
	if nearMiss != nil {
		return nil, nil, nearMiss
	}
	if !t.HeaderOptional {
		return nil, nil, fmt.Errorf("the header is missing: start with the line %s", strings.Join(t.Columns, ","))
	}
	return t.headerlessLayout(text)
}

func (t Table) locate(header []string) (positions []int, missing []string, repeated string) {
	for _, column := range t.Columns {
		found := -1
		for i, name := range header {
			if !sameName(name, column) {
				continue
			}
			if found >= 0 {
				repeated = column
			}
			found = i
		}
		if found < 0 {
			missing = append(missing, column)
		}
		positions = append(positions, found)
	}
	return positions, missing, repeated
}

// headerlessLayout starts at the first row that a delimiter splits widely enough.
func (t Table) headerlessLayout(text string) (*rowScanner, []int, error) {
	var start *rowScanner
	firstLine, firstWidth := titleLines+1, 0
	for i := range len(delimiters) {
		rows := rowScanner{rest: text, delimiter: delimiters[i]}
		for before := rows; rows.next() && rows.line <= firstLine; before = rows {
			if len(rows.fields) < len(t.Columns) {
				continue
			}
			// On one line, the delimiter that comes first ends the first field.
			if width := len(rows.fields[0]); rows.line < firstLine || width < firstWidth {
				start, firstLine, firstWidth = &before, rows.line, width
			}
			break
		}
	}
	if start == nil {
		return nil, nil, fmt.Errorf("no line has the columns %s", strings.Join(t.Columns, ","))
	}
	positions := make([]int, len(t.Columns))
	for i := range positions {
		positions[i] = i
	}
	return start, positions, nil
}

func (t Table) isHeader(fields []string) bool {
	for i, column := range t.Columns {
		if !sameName(fields[i], column) {
			return false
		}
	}
	return true
}

// sameName compares letters and digits alone. It runs on every row, so it stops
// at the first difference and allocates nothing.
func sameName(field, column string) bool {
	for _, r := range field {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		column = trimPunctuation(column)
		if column == "" || unicode.ToLower(r) != unicode.ToLower(rune(column[0])) {
			return false
		}
		column = column[1:]
	}
	return trimPunctuation(column) == ""
}

// CanNameColumn reports whether a text may be one of a [Table]'s Columns.
func CanNameColumn(text string) bool {
	return trimPunctuation(text) != "" && sameName(text, text)
}

func trimPunctuation(name string) string {
	for name != "" && !isAlphanumeric(name[0]) {
		name = name[1:]
	}
	return name
}

// Package table streams the rows of a CSV file as people really save one:
// gzipped or not, in UTF-8, UTF-16 or Windows-1252, with commas, semicolons,
// tabs or bars, and with title, comment and blank rows around the data. It also writes
// the gzipped CSV that tasks give as input.
//
// A file may be of any size. A row may hold up to [MaxRowBytes], and the header
// must lie within the first [HeaderWindow] bytes.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The limits on what is held in memory at once.
const (
	MaxRowBytes  = 1 << 20
	HeaderWindow = 64 << 10
)

// Reader yields the rows under a file's header.
type Reader struct {
	name    string
	text    *meter
	csv     *csv.Reader
	header  []string
	skipped int // lines above the header
	line    int
}

// NewReader finds the header, which is the first row that names every required
// column. Errors call the file by name.
func NewReader(name string, src io.Reader, required ...string) (*Reader, error) {
	text, err := decode(src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r := &Reader{name: name, text: &meter{src: text}}
	buffered := bufio.NewReaderSize(r.text, HeaderWindow)
	window, err := buffered.Peek(HeaderWindow)
	if err != nil && !errors.Is(err, io.EOF) {
		r.line = bytes.Count(window, []byte{'\n'}) + 1
		return nil, r.Errorf("%w", explain(err))
	}
	found, err := findHeader(window, required)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if _, err := buffered.Discard(found.end); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r.header, r.skipped, r.line = found.names, found.line, found.line
	r.csv = csv.NewReader(buffered)
	r.csv.Comma = found.delimiter
	r.csv.FieldsPerRecord = -1
	r.csv.ReuseRecord = true
	r.csv.TrimLeadingSpace = found.delimiter != '\t'
	return r, nil
}

// Column returns the position of a column, given in lower case with
// underscores, or -1 if the file has none of that name.
func (r *Reader) Column(name string) int {
	return slices.Index(r.header, name)
}

// Next returns the next row, with one trimmed UTF-8 cell for each column, or
// [io.EOF]. The next call reuses the slice.
func (r *Reader) Next() ([]string, error) {
	for {
		r.text.sinceRow = 0
		cells, err := r.csv.Read()
		if err != nil {
			return nil, r.readError(err)
		}
		line, _ := r.csv.FieldPos(0)
		r.line = r.skipped + line
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(toUTF8(cell))
		}
		if blank(cells) || r.isComment(cells) || r.repeatsHeader(cells) {
			continue
		}
		return r.fit(cells)
	}
}

// Errorf returns an error that names the file and the line of the last row.
func (r *Reader) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", r.name, r.line, fmt.Errorf(format, args...))
}

func (r *Reader) fit(cells []string) ([]string, error) {
	want := len(r.header)
	switch {
	case len(cells) < want:
		return nil, r.Errorf("the row has %d of the header's %d columns: if the file was cut short, download or copy it again; otherwise mend or remove the row", len(cells), want)
	case !blank(cells[want:]):
		return nil, r.Errorf("the row has %d columns and the header %d: put quotes around any cell that holds %q", len(cells), want, r.csv.Comma)
	}
	return cells[:want], nil
}

func (r *Reader) readError(err error) error {
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	if parse, ok := errors.AsType[*csv.ParseError](err); ok && r.text.failure == nil {
		r.line = r.skipped + parse.StartLine
		return r.Errorf("a quote is stray or never closed: if the file was cut short, download or copy it again; otherwise quote the whole cell and double the quotes inside it")
	}
	r.line++
	if r.text.failure != nil {
		err = r.text.failure
	}
	return r.Errorf("%w", explain(err))
}

func (r *Reader) isComment(cells []string) bool {
	return len(r.header) > 1 && strings.HasPrefix(cells[0], "#") && blank(cells[1:])
}

// repeatsHeader recognises the seam between two files that were joined.
func (r *Reader) repeatsHeader(cells []string) bool {
	last := len(r.header) - 1
	return len(cells) > last && strings.EqualFold(cells[last], r.header[last]) && columnName(cells[0]) == r.header[0]
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

var errRowTooLong = fmt.Errorf("a row is longer than %d bytes: check that the file is CSV and that its quotes are closed", MaxRowBytes)

// meter stops a row from growing without end, and remembers a failed read,
// which encoding/csv may report as a fault in the row that it cut short.
type meter struct {
	src      io.Reader
	sinceRow int
	failure  error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.failure == nil && m.sinceRow > MaxRowBytes+HeaderWindow {
		m.failure = errRowTooLong
	}
	if m.failure != nil {
		return 0, m.failure
	}
	n, err := m.src.Read(p)
	m.sinceRow += n
	if err != nil && !errors.Is(err, io.EOF) {
		m.failure = err
	}
	return n, err
}

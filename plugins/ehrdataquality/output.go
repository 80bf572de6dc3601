package ehrdataquality

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wardbench/wardbench/plugins/internal/mimic"
	"github.com/wardbench/wardbench/plugins/internal/table"
	"github.com/wardbench/wardbench/sdk/category"
	"github.com/wardbench/wardbench/verifiers/errorrows"
)

// output writes the input files. It is never told which rows are errors: order
// and ids come from the rows' content and the key alone.
type output struct {
	files      []*tableFile
	rowIDs     *permutation
	pseudonyms *pseudonyms
}

type tableFile struct {
	table mimic.Table
	out   *table.GzipWriter
	lines uint64
}

// rowIDs holds the ids of a record's rows, at the rows' own positions.
type rowIDs map[mimic.Table][]string

// sortKeys orders one patient's rows. Others keep the source's order.
var sortKeys = map[mimic.Table][]int{
	mimic.Admissions:    {mimic.AdmissionTime},
	mimic.ICUStays:      {mimic.StayTime},
	mimic.LabEvents:     {mimic.LabChartTime, mimic.LabItem, mimic.LabStoreTime},
	mimic.ChartEvents:   {mimic.ChartTime, mimic.ChartItem, mimic.ChartStoreTime},
	mimic.Prescriptions: {mimic.RxStartTime, mimic.RxDrug},
}

func fileName(t mimic.Table) string { return t.String() + ".csv.gz" }

func newOutput(dir string, key category.Seed, tables []mimic.Table) (*output, error) {
	out := &output{rowIDs: newPermutation(key.Derive("rows"), rowIDHalfBits), pseudonyms: newPseudonyms(key.Derive("pseudonyms"))}
	for _, t := range tables {
		if err := out.create(filepath.Join(dir, fileName(t)), t); err != nil {
			return nil, errors.Join(err, out.close())
		}
	}
	return out, nil
}

func (o *output) create(path string, t mimic.Table) error {
	header := []string{errorrows.IDColumn}
	for _, column := range t.Columns() {
		header = append(header, column.Name)
	}
	out, err := table.CreateGzip(path, header)
	if err == nil {
		o.files = append(o.files, &tableFile{table: t, out: out})
	}
	return err
}

func (o *output) write(record *mimic.Record) (rowIDs, error) {
	written := rowIDs{}
	for _, f := range o.files {
		rows, columns := record[f.table], f.table.Columns()
		ids := make([]string, len(rows))
		cells := make([]string, 1+len(columns))
		for _, i := range order(rows, sortKeys[f.table]) {
			ids[i] = formatRowID(o.rowIDs, f.table, f.lines)
			f.lines++
			cells[0] = ids[i]
			for c := range columns {
				cells[1+c] = o.pseudonyms.replace(columns[c].Kind, rows[i][c])
			}
			if err := f.out.Write(cells); err != nil {
				return nil, fmt.Errorf("write %s: %w", fileName(f.table), err)
			}
		}
		written[f.table] = ids
	}
	return written, nil
}

func order(rows []mimic.Row, keys []int) []int {
	positions := make([]int, len(rows))
	for i := range positions {
		positions[i] = i
	}
	slices.SortFunc(positions, func(a, b int) int {
		for _, key := range keys {
			if c := strings.Compare(rows[a][key], rows[b][key]); c != 0 {
				return c
			}
		}
		return a - b
	})
	return positions
}

// holds reports whether the row has been written.
func (o *output) holds(row errorrows.Row) bool {
	t, line, ok := parseRowID(o.rowIDs, row.ID)
	return ok && slices.ContainsFunc(o.files, func(f *tableFile) bool {
		return f.table == t && t.String() == row.Table && line < f.lines
	})
}

func (o *output) close() (err error) {
	for _, f := range o.files {
		err = errors.Join(err, f.out.Close())
	}
	return err
}

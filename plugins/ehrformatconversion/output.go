package ehrformatconversion

import (
	"errors"
	"path/filepath"

	"github.com/wardbench/wardbench/plugins/internal/mimic"
	"github.com/wardbench/wardbench/plugins/internal/table"
)

const splitsTable = "splits"

// output writes the input files.
type output struct {
	dir    string
	names  *pseudonyms
	tables []mimic.Table
	files  map[string]*table.GzipWriter
}

func newOutput(dir string, tables []mimic.Table, names *pseudonyms) (*output, error) {
	o := &output{dir: dir, names: names, tables: tables, files: map[string]*table.GzipWriter{}}
	err := o.create(splitsTable, []string{"subject_id", "split"})
	for _, t := range tables {
		var header []string
		for _, column := range t.Columns() {
			if isWritten(column) {
				header = append(header, column.Name)
			}
		}
		err = errors.Join(err, o.create(t.String(), header))
	}
	if err != nil {
		return nil, errors.Join(err, o.close())
	}
	return o, nil
}

func (o *output) create(name string, header []string) error {
	file, err := table.CreateGzip(filepath.Join(o.dir, name+".csv.gz"), header)
	if err == nil {
		o.files[name] = file
	}
	return err
}

func (o *output) write(record *mimic.Record, split string) error {
	var cells []string
	for _, t := range o.tables {
		file := o.files[t.String()]
		for _, row := range record[t] {
			cells = cells[:0]
			for i, column := range t.Columns() {
				switch {
				case isReplaced(column):
					cells = append(cells, o.names.replace(row[i]))
				case isWritten(column):
					cells = append(cells, row[i])
				}
			}
			if err := file.Write(cells); err != nil {
				return err
			}
		}
	}
	return o.files[splitsTable].Write([]string{o.names.replace(record[mimic.Patients][0][mimic.PatientSubject]), split})
}

func (o *output) close() (err error) {
	for _, f := range o.files {
		err = errors.Join(err, f.Close())
	}
	return err
}

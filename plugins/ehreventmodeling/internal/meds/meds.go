// Package meds reads a dataset in the Medical Event Data Standard, 0.3 or 0.4,
// with a set of binary labels.
package meds

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wardbench/wardbench/plugins/ehreventmodeling/internal/cohort"
)

// Dataset is a cohort, and what was amiss in reading it.
type Dataset struct {
	cohort.Cohort
	// Unsplit holds the examples of subjects who are in no standard split.
	Unsplit []cohort.Example

	labelled int
	absent   map[string]bool
}

// Open reads the labels, which are a Parquet file or a folder of them. The
// events are read when the cohort is asked for them.
func Open(ctx context.Context, dir, labels string) (*Dataset, error) {
	d, dataDir := &Dataset{absent: map[string]bool{}}, filepath.Join(dir, "data")
	shards, err := parquetFiles(dataDir)
	if err != nil {
		return nil, fmt.Errorf("%w: set dir to the folder that holds data/ and metadata/", err)
	}
	labelFiles, err := parquetFiles(labels)
	if err != nil {
		return nil, fmt.Errorf("%w: set labels to a Parquet file or a folder of them", err)
	}
	splits, err := readSplits(ctx, filepath.Join(dir, "metadata"))
	if err != nil {
		return nil, err
	}
	for _, path := range labelFiles {
		if err := d.readLabels(ctx, path, splits); err != nil {
			return nil, err
		}
	}
	if d.labelled = len(d.absent); d.labelled == 0 {
		return nil, fmt.Errorf("%s has no labels: check that it is the right one", labels)
	}
	if d.Descriptions, err = readDescriptions(ctx, filepath.Join(dir, "metadata", "codes.parquet")); err != nil {
		return nil, err
	}
	d.Events = func(ctx context.Context, yield func(cohort.Event) error) error {
		for _, path := range shards {
			if err := d.readEvents(ctx, path, yield); err != nil {
				return err
			}
		}
		if len(d.absent) == d.labelled {
			return fmt.Errorf("%s has no events for any subject of %s, such as %s: use labels that were made from this dataset",
				dataDir, labels, slices.Min(slices.Collect(maps.Keys(d.absent))))
		}
		return nil
	}
	return d, nil
}

// WithoutEvents counts the labelled subjects who are in no shard, once the
// events have been read.
func (d *Dataset) WithoutEvents() (absent, labelled int) {
	return len(d.absent), d.labelled
}

// parquetFiles passes over hidden files, such as macOS leaves in an archive.
func parquetFiles(root string) (paths []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && strings.HasSuffix(name, ".parquet"):
			paths = append(paths, filepath.Join(root, filepath.FromSlash(name)))
		case entry.Type() == fs.ModeSymlink:
			link := filepath.Join(root, filepath.FromSlash(name))
			if target, err := os.Stat(link); err == nil && target.IsDir() {
				return fmt.Errorf("%s is a link to a folder, whose files would be left out: put the folder itself there, or links to its files", link)
			}
		}
		return nil
	})
	if err == nil && paths == nil {
		err = fmt.Errorf("%s holds no .parquet file", root)
	}
	return paths, err
}

// subjectColumn also goes by the name that it had early in 0.3.
func subjectColumn() *column {
	return &column{name: "subject_id", formerName: "patient_id", kind: integers}
}

var splitNames = map[string]cohort.Split{"train": cohort.Train, "tuning": cohort.Validation, "held_out": cohort.Test}

func readSplits(ctx context.Context, metadata string) (cohort.Splits, error) {
	splits := cohort.Splits{}
	for _, file := range []string{"subject_splits.parquet", "patient_splits.parquet"} {
		subject, name := subjectColumn(), &column{name: "split", kind: texts}
		err := eachRow(ctx, filepath.Join(metadata, file), []*column{subject, name}, func() error {
			if split, standard := splitNames[name.text()]; standard {
				return splits.Add(subject.text(), split)
			}
			return nil
		})
		if !errors.Is(err, fs.ErrNotExist) {
			return splits, err
		}
	}
	return splits, nil
}

func (d *Dataset) readLabels(ctx context.Context, path string, splits cohort.Splits) error {
	subject, at := subjectColumn(), &column{name: "prediction_time", kind: timestamps}
	label := &column{name: "boolean_value", kind: booleans}
	return eachRow(ctx, path, []*column{subject, at, label}, func() (err error) {
		if err := filled(subject, at, label); err != nil {
			return err
		}
		e := cohort.Example{Patient: subject.text(), Positive: label.value.Boolean()}
		if e.At, err = at.time(); err != nil {
			return err
		}
		d.absent[e.Patient] = true
		var listed bool
		if e.Split, listed = splits[e.Patient]; listed {
			d.Examples = append(d.Examples, e)
		} else {
			d.Unsplit = append(d.Unsplit, e)
		}
		return nil
	})
}

func readDescriptions(ctx context.Context, path string) (map[string]string, error) {
	descriptions := map[string]string{}
	code, description := &column{name: "code", kind: texts}, &column{name: "description", kind: texts, optional: true}
	err := eachRow(ctx, path, []*column{code, description}, func() error {
		if text := description.text(); text != "" {
			descriptions[code.text()] = text
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return descriptions, nil
	}
	return descriptions, err
}

// readEvents takes only two columns beyond the standard's. Others may hold
// identifiers, or what was known only later, such as the admission that follows.
func (d *Dataset) readEvents(ctx context.Context, path string, yield func(cohort.Event) error) error {
	subject, at, code := subjectColumn(), &column{name: "time", kind: timestamps}, &column{name: "code", kind: texts}
	number, text := &column{name: "numeric_value", kind: numbers, optional: true}, &column{name: "text_value", kind: texts, optional: true}
	unit, table := &column{name: "unit", kind: texts, optional: true}, &column{name: "omop_table", kind: texts, optional: true}
	var last string
	return eachRow(ctx, path, []*column{subject, at, code, number, text, unit, table}, func() (err error) {
		if err := filled(subject, code); err != nil {
			return err
		}
		e := cohort.Event{Patient: subject.text(), Code: code.text(), Value: number.text(), Unit: unit.text(), Table: table.text()}
		if e.Value == "" {
			e.Value = text.text()
		}
		if e.Start, err = at.time(); err != nil {
			return err
		}
		if e.Patient != last {
			last = e.Patient
			delete(d.absent, last)
		}
		return yield(e)
	})
}

package filetree

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// AppendLine adds a record to a file of JSON lines.
func AppendLine[T any](name string, record T) error {
	line, err := json.Marshal(record)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// A line that a crash cut short must not take this one with it.
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// ReadLines returns the whole records of a file of JSON lines, which need not exist.
func ReadLines[T any](name string) ([]T, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var records []T
	for line := range bytes.Lines(data) {
		var record T
		if json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records, err
}

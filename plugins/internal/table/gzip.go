package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// GzipWriter writes a .csv.gz file.
type GzipWriter struct {
	*csv.Writer
	zip  *gzip.Writer
	disk *bufio.Writer
	file *os.File
}

// CreateGzip makes the file, and writes its header.
func CreateGzip(path string, header []string) (*GzipWriter, error) {
	const bufferBytes = 64 << 10
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	w := &GzipWriter{file: file, disk: bufio.NewWriterSize(file, bufferBytes)}
	w.zip, _ = gzip.NewWriterLevel(w.disk, gzip.BestSpeed) // The level is valid.
	w.Writer = csv.NewWriter(bufio.NewWriterSize(w.zip, bufferBytes))
	_ = w.Write(header) // Close reports a write that failed.
	return w, nil
}

// Close finishes the file, and reports any write that failed.
func (w *GzipWriter) Close() error {
	w.Flush()
	if err := errors.Join(w.Error(), w.zip.Close(), w.disk.Flush(), w.file.Close()); err != nil {
		return fmt.Errorf("write %s: %w", filepath.Base(w.file.Name()), err)
	}
	return nil
}

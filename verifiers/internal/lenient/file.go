// Package lenient reads submissions in the many forms that mean the same, and
// refuses those that could mean two things.
//
// Every error is worded as the reason of a failed verdict. The package is
// compiled into each verifier module and every trial starts a fresh instance,
// so it keeps to light imports and initialises nothing.
package lenient

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Units for the limit of [ReadFile].
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// ReadFile returns a file's text, cleaned by [Decode]. It refuses a file that is
// missing, a folder, empty, not text, or larger than limit bytes.
func ReadFile(folder fs.FS, name string, limit int64) (string, error) {
	info, err := fs.Stat(folder, name)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s is missing%s", name, whatIsThere(folder, path.Dir(name)))
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder, and must be a file", name)
	case info.Size() > limit:
		return "", fmt.Errorf("%s has %d bytes, over the limit of %s", name, info.Size(), byteSize(limit))
	}
	file, err := folder.Open(name)
	if err != nil {
		return "", fmt.Errorf("%s cannot be opened: %w", name, err)
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	if strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%s is empty", name)
	}
	return text, nil
}

// whatIsThere shows a misnamed file to whoever reads the reason.
func whatIsThere(folder fs.FS, dir string) string {
	entries, err := fs.ReadDir(folder, dir)
	if err != nil || len(entries) == 0 {
		return ""
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return "; its folder holds " + QuoteSome(names)
}

func byteSize(n int64) string {
	switch {
	case n%MiB == 0:
		return fmt.Sprintf("%d MiB", n/MiB)
	case n%KiB == 0:
		return fmt.Sprintf("%d KiB", n/KiB)
	}
	return fmt.Sprintf("%d bytes", n)
}

// Package tail keeps the parts of a program's output that matter, such as the end of its stderr, which usually says why it failed.
package tail

import (
	"slices"
	"strings"
)

const (
	keptBytes    = 4096
	maxLineBytes = 200
)

// Writer keeps the end of what is written. The zero value is ready to use.
type Writer struct {
	kept []byte
}

func (w *Writer) Write(data []byte) (int, error) {
	w.kept = append(w.kept, data[max(0, len(data)-keptBytes):]...)
	w.kept = w.kept[max(0, len(w.kept)-keptBytes):]
	return len(data), nil
}

// LastLine returns the last line that is not blank, or its end if it is long.
func (w *Writer) LastLine() string {
	text := strings.TrimSpace(string(w.kept))
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.ToValidUTF8(line[max(0, len(line)-maxLineBytes):], "")
}

// LastError returns the last line that starts with "error", since a usage
// message or a stack trace often follows it, or else the last line.
func (w *Writer) LastError() string {
	for _, line := range slices.Backward(strings.Split(string(w.kept), "\n")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(strings.ToLower(line), "error") {
			return line
		}
	}
	return w.LastLine()
}

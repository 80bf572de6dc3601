package terminal

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wardbench/wardbench/agents/internal/tail"
)

// maxOutputBytes bounds what a tool shows, at about 4,000 tokens.
const maxOutputBytes = 16_000

// shown is a command's output for the model. It takes whether the sandbox had already cut some.
func shown(output tail.Ends, truncated bool) string {
	if output.Cut == 0 {
		return string(output.Head) + string(output.Tail)
	}
	amount := fmt.Sprint(output.Cut)
	if truncated {
		amount = "Over " + amount
	}
	return fmt.Sprintf("%s\n[%s bytes were cut here. To see them, send the output to a file and read it in parts.]\n%s", output.Head, amount, output.Tail)
}

// errEnough ends the reading of a file, which may be gigabytes long.
var errEnough = errors.New("enough has been read")

// lineRange keeps the lines from first on: as many as fit, and no more than
// most unless that is zero.
type lineRange struct {
	first, most int

	skipped, complete int
	// midLine is set if the bytes so far do not end with a newline.
	midLine bool
	kept    []byte
	// more is set if the file goes on past what was kept.
	more bool
}

func (r *lineRange) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		r.midLine = piece[len(piece)-1] != '\n'
		if r.skipped < r.first-1 {
			if !r.midLine {
				r.skipped++
			}
			continue
		}
		if r.most > 0 && r.complete == r.most {
			r.more = true
			return 0, errEnough
		}
		if room := maxOutputBytes - len(r.kept); len(piece) > room {
			r.kept, r.more = append(r.kept, piece[:room]...), true
			return 0, errEnough
		}
		r.kept = append(r.kept, piece...)
		if !r.midLine {
			r.complete++
		}
	}
	return len(data), nil
}

func (r *lineRange) text() string {
	switch next := r.first + r.complete; {
	case len(r.kept) == 0 && r.midLine:
		return fmt.Sprintf("[the file has %d lines]", r.skipped+1)
	case len(r.kept) == 0:
		return fmt.Sprintf("[the file has %d lines]", r.skipped)
	case !r.more:
		return withNote(string(r.kept), "end of file")
	case r.complete == 0:
		return withNote(string(r.kept), fmt.Sprintf("line %d was cut at %d bytes; use the shell to see the rest of it", next, maxOutputBytes))
	default:
		return withNote(string(r.kept[:bytes.LastIndexByte(r.kept, '\n')+1]), fmt.Sprintf("the file goes on at line %d", next))
	}
}

// withNote adds a last line that is the harness's.
func withNote(text, note string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + "[" + note + "]"
}

// mend makes text valid UTF-8, as the APIs require.
func mend(text string) string {
	return strings.ToValidUTF8(text, "\uFFFD")
}

// prefix is the first n bytes of text at most, and splits no character.
func prefix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// suffix is the last n bytes of text at most, and splits no character.
func suffix(text string, n int) string {
	start := max(0, len(text)-n)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}

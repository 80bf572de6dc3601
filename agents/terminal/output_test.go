package terminal

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/wardbench/wardbench/agents/internal/tail"
)

// feed writes text in pieces, until the writer has had enough.
func feed(w io.Writer, text string, pieceBytes int) {
	for piece := range slices.Chunk([]byte(text), pieceBytes) {
		if _, err := w.Write(piece); err != nil {
			return
		}
	}
}

func TestEnds(t *testing.T) {
	head, end := strings.Repeat("h", maxOutputBytes/2), strings.Repeat("t", maxOutputBytes/2)
	for _, pieceBytes := range []int{1, 777, 1 << 20} {
		fits, over := tail.Ends{Limit: maxOutputBytes}, tail.Ends{Limit: maxOutputBytes}
		feed(&fits, head+end, pieceBytes)
		if shown(fits, false) != head+end {
			t.Errorf("in pieces of %d, output that fits was changed", pieceBytes)
		}
		feed(&over, head+strings.Repeat("m", 50000)+end, pieceBytes)
		if text := shown(over, false); !strings.HasPrefix(text, head+"\n[50000 bytes were cut") || !strings.HasSuffix(text, "]\n"+end) {
			t.Errorf("in pieces of %d, got %s", pieceBytes, strings.Trim(text, "ht"))
		}
		if !strings.Contains(shown(over, true), "[Over 50000 bytes") {
			t.Error("the sandbox's own cut is not allowed for")
		}
	}
}

func TestLineRange(t *testing.T) {
	long := strings.Repeat("x", maxOutputBytes)
	for _, c := range []struct {
		name, file  string
		first, most int
		want        string
	}{
		{"whole", "a\nb\n", 1, 0, "a\nb\n[end of file]"},
		{"no last newline", "a\nb", 2, 1, "b\n[end of file]"},
		{"middle", "a\nb\nc\nd\n", 2, 2, "b\nc\n[the file goes on at line 4]"},
		{"up to the end", "a\nb\n", 1, 2, "a\nb\n[end of file]"},
		{"empty", "", 1, 0, "[the file has 0 lines]"},
		{"past the end", "a\nb\n", 3, 0, "[the file has 2 lines]"},
		{"past an open line", "a\nb", 9, 0, "[the file has 2 lines]"},
		{"whole lines only", "a\n" + long, 1, 0, "a\n[the file goes on at line 2]"},
		{"long line", "a\n" + long + "x", 2, 0, long + "\n[line 2 was cut at 16000 bytes; use the shell to see the rest of it]"},
	} {
		for _, pieceBytes := range []int{1, 3, 1 << 20} {
			r := lineRange{first: c.first, most: c.most}
			feed(&r, c.file, pieceBytes)
			if got := r.text(); got != c.want {
				t.Errorf("%s, in pieces of %d: got %.100q, want %.100q", c.name, pieceBytes, got, c.want)
			}
		}
	}
}

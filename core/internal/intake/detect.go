package intake

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/internal/tabular"
	"github.com/wardbench/wardbench/core/internal/trials"
	"github.com/wardbench/wardbench/core/results"
)

const (
	headBytes = 64 << 10
	// maxDepth is how far below a folder jobs and logs are looked for.
	maxDepth = 3
)

func unreadable(path, why string) error {
	return fmt.Errorf("%s %s. Name %s", path, why, Accepted)
}

func (r *reader) readPath(path, agent string) ([]*part, error) {
	if path == "-" {
		p, err := r.readStream("standard input", r.Stdin, agent)
		return []*part{p}, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, unreadable(path, "does not exist")
	case err != nil:
		return nil, err
	case !info.IsDir():
		p, err := r.readFile(path, agent)
		return []*part{p}, err
	case !isRun(path):
		return r.readFolder(path)
	}
	run, err := results.Open(path)
	if err != nil {
		return nil, err
	}
	return []*part{{Table: trials.FromRun(run), kind: runFolder}}, r.claim(path)
}

func isRun(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, layout.Manifest))
	return err == nil
}

// claim refuses a file or a folder that was read before, by whatever path.
func (r *reader) claim(path string) error {
	resolved := realPath(path)
	if earlier, met := r.claimed[resolved]; met {
		if earlier != path {
			path += ", which is " + earlier + ","
		}
		return fmt.Errorf("%s is named twice, so its trials would count twice. Name it once", path)
	}
	r.claimed[resolved] = path
	return nil
}

func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute, path) // A pipe has no real path.
}

func (r *reader) readFile(path, agent string) (*part, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.readStream(path, file, agent)
}

func (r *reader) readStream(name string, stream io.Reader, agent string) (*part, error) {
	if err := r.claim(name); err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(stream, headBytes)
	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	begins := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	switch {
	case len(text) == 0:
		return nil, unreadable(name, "is empty")
	case begins("PK\x03\x04"):
		return r.readInspectArchive(name)
	case isInspectJSON(head):
		return r.readInspectJSON(name, buffered, sizeOf(stream))
	case begins("{"), begins("[") && bytes.IndexAny(bytes.TrimSpace(text[1:]), `{["]`) == 0:
		return nil, unreadable(name, "is JSON, but not an Inspect log (for a run or a job, name its folder)")
	case begins("PAR1"):
		return nil, unreadable(name, "is Parquet, which is not read (save it as CSV)")
	case begins("\xd0\xcf\x11\xe0"):
		return nil, unreadable(name, "is a workbook (save the sheet as CSV)")
	case bytes.IndexByte(head, 0) >= 0 && !begins("\xff\xfe") && !begins("\xfe\xff") && !begins("\x1f\x8b"):
		return nil, unreadable(name, "is not text (if it is compressed, unpack it)")
	}
	table, err := tabular.Read(name, rewound(stream, buffered), tabular.Options{Columns: r.columns, Agent: agent, PassMark: r.PassMark, Tags: r.Tags})
	if err != nil {
		return nil, err
	}
	table.Origin = name
	if r.PassMark != nil && len(table.Rows) > 0 {
		table.Notes = append(table.Notes, fmt.Sprintf("Where a table gives scores, a trial passes with %g or more.", *r.PassMark))
	}
	return &part{Table: table, kind: csvFile}, nil
}

// rewound prefers the stream itself, since a table that can seek takes less memory.
func rewound(stream io.Reader, buffered *bufio.Reader) io.Reader {
	if seeker, ok := stream.(io.Seeker); ok && sizeOf(stream) > 0 {
		if _, err := seeker.Seek(-int64(buffered.Buffered()), io.SeekCurrent); err == nil {
			return stream
		}
	}
	return buffered
}

// isInspectJSON needs only the beginning of a file.
func isInspectJSON(head []byte) bool {
	head = bytes.TrimSpace(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	return bytes.HasPrefix(head, []byte("{")) && gjson.GetBytes(head, "eval").IsObject()
}

func (r *reader) readFolder(dir string) ([]*part, error) {
	parts, skipped, err := r.search(dir, maxDepth)
	switch {
	case err != nil:
		return nil, err
	case len(parts) > 0:
		parts[0].noteSkipped(skipped)
		return parts, nil
	case len(skipped) == 0:
		return nil, unreadable(dir, "is an empty folder")
	}
	return nil, unreadable(dir, fmt.Sprintf("is not a run folder, and holds no Harbor job or Inspect log, only %s", few(skipped)))
}

func (p *part) noteSkipped(paths []string) {
	if len(paths) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Not read, being no Harbor trial or Inspect log: %s.", few(paths)))
	}
}

// search reads the jobs and logs in a folder, and lists what else is there.
func (r *reader) search(dir string, depth int) (parts []*part, skipped []string, err error) {
	if isHarborTrial(dir) {
		p, err := r.readHarborJob(dir, []string{dir})
		return []*part{p}, nil, err
	}
	folders, files, err := list(dir)
	if err != nil {
		return nil, nil, err
	}
	if trialDirs, others := harborTrials(folders); len(trialDirs) > 0 {
		p, err := r.readHarborJob(dir, trialDirs)
		return []*part{p}, others, err
	}
	for _, file := range files {
		if !isInspectLog(file) {
			skipped = append(skipped, file)
			continue
		}
		p, err := r.readFile(file, "")
		if err != nil {
			return nil, nil, err
		}
		parts = append(parts, p)
	}
	for _, folder := range folders {
		var found []*part
		var others []string
		if depth > 0 && !isRun(folder) {
			if found, others, err = r.search(folder, depth-1); err != nil {
				return nil, nil, err
			}
		}
		if len(found) == 0 {
			others = []string{folder}
		}
		parts, skipped = append(parts, found...), append(skipped, others...)
	}
	return parts, skipped, nil
}

// list gives the paths in a folder that are not hidden, in order.
func list(dir string) (folders, files []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
	}
	return folders, files, err
}

func isInspectLog(path string) bool {
	if filepath.Ext(path) != ".json" {
		return filepath.Ext(path) == ".eval"
	}
	return isInspectJSON(headOf(path))
}

// headOf returns the beginning of a regular file, or nothing.
func headOf(path string) []byte {
	file, err := openRegular(filepath.Dir(realPath(path)), filepath.Base(realPath(path)))
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headBytes)) // What is unreadable is not recognised.
	return head
}

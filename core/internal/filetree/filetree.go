// Package filetree digests, copies and stores folders of regular files.
package filetree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Digest returns the SHA-256 of the names and contents of all under dir.
// It refuses anything but folders and regular files.
func Digest(dir string) (string, error) {
	digest, err := DigestFS(os.DirFS(dir))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", dir, err)
	}
	return digest, nil
}

// DigestFS is [Digest] for any folder.
func DigestFS(folder fs.FS) (string, error) {
	sum := sha256.New()
	err := walk(folder, func(name string, content io.Reader) (err error) {
		digest := "folder"
		if content != nil {
			digest, err = digestStream(content)
		}
		fmt.Fprintf(sum, "%s\x00%s\x00", name, digest)
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Digests returns the SHA-256 of the files under dir by name, up to the first that cannot be read.
func Digests(dir string) map[string]string {
	digests := map[string]string{}
	_ = EachFile(os.DirFS(dir), func(name string, content io.Reader) (err error) {
		digests[name], err = digestStream(content)
		return err
	})
	return digests
}

// DigestFile returns the SHA-256 of a file.
func DigestFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return digestStream(file)
}

func digestStream(content io.Reader) (string, error) {
	sum := sha256.New()
	err := copyStream(sum, content)
	return hex.EncodeToString(sum.Sum(nil)), err
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// copyStream is io.Copy without a new buffer for each of many small files.
func copyStream(to io.Writer, from io.Reader) error {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	// The wrappers hide a file's own ways to copy, which would allocate one.
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
	return err
}

// DigestBytes returns the SHA-256 of data.
func DigestBytes(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// EachFile calls visit with the name and content of each file in a folder.
func EachFile(folder fs.FS, visit func(name string, content io.Reader) error) error {
	return walk(folder, func(name string, content io.Reader) error {
		if content == nil {
			return nil
		}
		return visit(name, content)
	})
}

// walk visits folders too, which have no content.
func walk(folder fs.FS, visit func(name string, content io.Reader) error) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return visit(name, nil)
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%s is %s, where only regular files are allowed", name, Kind(entry.Type()))
		}
		file, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return visit(name, file)
	})
}

// Within reports whether path is dir or lies under it. Both are clean and absolute.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// Overlap reports whether either path is within the other.
func Overlap(a, b string) bool {
	return Within(a, b) || Within(b, a)
}

// Resolve returns the absolute name of a path that exists, with no links in it.
func Resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

package pluginstore

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

const program = "#!/bin/sh\n"

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// tarball holds each header with its Linkname, if it is a regular file, as its content.
func tarball(tb testing.TB, headers ...tar.Header) []byte {
	tb.Helper()
	var packed bytes.Buffer
	deflated := gzip.NewWriter(&packed)
	archive := tar.NewWriter(deflated)
	for _, header := range headers {
		content := ""
		if header.Typeflag == 0 {
			content, header.Linkname, header.Size = header.Linkname, "", max(header.Size, int64(len(header.Linkname)))
		}
		check(tb, archive.WriteHeader(&header))
		_, err := archive.Write([]byte(content))
		check(tb, err)
	}
	_ = archive.Close() // One case lies about its size.
	check(tb, deflated.Close())
	return packed.Bytes()
}

func file(name, content string) tar.Header { return tar.Header{Name: name, Linkname: content} }

func zipped(tb testing.TB, files ...tar.Header) []byte {
	tb.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		member, err := archive.Create(f.Name)
		check(tb, err)
		_, err = member.Write([]byte(f.Linkname))
		check(tb, err)
	}
	check(tb, archive.Close())
	return packed.Bytes()
}

func install(s Store, source Source, content []byte) (installed Entry, err error) {
	source.Path = filepath.Join(s.Dir, source.Path)
	if err := os.WriteFile(source.Path, content, 0o600); err != nil {
		return installed, err
	}
	err = s.Stage(source, func(entry *Entry) error {
		_, err := s.Commit(entry)
		installed = *entry
		return err
	})
	return installed, err
}

func TestArchivesAsPeopleMakeThem(t *testing.T) {
	for what, c := range map[string]struct {
		content          []byte
		name, executable string
	}{
		"a download with no mode": {[]byte(program), "rules.tar.gz", "rules.tar.gz"},
		"tar of a folder":         {tarball(t, file("./acme_1/bin/acme", program), file("./acme_1/README", "x")), "acme", "bin/acme"},
		"zip from macOS":          {zipped(t, file("acme", program), file("__MACOSX/._acme", program), file(".DS_Store", "")), "acme", "acme"},
		"zip from Windows":        {zipped(t, file(`ecg\`, ""), file(`ecg\plugin.hcl`, ""), file(`ecg\make.py`, program)), "ecg", ""},
		"scripts with no folder":  {tarball(t, file("plugin.hcl", ""), file("make.py", program)), "rules", ""},
	} {
		s := Store{t.TempDir()}
		_, err := install(s, Source{Path: "rules.tar.gz"}, c.content)
		entries, _ := s.Entries()
		if err != nil || len(entries) != 1 || entries[0].Name != c.name || entries[0].Executable != c.executable || entries[0].Check() != nil {
			t.Errorf("%s: %+v, %v", what, entries, err)
		}
	}
}

func TestRefusalsLeaveNothing(t *testing.T) {
	whole := tarball(t, file("acme", program+strings.Repeat("0123456789", 1000)))
	var lone bytes.Buffer
	deflated := gzip.NewWriter(&lone)
	_, err := deflated.Write([]byte(strings.Repeat(program, 100)))
	check(t, errors.Join(err, deflated.Close()))
	for says, content := range map[string][]byte{
		"it is packed":       lone.Bytes(),
		"Unpack it":          []byte("\xfd7zXZ\x00"),
		"not a plain path":   tarball(t, file("../acme", program)),
		"a symbolic link":    tarball(t, tar.Header{Name: "acme", Typeflag: tar.TypeSymlink, Linkname: "/bin/sh"}),
		"a hard link":        tarball(t, tar.Header{Name: "acme", Typeflag: tar.TypeLink, Linkname: "other"}),
		"over the limit":     tarball(t, tar.Header{Name: "acme", Size: 3 << 30}),
		"twice":              zipped(t, file("acme", program), file("acme", program)),
		"several programs":   zipped(t, file("acme", program), file("setup.sh", program)),
		"damaged or cut":     whole[:len(whole)-6],
		"is a WASM module":   []byte("\x00asm\x01\x00\x00\x00"),
		"cannot be a plugin": zipped(t, file("-rf", program)),
	} {
		s := Store{t.TempDir()}
		_, err := install(s, Source{Path: "download"}, content)
		left, _ := os.ReadDir(filepath.Join(s.Dir, folderName))
		if err == nil || !strings.Contains(err.Error(), says) || len(left) > 0 {
			t.Errorf("want %q, got %v, leaving %v", says, err, left)
		}
	}
}

func TestRunsInAnAuthorsFolderAreNotInstalled(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, fstest.MapFS{"plugin.hcl": {}, "wardbench-runs/1/gold/answer.txt": {}}))
	check(t, Store{t.TempDir()}.Stage(Source{Path: dir}, func(entry *Entry) error {
		if len(entry.Files) != 1 {
			t.Errorf("it holds %v", entry.Files)
		}
		return nil
	}))
}

func TestInstallingAgainMendsAMode(t *testing.T) {
	s := Store{t.TempDir()}
	for _, mode := range []int64{0o644, 0o755} {
		entry, err := install(s, Source{Path: "scripts.tgz"}, tarball(t, file("plugin.hcl", ""), tar.Header{Name: "prepare.py", Mode: mode}))
		check(t, err)
		info, err := os.Stat(filepath.Join(entry.dir, "prepare.py"))
		check(t, err)
		if int64(info.Mode())&0o100 != mode&0o100 {
			t.Errorf("a script of mode %o is installed as %v", mode, info.Mode())
		}
	}
}

func TestEveryAlterationIsNamed(t *testing.T) {
	for says, alter := range map[string]func(dir string) error{
		"make.py has the SHA-256":  func(dir string) error { return os.WriteFile(dir+"/make.py", nil, 0o600) },
		"random.py was added":      func(dir string) error { return os.WriteFile(dir+"/random.py", nil, 0o600) },
		"make.py is missing":       func(dir string) error { return os.Remove(dir + "/make.py") },
		"os.py is a symbolic link": func(dir string) error { return os.Symlink("/bin/sh", dir+"/os.py") },
		"is missing":               os.RemoveAll,
	} {
		s, content := Store{t.TempDir()}, zipped(t, file("plugin.hcl", ""), file("make.py", program))
		entry, err := install(s, Source{Path: "ecg.zip"}, content)
		check(t, err)
		check(t, alter(entry.Dir()))
		if err := entry.Check(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want %q, got %v", says, err)
		}
		_, err = install(s, Source{Path: "ecg.zip"}, content)
		check(t, err)
		check(t, entry.Check())
	}
}

func TestInstallsAtOnceAllLand(t *testing.T) {
	s := Store{t.TempDir()}
	var installing sync.WaitGroup
	for i := range 8 {
		installing.Go(func() {
			if _, err := install(s, Source{Path: fmt.Sprint("plugin", i)}, []byte(program)); err != nil {
				t.Error(err)
			}
		})
	}
	installing.Wait()
	if entries, err := s.Entries(); len(entries) != 8 {
		t.Errorf("%d are installed: %v", len(entries), err)
	}
}

func TestLockFileIsNotTrustedBlindly(t *testing.T) {
	for text, says := range map[string]string{
		`{"format": 2}`:     "upgrade wardbench",
		`{"format": 1, "pl`: "is damaged",
		`{"format": 1, "plugins": [{"name": "../..", "files": {"a": "0"}}]}`:                       "cannot be a plugin's name",
		`{"format": 1, "plugins": [{"name": "a", "executable": "/bin/sh", "files": {"a": "00"}}]}`: "no pinned executable",
	} {
		s := Store{t.TempDir()}
		check(t, os.WriteFile(s.LockFile(), []byte(text), 0o600))
		if _, err := s.Entries(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: want %q, got %v", text, says, err)
		}
	}
}

func FuzzInstall(f *testing.F) {
	f.Add(tarball(f, file("a/acme", program), file("a/README", "x")))
	f.Add(zipped(f, file("plugin.hcl", ""), file("a/b.py", program)))
	f.Fuzz(func(t *testing.T, content []byte) {
		s := Store{t.TempDir()}
		if entry, err := install(s, Source{Path: "download"}, content); err == nil {
			check(t, entry.Check())
		}
		if made, _ := os.ReadDir(s.Dir); len(made) > 3 {
			t.Errorf("it wrote outside its folder: %v", made)
		}
	})
}

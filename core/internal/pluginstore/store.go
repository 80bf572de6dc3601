// Package pluginstore keeps the plugins that an operator has installed, each
// pinned file by file in a lock file.
package pluginstore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wardbench/wardbench/core/internal/filetree"
)

const (
	lockName   = "plugins.lock"
	lockFormat = 1
	folderName = "installed-plugins"
)

// Store is the folder that holds the lock file and the plugins' copies.
type Store struct {
	Dir string
}

type lock struct {
	Format  int     `json:"format"`
	Plugins []Entry `json:"plugins"`
}

// LockFile need not exist.
func (s Store) LockFile() string { return filepath.Join(s.Dir, lockName) }

// Entries lists the installed plugins by name.
func (s Store) Entries() ([]Entry, error) {
	text, err := os.ReadFile(s.LockFile())
	if s.Dir == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var locked lock
	err = json.Unmarshal(text, &locked)
	if locked.Format > lockFormat {
		return nil, fmt.Errorf("%s has format %d, and this wardbench reads up to %d: upgrade wardbench", s.LockFile(), locked.Format, lockFormat)
	}
	for i := range locked.Plugins {
		if err == nil {
			err = locked.Plugins[i].settle(s)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w). Restore it, or delete it and install the plugins again", s.LockFile(), err)
	}
	return locked.Plugins, nil
}

// Commit installs a staged plugin, and returns the one that it replaces, if any.
func (s Store) Commit(staged *Entry) (replaced *Entry, err error) {
	err = s.update(func(entries []Entry) ([]Entry, error) {
		entries, replaced = without(entries, staged.Name)
		draft := staged.dir
		if err := staged.settle(s); err != nil {
			return nil, err
		}
		// A whole copy may be in use, and an altered one must not stand.
		if staged.Check() != nil {
			if err := os.RemoveAll(staged.dir); err != nil {
				return nil, err
			}
		} else if err := staged.takeModes(draft); err != nil {
			return nil, err
		}
		return append(entries, *staged), filetree.Publish(draft, staged.dir)
	})
	if err == nil && replaced != nil && replaced.dir != staged.dir {
		err = os.RemoveAll(replaced.dir)
	}
	return replaced, err
}

// takeModes gives the files those of their copies in draft, since no digest covers a mode.
func (e *Entry) takeModes(draft string) error {
	for name := range e.Files {
		info, err := os.Stat(filepath.Join(draft, name))
		if err == nil {
			err = os.Chmod(filepath.Join(e.dir, name), info.Mode())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove uninstalls a plugin, if it is installed.
func (s Store) Remove(name string) error {
	var removed *Entry
	err := s.update(func(entries []Entry) ([]Entry, error) {
		entries, removed = without(entries, name)
		return entries, nil
	})
	if err != nil || removed == nil {
		return err
	}
	return os.RemoveAll(removed.dir)
}

func without(entries []Entry, name string) (rest []Entry, dropped *Entry) {
	rest = []Entry{}
	for _, entry := range entries {
		if entry.Name == name {
			dropped = &entry
		} else {
			rest = append(rest, entry)
		}
	}
	return rest, dropped
}

// update rewrites the lock file, one process at a time.
func (s Store) update(change func([]Entry) ([]Entry, error)) error {
	turn, err := os.OpenFile(filepath.Join(s.Dir, folderName, ".turn"), os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.Mkdir(filepath.Join(s.Dir, folderName), 0o700) == nil {
		return s.update(change)
	} else if err != nil {
		return err
	}
	defer turn.Close()
	if err := syscall.Flock(int(turn.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", turn.Name(), err)
	}
	entries, err := s.Entries()
	if err == nil {
		entries, err = change(entries)
	}
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	text, err := json.MarshalIndent(lock{Format: lockFormat, Plugins: entries}, "", "  ")
	if err != nil {
		return err
	}
	return filetree.WriteFile(s.LockFile(), append(text, '\n'))
}

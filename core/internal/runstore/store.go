// Package runstore writes run folders, so that a run which is killed at any
// moment can be resumed with nothing lost and nothing doubled.
package runstore

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

// Store is a run folder of which this process has locked a shard.
type Store struct {
	// Dir has no links in it.
	Dir string
	// Earlier is what the folder held when it was opened, or nil if it is new.
	Earlier *results.Run
	// Manifest is set by Begin.
	Manifest results.Manifest

	Shard Shard

	// named is Dir as the user gave it.
	named string
	// loaded is the manifest's text as of Earlier.
	loaded []byte
	locks  []*os.File
	// durableTasks holds the folders of tasks that are known to be on disk.
	durableTasks sync.Map
}

// Refusal says that a folder cannot take this run.
type Refusal struct {
	Reason string
	// HeldElsewhere is set if all that stands in the way is the lock of this very shard,
	// which this machine has not signed. Its holder may have died.
	HeldElsewhere bool
}

func (r *Refusal) Error() string { return r.Reason }

func refusef(format string, args ...any) error {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// Open makes or reopens a run folder, and locks one shard of it.
func Open(dir string, shard Shard) (*Store, error) {
	if err := checkVacant(dir); err != nil {
		return nil, err
	}
	if err := checkPlain(dir, "."); err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(dir, layout.Locks), 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, fmt.Errorf("make the run folder: %w", err)
	}
	resolved, err := filetree.Resolve(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{Dir: resolved, Shard: shard, named: dir}
	if err = s.lock(); err == nil {
		err = s.load()
	}
	if err != nil {
		s.unlock()
		return nil, err
	}
	return s, nil
}

func (s *Store) load() (err error) {
	s.loaded = s.manifestText()
	if s.Earlier, err = results.Open(s.named); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && s.Shard != Whole && s.missedResults() {
		s.Earlier, err = results.Open(s.named)
	}
	return err
}

func (s *Store) manifestText() []byte {
	revalidate(s.Dir)
	text, _ := os.ReadFile(filepath.Join(s.Dir, layout.Manifest)) // Loading it reports what is wrong.
	return text
}

// Close unlocks the folder, and removes it if no run ever began there. It may be called again.
func (s *Store) Close() {
	// Where a full disk let only some of the gold in, the locks mark the folder as a run's.
	entries, _ := os.ReadDir(s.Dir)
	if s.Shard == Whole && len(s.locks) > 0 && s.Earlier == nil && s.Manifest.Format == 0 && len(entries) == 1 {
		for _, name := range []string{lockFile(s.Dir, Whole.fileName()), lockFile(s.Dir, planLock), lockFile(s.Dir, "."), s.Dir} {
			_ = os.Remove(name) // What is not empty stays.
		}
	}
	s.unlock()
}

func (s *Store) unlock() {
	for _, lock := range s.locks {
		release(lock)
	}
	s.locks = nil
}

// Begin records the plan, or joins it to the one in the folder. It keeps all
// that grading needs, so that the run outlives the cache.
func (s *Store) Begin(plan Plan, from Source) error {
	gate, err := flock(s.Dir, planLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer release(gate)
	manifest, err := s.join(plan)
	if err != nil {
		return err
	}
	if err := s.keep(manifest.Tasks, plan.Manifest.Tasks, from); err != nil {
		return fmt.Errorf("store gold and verifiers in the run folder: %w", err)
	}
	// On a network file system, replacing the file can fail another machine's reading of it.
	if s.Earlier == nil || differ(s.Earlier.Manifest, manifest) {
		if err := writeJSON(filepath.Join(s.Dir, layout.Manifest), manifest, s.Dir, filepath.Dir(s.Dir)); err != nil {
			return err
		}
	}
	if s.Manifest = manifest; s.Shard == Whole {
		return nil
	}
	begun, err := flock(s.Dir, begunLock, syscall.LOCK_SH)
	if err == nil {
		s.locks = append(s.locks, begun)
	}
	return err
}

// join returns the manifest for a plan, given what other shards have done since Open.
func (s *Store) join(plan Plan) (manifest results.Manifest, err error) {
	if !bytes.Equal(s.loaded, s.manifestText()) {
		if err := s.load(); err != nil {
			return manifest, err
		}
	}
	if manifest = plan.Manifest; s.Earlier == nil {
		manifest.Format, manifest.Created = results.Format, time.Now().UTC().Truncate(time.Second)
		return manifest, nil
	}
	if err := cmp.Or(checkUnderstood(s.named), s.CheckSeed(manifest.Seed)); err != nil {
		return manifest, err
	}
	if manifest, err = resume(s.Earlier, plan); err != nil {
		return manifest, err
	}
	was := s.Earlier.Manifest
	changesImages := len(was.Containers) > 0 && differ(was.Containers, manifest.Containers)
	if !differ(was.Agents, manifest.Agents) && !differ(was.Tasks, manifest.Tasks) && !changesImages {
		return manifest, nil
	}
	// What may change depends on what work there is, so none of it may be overlooked.
	if s.Shard != Whole {
		if isHeld(s.Dir, begunLock) {
			return manifest, refusef("other shards of %s are running with other agents, attempts, tasks or images. Give them all the same command, or wait for them to end", s.named)
		}
		if err := s.load(); err != nil {
			return manifest, err
		}
	}
	return resume(s.withUngraded(), plan)
}

// withUngraded returns Earlier with the trials too whose submissions await a verdict.
func (s *Store) withUngraded() *results.Run {
	run := *s.Earlier
	run.Trials = slices.Clip(run.Trials)
	for trial := range Unfinished(s.Earlier, isWork) {
		if slot := s.Slot(trial); slot.Check() == nil {
			if frozen, ok := slot.Ungraded(); ok {
				run.Trials = append(run.Trials, frozen)
			}
		}
	}
	return &run
}

func writeJSON[T results.Manifest | results.Trial](name string, record T, first ...string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}
	return filetree.WriteFile(name, []byte(text.String()), first...)
}

package runstore

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

// Slot is one trial's folder. The trial counts once its result is there.
type Slot struct {
	dir   string
	store *Store
}

// Slot returns a trial's folder, which need not exist yet.
func (s *Store) Slot(trial results.Trial) Slot {
	return Slot{store: s, dir: filepath.Join(s.Dir, layout.Trial(trial.Agent, trial.Task, trial.Attempt))}
}

// Submission is the folder for the frozen submission.
func (s Slot) Submission() string { return filepath.Join(s.dir, layout.Submission) }

// Service is the folder for the log of the task's service.
func (s Slot) Service() string { return filepath.Join(s.dir, layout.Service) }

// Log is the file for the agent's commands and their output.
func (s Slot) Log() string { return filepath.Join(s.dir, layout.AgentLog) }

// ScriptLog is the file for what a grading script prints.
func (s Slot) ScriptLog() string { return filepath.Join(s.dir, layout.ScriptLog) }

// Trajectory is the file for the agent's steps.
func (s Slot) Trajectory() string { return filepath.Join(s.dir, layout.Trajectory) }

// Votes is the file for a judge's votes.
func (s Slot) Votes() string { return filepath.Join(s.dir, layout.Votes) }

func (s Slot) ungraded() string { return filepath.Join(s.dir, layout.Ungraded) }

// Check refuses a folder that has links in it, or on the way to it.
func (s Slot) Check() error {
	task := filepath.Dir(s.dir)
	for _, dir := range []string{filepath.Dir(task), task, s.dir} {
		if info, err := os.Lstat(dir); err != nil {
			return nil //nolint:nilerr // It is yet to be made, which reports what is wrong.
		} else if !info.IsDir() && !info.Mode().IsRegular() {
			return notPlain(dir, info.Mode())
		}
	}
	return checkPlain(task, filepath.Base(s.dir))
}

// Clear readies the folder for the agent to run. It leaves an earlier error's
// result, which must not be lost before there is another.
func (s Slot) Clear() error {
	entries, _ := os.ReadDir(s.dir) // Making the folder reports what is wrong.
	for _, entry := range entries {
		if entry.Name() != layout.Result {
			if err := os.RemoveAll(filepath.Join(s.dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(s.Submission(), 0o700)
}

// Tidy removes a result that was being written when its runner was killed.
func (s Slot) Tidy() { filetree.RemovePartial(s.dir) }

// SaveUngraded notes that the agent is done, so that an interruption costs only
// the grading. It is not flushed, since Ungraded checks what it reads.
func (s Slot) SaveUngraded(trial results.Trial) error {
	data, err := json.Marshal(trial)
	if err != nil {
		return err
	}
	return os.WriteFile(s.ungraded(), data, 0o600)
}

// Ungraded returns a trial whose agent is done and whose submission is whole.
func (s Slot) Ungraded() (results.Trial, bool) {
	var trial results.Trial
	data, err := os.ReadFile(s.ungraded())
	if err != nil || json.Unmarshal(data, &trial) != nil {
		return trial, false
	}
	return trial, s.changed(trial) == ""
}

// changed names a folder to be graded that is not as the trial left it, or is empty.
func (s Slot) changed(trial results.Trial) string {
	if digest, err := filetree.Digest(s.Submission()); err != nil || digest != trial.SubmissionDigest {
		return s.Submission()
	}
	if trial.ServiceDigest == "" {
		return ""
	}
	if digest, err := filetree.Digest(s.Service()); err != nil || digest != trial.ServiceDigest {
		return s.Service()
	}
	return ""
}

// Commit stores the result, after all else in the folder, and the shard's ledger, is on disk.
func (s Slot) Commit(trial results.Trial) error {
	paths, err := filetree.List(s.dir)
	if err != nil {
		return err
	}
	if trial.Scored() {
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == s.ungraded() })
	}
	// The folders of the task and the agent may be as new as this one.
	task := filepath.Dir(s.dir)
	paths = append(paths, task)
	if _, done := s.store.durableTasks.Load(task); !done {
		paths = append(paths, filepath.Dir(task), filepath.Join(s.store.Dir, layout.Trials))
	}
	// A power cut must not leave a result whose cost the budget has forgotten.
	ledger := s.store.ledgerFile()
	if _, err := os.Lstat(ledger); err == nil {
		paths = append(paths, ledger, filepath.Dir(ledger), s.store.Dir)
	}
	if err := writeJSON(filepath.Join(s.dir, layout.Result), trial, paths...); err != nil {
		return err
	}
	s.store.durableTasks.Store(task, true)
	if !trial.Scored() {
		return nil
	}
	if err := os.Remove(s.ungraded()); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Key names a trial.
type Key struct {
	Agent, Task string
	Attempt     int
}

// KeyOf returns a trial's key.
func KeyOf(trial results.Trial) Key { return Key{trial.Agent, trial.Task, trial.Attempt} }

// EarlierTrials indexes the results that the folder held when it was opened.
func (s *Store) EarlierTrials() map[Key]*results.Trial {
	byKey := map[Key]*results.Trial{}
	if s.Earlier != nil {
		for i, trial := range s.Earlier.Trials {
			byKey[KeyOf(trial)] = &s.Earlier.Trials[i]
		}
	}
	return byKey
}

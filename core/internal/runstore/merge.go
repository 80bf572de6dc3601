package runstore

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

// Merge copies in what another folder of the same run has and this one lacks, and
// counts the trials. It refuses before it writes, and may be repeated.
func (s *Store) Merge(from *results.Run) (copied int, err error) {
	if err := cmp.Or(checkPlain(from.Dir, "."), checkPlain(from.Dir, layout.Trials), checkUnderstood(from.Dir)); err != nil {
		return 0, err
	}
	if s.Earlier != nil {
		if err := CheckOneSeed(s.Earlier, from); err != nil {
			return 0, err
		}
	}
	wanted, err := s.lacking(from)
	if err != nil {
		return 0, err
	}
	plan := Plan{Manifest: from.Manifest, MergedFrom: from.Dir, BuiltinVerifier: func(string) bool { return false }}
	if err := s.Begin(plan, kept(from.Dir)); err != nil {
		return 0, err
	}
	// What was spent comes first, lest a crash leave trials that cost nothing.
	if err := s.mergeLogs(from.Dir); err != nil {
		return 0, err
	}
	for _, trial := range wanted {
		slot := s.Slot(trial)
		if err := cmp.Or(slot.Check(), os.MkdirAll(filepath.Dir(slot.dir), 0o700), copyTree(from.TrialDir(trial), slot.dir)); err != nil {
			return 0, err
		}
		if err := filetree.Sync(filepath.Dir(filepath.Dir(slot.dir)), filepath.Join(s.Dir, layout.Trials)); err != nil {
			return 0, err
		}
	}
	return len(wanted), s.load()
}

// CheckOneSeed refuses two folders that cannot be shards of one run, by their seeds.
func CheckOneSeed(first, second *results.Run) error {
	if first.Manifest.Seed != second.Manifest.Seed {
		return refusef("%s has another seed than %s, so it is another run. Give shards on separate machines one --seed", second.Dir, first.Dir)
	}
	return nil
}

// lacking lists the other folder's results that are further along than ours.
func (s *Store) lacking(from *results.Run) (wanted []results.Trial, err error) {
	ours := s.EarlierTrials()
	for _, theirs := range from.Trials {
		switch our, ok := ours[KeyOf(theirs)]; {
		case !ok, !our.Scored() && (theirs.Scored() || len(theirs.EarlierErrors) > len(our.EarlierErrors)):
			wanted = append(wanted, theirs)
		case our.Scored() && theirs.Scored() && !reflect.DeepEqual(*our, theirs):
			return nil, refusef("%s has another result for attempt %d at %s by %s, so it is no shard of this run. To pool separate runs, name them all to report",
				from.Dir, theirs.Attempt, theirs.Task, theirs.Agent)
		}
	}
	return wanted, nil
}

func (s *Store) mergeLogs(from string) error {
	names, _ := fs.Glob(os.DirFS(from), layout.Spending+"/*"+ledgerExtension) // The pattern is well formed.
	for _, name := range append(names, layout.PluginLog) {
		theirs, err := os.ReadFile(filepath.Join(from, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		target := filepath.Join(s.Dir, name)
		ours, ourErr := os.ReadFile(target)
		if errors.Is(ourErr, fs.ErrNotExist) {
			ourErr = os.MkdirAll(filepath.Dir(target), 0o700)
		}
		if err := cmp.Or(err, ourErr); err != nil {
			return err
		}
		if err := filetree.WriteFile(target, unionOfLines(ours, theirs), s.Dir); err != nil {
			return err
		}
	}
	return nil
}

// unionOfLines keeps each line as often as either text has it: two calls can be
// alike, and one folder can be a copy of the other.
func unionOfLines(ours, theirs []byte) (union []byte) {
	unmatched := map[string]int{}
	for line := range bytes.Lines(ours) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		unmatched[string(line)]++
		union = append(append(union, line...), '\n')
	}
	for line := range bytes.Lines(theirs) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		if unmatched[string(line)]--; unmatched[string(line)] < 0 {
			union = append(append(union, line...), '\n')
		}
	}
	return union
}

package runstore

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

// Rescoring is the reason of a trial that awaits its new verdict.
const Rescoring = "rescoring has not finished"

// ErrorsSoFar returns the earlier errors that the next result of an unscored trial will have.
func ErrorsSoFar(trial results.Trial) []string {
	if trial.Reason == Rescoring {
		return trial.EarlierErrors
	}
	return append(slices.Clip(trial.EarlierErrors), trial.Reason)
}

// Rescore gives tasks new verifiers, and returns their trials that then await a
// verdict. Each is stored as an error until it has one, before the manifest
// changes, so that no crash can leave an old verdict under a new verifier.
func (s *Store) Rescore(tasks []results.Task, from Source) ([]results.Trial, error) {
	if err := cmp.Or(checkUnderstood(s.named), checkPlain(s.Dir, layout.Trials)); err != nil {
		return nil, err
	}
	if err := s.keep(tasks, tasks, from); err != nil {
		return nil, err
	}
	manifest := s.Earlier.Manifest
	before, after := TasksByID(manifest.Tasks), TasksByID(tasks)
	awaiting := slices.DeleteFunc(slices.Clone(s.Earlier.Trials), func(trial results.Trial) bool {
		is, chosen := after[trial.Task]
		return !chosen || trial.SubmissionDigest == "" || trial.Scored() && !differ(before[trial.Task].Verifier, is.Verifier)
	})
	for _, trial := range awaiting {
		if dir := s.Slot(trial).changed(trial); dir != "" {
			return nil, refusef("%s is missing or changed, so nothing was rescored. Restore it, or choose other tasks with --task", dir)
		}
	}
	for i := range awaiting {
		if err := s.withdrawVerdict(&awaiting[i], before[awaiting[i].Task].Verifier); err != nil {
			return nil, err
		}
	}
	manifest.Tasks = slices.Clone(manifest.Tasks)
	for i, task := range manifest.Tasks {
		if is, chosen := after[task.ID]; chosen {
			manifest.Tasks[i] = is
		}
	}
	s.Manifest = manifest
	return awaiting, writeJSON(filepath.Join(s.Dir, layout.Manifest), manifest)
}

func (s *Store) withdrawVerdict(trial *results.Trial, by results.Verifier) error {
	if trial.Scored() {
		trial.EarlierVerdicts = append(trial.EarlierVerdicts, results.Verdict{Status: trial.Status, Reason: trial.Reason, Metrics: trial.Metrics, Verifier: by})
	} else {
		trial.EarlierErrors = ErrorsSoFar(*trial)
	}
	trial.Status, trial.Reason, trial.Metrics = "", "", nil
	slot := s.Slot(*trial)
	if err := slot.SaveUngraded(*trial); err != nil {
		return err
	}
	placeholder := *trial
	placeholder.Status, placeholder.Reason = results.Error, Rescoring
	return slot.Commit(placeholder)
}

package runstore

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wardbench/wardbench/core/internal/clip"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

const maxShownDifferences = 8

// Plan is what an invocation means to run.
type Plan struct {
	Manifest results.Manifest
	// Filtered is set when the operator chose some of the spec's tasks.
	Filtered bool
	// MergedFrom is the folder whose manifest it is, if it is being merged in.
	MergedFrom string
	// BuiltinVerifier reports whether a verifier comes with wardbench.
	BuiltinVerifier func(name string) bool
}

// resume returns the earlier manifest with what the plan may add to it: agents,
// attempts, and mended gold or a mended verifier for a task that has no verdict yet.
func resume(earlier *results.Run, plan Plan) (results.Manifest, error) {
	joined := earlier.Manifest
	joined.BudgetUSD = cmp.Or(plan.Manifest.BudgetUSD, joined.BudgetUSD)
	var found differences
	joined.Agents = found.joinAgents(earlier, plan.Manifest.Agents)
	joined.Tasks = found.joinTasks(earlier, plan)
	joined.Containers = found.joinContainers(earlier, plan.Manifest)
	joined.Plugins = union(joined.Plugins, plan.Manifest.Plugins)
	joined.Tools = union(joined.Tools, plan.Manifest.Tools)
	if len(found) == 0 {
		return joined, nil
	}
	if len(found) > maxShownDifferences {
		found = append(found[:maxShownDifferences], fmt.Sprintf("and %d more", len(found)-maxShownDifferences))
	}
	if plan.MergedFrom != "" {
		return joined, refusef("%s is no shard of the run in %s:\n  %s", plan.MergedFrom, earlier.Dir, strings.Join(found, "\n  "))
	}
	return joined, refusef("the run in %s cannot be resumed, since its results would not be comparable:\n  %s\nUndo the change, or give a new --out",
		earlier.Dir, strings.Join(found, "\n  "))
}

func union[T comparable](all, more []T) []T {
	for _, one := range more {
		if !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

// CheckSeed refuses a seed other than the one that the folder was run with.
func (s *Store) CheckSeed(seed string) error {
	if s.Earlier != nil && seed != s.Earlier.Manifest.Seed {
		return refusef("the run in %s cannot be resumed with another seed. Leave out --seed to use the run's own, or give a new --out", s.Earlier.Dir)
	}
	return nil
}

// checkUnderstood refuses a manifest that would lose something if we rewrote it.
func checkUnderstood(dir string) error {
	file, err := os.Open(filepath.Join(dir, layout.Manifest))
	if err != nil {
		return err
	}
	defer file.Close()
	strict := json.NewDecoder(file)
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(results.Manifest)); err != nil {
		return refusef("the run in %s was made by a later wardbench (%v). Upgrade to resume it", dir, err)
	}
	return nil
}

type differences []string

func differ[T any](was, is T) bool {
	var found differences
	compare(&found, "", was, is)
	return len(found) > 0
}

// compare notes a difference between two values as the manifest would store them.
func compare[T any](found *differences, what string, was, is T) {
	before, _ := json.Marshal(was) // Both have been, or will be, stored as JSON.
	after, _ := json.Marshal(is)
	if string(before) == string(after) {
		return
	}
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	excerpt := func(text []byte) string {
		if same > 60 {
			return clip.Line("…"+string(text[same-20:]), 80)
		}
		return clip.Line(string(text), 100)
	}
	*found = append(*found, fmt.Sprintf("%s: was %s, is %s", what, excerpt(before), excerpt(after)))
}

// isWork reports whether a trial has a score, or a submission that was frozen.
func isWork(trial results.Trial) bool { return trial.Scored() || trial.SubmissionDigest != "" }

func (found *differences) joinAgents(earlier *results.Run, planned []results.Agent) []results.Agent {
	joined := slices.Clone(earlier.Manifest.Agents)
	for _, is := range planned {
		i := slices.IndexFunc(joined, func(a results.Agent) bool { return a.Name == is.Name })
		if i < 0 {
			joined = append(joined, is)
			continue
		}
		// A wrong address or model can be mended, while nothing has come of it.
		if !slices.ContainsFunc(earlier.Trials, func(t results.Trial) bool { return t.Agent == is.Name && isWork(t) }) {
			joined[i].Models = is.Models
		}
		*found = append(*found, AgentDifferences(joined[i], is)...)
		joined[i].Attempts = max(joined[i].Attempts, is.Attempts)
	}
	return joined
}

// joinContainers refuses an image that is not what it was, once anything has come of
// it. The engine may change. Trials that had namespaces may go on in containers,
// since a run from before there were any does not say what it had.
func (found *differences) joinContainers(earlier *results.Run, planned results.Manifest) []results.Container {
	if !slices.ContainsFunc(earlier.Trials, isWork) {
		return planned.Containers
	}
	imageless := func(e *results.Environment) bool { return e == nil || e.Image == "" }
	needsDefault := slices.ContainsFunc(planned.Tasks, func(t results.Task) bool { return imageless(t.Environment) }) &&
		slices.ContainsFunc(planned.Agents, func(a results.Agent) bool { return imageless(a.Environment) })
	for _, was := range earlier.Manifest.Containers {
		i := slices.IndexFunc(planned.Containers, func(is results.Container) bool {
			return is.Default == was.Default && (was.Default || is.Image == was.Image)
		})
		if i < 0 && was.Default && needsDefault {
			*found = append(*found, fmt.Sprintf("the sandbox: was %s with the image %s, is namespaces", was.Engine, was.Image))
		} else if i >= 0 && planned.Containers[i].ImageID != was.ImageID {
			is := planned.Containers[i]
			*found = append(*found, fmt.Sprintf("the image: was %s (%.12s), is %s (%.12s)", was.Image, was.ImageID, is.Image, is.ImageID))
		}
	}
	return union(earlier.Manifest.Containers, planned.Containers)
}

// AgentDifferences says why two agents of one name are not the same agent.
func AgentDifferences(was, is results.Agent) []string {
	var found differences
	of := fmt.Sprintf(" of the agent %q", is.Name)
	compare(&found, "the adapter"+of, was.Adapter, is.Adapter)
	compare(&found, "the plugin"+of, was.PluginDigest, is.PluginDigest)
	compare(&found, "the settings"+of, was.Settings, is.Settings)
	compare(&found, "the version"+of, was.Version, is.Version)
	compare(&found, "the models"+of, was.Models, is.Models)
	compare(&found, "the budget"+of, was.Budget, is.Budget)
	compare(&found, "the env"+of, was.Env, is.Env)
	compare(&found, "the environment"+of, was.Environment, is.Environment)
	return found
}

func (found *differences) joinTasks(earlier *results.Run, plan Plan) []results.Task {
	graded := map[string]bool{}
	for _, trial := range earlier.Trials {
		graded[trial.Task] = graded[trial.Task] || trial.Scored() && trial.SubmissionDigest != "" || len(trial.EarlierVerdicts) > 0
	}
	planned := TasksByID(plan.Manifest.Tasks)
	joined := slices.Clone(earlier.Manifest.Tasks)
	for i, was := range joined {
		is, ok := planned[was.ID]
		delete(planned, was.ID)
		if !ok {
			if !plan.Filtered {
				*found = append(*found, fmt.Sprintf("the task %q is in the run and not in the spec", was.ID))
			}
			continue
		}
		if !graded[was.ID] {
			was.GoldDigest, was.Verifier, was.Service, joined[i] = is.GoldDigest, is.Verifier, is.Service, is
		}
		if plan.BuiltinVerifier(is.Verifier.Name) {
			// After an upgrade the run goes on with the module that it keeps.
			is.Verifier.ModuleDigest = was.Verifier.ModuleDigest
		}
		*found = append(*found, TaskDifferences(was, is)...)
	}
	for _, is := range plan.Manifest.Tasks {
		if _, added := planned[is.ID]; added {
			*found = append(*found, fmt.Sprintf("the task %q is in the spec and not in the run", is.ID))
		}
	}
	return joined
}

// TaskDifferences says why scores on two tasks of one id are not comparable.
func TaskDifferences(was, is results.Task) []string {
	var found differences
	of := fmt.Sprintf(" of the task %q", is.ID)
	compare(&found, "the category"+of, was.Category, is.Category)
	compare(&found, "the cluster"+of, was.Cluster, is.Cluster)
	compare(&found, "the tags"+of, was.Tags, is.Tags)
	compare(&found, "the restriction"+of, was.Restricted, is.Restricted)
	compare(&found, "the source"+of, was.Source, is.Source)
	compare(&found, "the instruction"+of, was.Instruction, is.Instruction)
	compare(&found, "the timeout in seconds"+of, was.TimeoutSeconds, is.TimeoutSeconds)
	compare(&found, "the limits"+of, was.Limits, is.Limits)
	compare(&found, "the environment"+of, was.Environment, is.Environment)
	compare(&found, "the service"+of, was.Service, is.Service)
	compare(&found, "the verifier"+of, was.Verifier, is.Verifier)
	// A dataset that has only moved gives the same task.
	if was.InputsDigest != is.InputsDigest || was.GoldDigest != is.GoldDigest {
		short := func(digest string) string { return fmt.Sprintf("%.12s", digest) }
		compare(&found, "the source's settings"+of, was.SourceSettings, is.SourceSettings)
		compare(&found, "the digest of the inputs"+of, short(was.InputsDigest), short(is.InputsDigest))
		compare(&found, "the digest of the gold"+of, short(was.GoldDigest), short(is.GoldDigest))
	}
	return found
}

// TasksByID indexes tasks.
func TasksByID(tasks []results.Task) map[string]results.Task {
	byID := make(map[string]results.Task, len(tasks))
	for _, task := range tasks {
		byID[task.ID] = task
	}
	return byID
}

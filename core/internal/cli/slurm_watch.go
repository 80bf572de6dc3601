package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/internal/progress"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/shellword"
	"github.com/wardbench/wardbench/core/internal/slurm"
	"github.com/wardbench/wardbench/core/results"
)

const (
	// A cluster's controller serves everyone, so it is asked less and less often.
	firstPause, longestPause = 500 * time.Millisecond, 30 * time.Second
	// controllerPatience outlasts a restart of it.
	controllerPatience = 30 * time.Minute
)

var (
	errDetached  = errors.New("detached")
	errCancelled = errors.New("the run's jobs were cancelled")
	errForgotten = errors.New("the run's last jobs left trials, and Slurm no longer says how they ended. They may have been cancelled, so none is submitted again")
)

// watcher follows a run's jobs, and shows their trials as they finish.
type watcher struct {
	display *progress.Display
	// dir has no links in it, and named is as the user gave it.
	dir, named string
	detach     bool
	// unfinished holds the trials that have no new result, each with its errors so far.
	unfinished []results.Trial
	explained  map[int]bool
	close      func()
}

func (in *invocation) newWatcher(trials []results.Trial) (*watcher, error) {
	dir, err := filetree.Resolve(in.out)
	if err != nil {
		return nil, err
	}
	in.display.Begin("Running", len(trials))
	return &watcher{
		display: in.display, dir: dir, named: in.out, detach: in.cluster.detach, unfinished: trials,
		explained: map[int]bool{}, close: sync.OnceFunc(in.display.End),
	}, nil
}

// rejoin follows any jobs that the run already has in the queue, to their end.
func (in *invocation) rejoin(ctx context.Context) error {
	// A new run has no jobs, and asking shows that there is a Slurm before anything is prepared.
	dir, _ := filetree.Resolve(in.out)
	jobs, err := slurm.Jobs(ctx, jobName(dir))
	if err != nil {
		return usage(err)
	}
	live := slices.IndexFunc(jobs, slurm.Job.Live)
	if live < 0 {
		return nil
	}
	run, err := results.Open(in.out)
	if err != nil {
		return usagef("array %s is still at work on %s, which cannot be read (%w). End it with: wardbench cancel %s", jobs[live].ArrayID, in.out, err, shellword.Quote(in.out))
	}
	if err := in.watchAlone(); err != nil {
		return err
	}
	w, err := in.newWatcher(awaited(run))
	if err != nil {
		return err
	}
	defer w.close()
	// Else the user would take the jobs to be held to it.
	if budget := in.spending.budgetUSD; budget > 0 && (run.Manifest.BudgetUSD == 0 || budget < run.Manifest.BudgetUSD) {
		return usagef("array %s is at work on %s, and its budget cannot be lowered meanwhile. End it with: wardbench cancel %s, and repeat this command",
			jobs[live].ArrayID, in.out, shellword.Quote(in.out))
	}
	in.display.Say("Rejoining array %s. Its jobs keep the flags that they were submitted with.", jobs[live].ArrayID)
	_, err = w.follow(ctx, jobs[live].ArrayID)
	return err
}

// awaited lists a run's unscored trials. An error from before its jobs were submitted is one that they will redo.
func awaited(run *results.Run) (trials []results.Trial) {
	written := func(name string) time.Time {
		info, err := os.Stat(filepath.Join(run.Dir, name))
		if err != nil {
			return time.Time{}
		}
		return info.ModTime()
	}
	submitted, toRedo := written(filepath.Join(layout.Slurm, jobScript)), map[runstore.Key][]string{}
	for _, trial := range run.Trials {
		if !trial.Scored() && written(filepath.Join(layout.Trial(trial.Agent, trial.Task, trial.Attempt), layout.Result)).Before(submitted) {
			toRedo[runstore.KeyOf(trial)] = runstore.ErrorsSoFar(trial)
		}
	}
	for trial := range runstore.Unfinished(run, results.Trial.Scored) {
		trial.EarlierErrors = toRedo[runstore.KeyOf(trial)]
		trials = append(trials, trial)
	}
	return trials
}

// watchAlone keeps two commands from both submitting the same trials.
func (in *invocation) watchAlone() error {
	if in.watching {
		return nil
	}
	stop, err := runstore.Watch(in.out)
	if err == nil {
		in.watching, in.closers = true, append(in.closers, stop)
	}
	return err
}

// follow returns an array's jobs once none is live.
func (w *watcher) follow(ctx context.Context, id string) (jobs []slurm.Job, err error) {
	rejoin := fmt.Sprintf("To rejoin them, repeat the command with --out %s. To end them: wardbench cancel %[1]s", shellword.Quote(w.named))
	if w.detach {
		w.display.Say("The jobs go on. %s", rejoin)
		return nil, errDetached
	}
	w.display.Say("Ctrl-C leaves the jobs running.")
	began, answered, state := time.Now(), time.Now(), ""
	for {
		asked, before := time.Now(), jobs
		listed, err := slurm.Jobs(ctx, jobName(w.dir))
		if err == nil {
			answered, jobs = time.Now(), withForgotten(slices.DeleteFunc(listed, func(job slurm.Job) bool { return job.ArrayID != id }), before)
			over := !slices.ContainsFunc(jobs, slurm.Job.Live)
			if w.collect(over); over {
				return jobs, w.endOfRound(before, jobs)
			}
		}
		if now := describeQueue(jobs, err); now != state && ctx.Err() == nil {
			state = now
			w.display.Say("%s", now)
		}
		if time.Since(answered) > controllerPatience {
			return nil, fmt.Errorf("%w. %s", err, rejoin)
		}
		select {
		case <-ctx.Done():
			w.display.Say("The jobs go on. %s", rejoin)
			return nil, errDetached
		case <-time.After(max(firstPause, min(longestPause, time.Since(began)/20), 5*time.Since(asked))):
		}
	}
}

// withForgotten adds the jobs that were seen to end, and that Slurm no longer lists.
func withForgotten(listed, before []slurm.Job) []slurm.Job {
	known := map[string]bool{}
	for _, job := range listed {
		known[job.Index] = true
	}
	return append(listed, slices.DeleteFunc(slices.Clone(before), func(job slurm.Job) bool { return job.Live() || known[job.Index] })...)
}

// endOfRound tells a run that was cancelled from one that lost a job on the way,
// by whether cancelling is what emptied the queue.
func (w *watcher) endOfRound(before, after []slurm.Job) error {
	last := slices.DeleteFunc(slices.Clone(after), func(job slurm.Job) bool {
		return slices.ContainsFunc(before, func(was slurm.Job) bool { return was.Index == job.Index && !was.Live() })
	})
	switch {
	case slices.ContainsFunc(last, slurm.Job.Cancelled):
		return errCancelled
	case len(last) == 0 && len(w.unfinished) > 0:
		return errForgotten
	}
	return nil
}

func describeQueue(jobs []slurm.Job, err error) string {
	if err != nil {
		return "Waiting for Slurm to answer: " + err.Error()
	}
	running, waiting, reasons := 0, 0, map[string]bool{}
	for _, job := range jobs {
		if job.Waiting() {
			waiting, reasons[job.Reason] = waiting+1, true
		} else if job.Live() {
			running++
		}
	}
	line := fmt.Sprintf("Jobs: %d running, %d waiting", running, waiting)
	if delete(reasons, "None"); len(reasons) > 0 {
		line += " (" + strings.Join(slices.Sorted(maps.Keys(reasons)), ", ") + ")"
	}
	return line
}

// collect shows the trials that have gained a result. The last look must miss none.
func (w *watcher) collect(last bool) {
	w.unfinished = slices.DeleteFunc(slices.Clone(w.unfinished), func(planned results.Trial) bool {
		if last && !runstore.HasResult(w.dir, planned) {
			return false
		}
		var trial results.Trial
		text, err := os.ReadFile(filepath.Join(w.dir, layout.Trial(planned.Agent, planned.Task, planned.Attempt), layout.Result))
		// An error from before has one earlier error less.
		if err != nil || json.Unmarshal(text, &trial) != nil || !trial.Scored() && (len(trial.EarlierErrors) < len(planned.EarlierErrors) || trial.Reason == runstore.Rescoring) {
			return false
		}
		w.display.Finished(trial)
		return true
	})
}

// gaveUp reports whether a shard's runner stopped of its own accord, as it would
// again. It says once how each shard that has left trials ended.
func (w *watcher) gaveUp(ended []slurm.Job, shard int) bool {
	gaveUp, known := w.explained[shard]
	if known {
		return gaveUp
	}
	how, log := "is no longer known to Slurm", filepath.Join(w.named, layout.Slurm, strconv.Itoa(shard)+".log")
	if i := slices.IndexFunc(ended, func(job slurm.Job) bool { return job.Index == strconv.Itoa(shard) }); i >= 0 {
		status, byItself := ended[i].Exit()
		how, gaveUp = "ended as "+ended[i].State, byItself && (status == exitErrors || status == exitUsage)
	}
	if w.explained[shard] = gaveUp; gaveUp {
		w.display.Say("Job %d stopped: %s (see %s)", shard, lastError(log), log)
	} else {
		w.display.Say("Job %d %s, and left trials.", shard, how)
	}
	return gaveUp
}

func lastError(log string) string {
	text, err := os.ReadFile(log)
	if err != nil {
		return "it left no log, so its node may not see this folder"
	}
	if i := strings.LastIndex(string(text), "Error: "); i >= 0 {
		return string(text[i+len("Error: "):])
	}
	return "errors remain"
}

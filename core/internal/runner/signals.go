package runner

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/slurm"
	"github.com/wardbench/wardbench/sdk/verifier"
)

// What a person or a scheduler does to the whole job must not be scored as the
// agent's doing. An agent can send neither of the signals that this relies on.

// A scheduler signals a job's processes one by one, so ours may come this much later.
const usualSignalLag, longestSignalLag = 250 * time.Millisecond, time.Second

// awaitShutdown waits to see whether a SIGTERM that ended the agent is on its way to us too.
func awaitShutdown(ctx context.Context, wait time.Duration) {
	if wait <= 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}

// terminatedWith reports whether the run got SIGTERM about when some work ended. A program
// may catch that signal and exit with any status, so the work then says nothing of the agent.
// Waiting to see takes a hundredth of the work's time, or more in what looks like a
// scheduler's job, if the work had a process that was exposed to signals.
func (r *Runner) terminatedWith(ctx context.Context, began, ended time.Time, exposed bool) bool {
	lag := min(longestSignalLag, ended.Sub(began)/100)
	if exposed && (r.Store.Shard != runstore.Whole || slurm.InJob()) {
		lag = max(lag, usualSignalLag)
	}
	awaitShutdown(ctx, lag-time.Since(ended))
	// The cause that signal.NotifyContext gives has only its text.
	return ctx.Err() != nil && strings.Contains(context.Cause(ctx).Error(), syscall.SIGTERM.String())
}

// countContinuations counts the times that the run goes on after being stopped.
func (r *Runner) countContinuations() (stop func()) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	go func() {
		for range continued {
			r.continuations.Add(1)
		}
	}()
	return func() {
		signal.Stop(continued)
		close(continued)
	}
}

var errSuspended = errors.New("the run was suspended during the trial, so its timeout says nothing of the agent")

// watchGrading returns a check of whether grading that begins now has failed a
// trial after its time ran out, and while the run was suspended.
func (r *Runner) watchGrading(limit time.Duration) (spoiled func(verifier.Verdict) bool) {
	began, continuations := time.Now(), r.continuations.Load()
	return func(verdict verifier.Verdict) bool {
		return !verdict.Passed && time.Since(began) >= limit && r.suspendedSince(continuations)
	}
}

func (r *Runner) suspendedSince(continuations int64) bool {
	// On waking, an overdue timer can fire before the signal is handled.
	time.Sleep(100 * time.Millisecond)
	return r.continuations.Load() != continuations
}

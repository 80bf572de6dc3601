package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wardbench/wardbench/core/internal/clip"
	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/sandbox/guest"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/sdk/agent"
	sdk "github.com/wardbench/wardbench/sdk/sandbox"
)

const (
	maxReasonRunes = 600
	// teardownTimeout bounds killing an agent's processes and copying its submission.
	teardownTimeout = 5 * time.Minute
)

var errKilledFromOutside = errors.New("the sandbox was killed from outside, perhaps for want of memory on the host")

// finish grades a trial if it has no status yet, and stores its result.
func (r *Runner) finish(ctx context.Context, trial Trial, record results.Trial) (results.Trial, error) {
	slot := r.Store.Slot(record)
	record.EarlierErrors = trial.record.EarlierErrors
	if record.Status == "" {
		if err := r.grade(ctx, trial.task.Task, slot, &record); err != nil {
			return record, err
		}
	}
	if record.Status == results.Failed && len(record.LimitsReached) > 0 {
		record.Reason = fmt.Sprintf("%s (it reached its limit on %s)", clip.Line(record.Reason, maxReasonRunes-60), strings.Join(record.LimitsReached, " and "))
	}
	record.Reason = clip.Line(record.Reason, maxReasonRunes)
	return record, storing(slot.Commit(record))
}

// storing explains a failure to write the run folder.
func storing(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("a result cannot be stored: %w. Make room or mend the folder, then resume", err)
}

// work has the agent try, unless it already has, and freezes what it submits.
// The record has no status if there is a submission to grade. An error stops
// the run, and leaves the trial to be resumed.
func (r *Runner) work(ctx context.Context, trial Trial, box *sandbox.Sandbox, service *Service) (results.Trial, error) {
	record, slot := trial.record, r.Store.Slot(trial.record)
	if err := slot.Check(); err != nil {
		return record, err
	}
	if frozen, ok := slot.Ungraded(); ok && !trial.task.Verifier.Script {
		slot.Tidy()
		return frozen, nil
	}
	if trial.agent == nil {
		record.Status, record.Reason = results.Error, "the stored submission is damaged. Resuming the run has the agent try again"
		return record, nil
	}
	if err := r.Admit(); err != nil {
		return record, err
	}
	log, err := startLog(slot, trial.task.Task, trial.agent.Secrets)
	if err != nil {
		return record, storing(err)
	}
	turn := turn{runner: r, trial: trial, box: box, log: log, service: service}

	outcome := turn.take(ctx, slot.Service())
	defer service.Stop() //nolint:errcheck // It is checked below, unless the run is stopping.
	record.Started, record.Seconds = turn.started.UTC().Truncate(time.Millisecond), turn.ended.Sub(turn.started).Round(time.Millisecond).Seconds()
	if log.terminated.Load() {
		awaitShutdown(ctx, longestSignalLag)
	}
	record.UsedOracle, record.Usage, record.ServiceUsage = turn.usedOracle.Load(), turn.usage, turn.serviceUsage
	if halts(outcome) {
		return record, errors.Join(outcome, log.close())
	}
	if ctx.Err() != nil && (outcome != nil || log.terminated.Load()) {
		return record, errors.Join(ctx.Err(), log.close())
	}

	// An agent that finished in time keeps its work through an interruption, unless a script grades it.
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), teardownTimeout)
	defer cancel()
	strain, endErr := box.Kill(ending)
	if endErr == nil {
		endErr = box.Freeze(ending, slot.Submission())
	}
	record.LimitsReached = limitNames(strain)
	if err := log.close(); err != nil {
		return record, storing(err)
	}
	if err := service.Stop(); filetree.SaysFull(err) {
		return record, storing(err)
	}
	if r.terminatedWith(ctx, turn.started, turn.ended, outcome != nil || log.ranCommand.Load()) {
		return record, ctx.Err()
	}
	if err := assignBlame(&record, box, cmp.Or(service.Stop(), outcome), endErr); err != nil {
		return record, err
	}
	record.Reason = trial.agent.Secrets.Text(record.Reason)
	// Else an agent could hide the harm that it did by crashing.
	if service != nil && record.Status == results.Failed && !trial.task.Verifier.Script {
		record.Forfeit, record.Status, record.Reason = clip.Line(record.Reason, maxReasonRunes), "", ""
	}
	if record.Status != "" {
		return record, nil
	}
	if trial.task.Verifier.Script {
		err := r.gradeInSandbox(ctx, trial, box, slot, &record)
		if err == nil && r.terminatedWith(ctx, turn.ended, time.Now(), true) {
			err = ctx.Err()
		}
		return record, err
	}
	return record, storing(seal(&record, slot, service))
}

// seal records what is to be graded.
func seal(record *results.Trial, slot runstore.Slot, service *Service) (err error) {
	if record.SubmissionDigest, err = filetree.Digest(slot.Submission()); err == nil && service != nil {
		record.ServiceDigest, err = filetree.Digest(slot.Service())
	}
	if err != nil {
		return err
	}
	return slot.SaveUngraded(*record)
}

// assignBlame sets the status of a trial that cannot be graded, by whose doing that is.
// It takes how the agent's turn ended, and how killing and freezing did.
func assignBlame(record *results.Trial, box *sandbox.Sandbox, outcome, ending error) error {
	_, unavailable := errors.AsType[*sandbox.Unavailable](box.StartError())
	_, refused := errors.AsType[*sdk.Refusal](ending)
	_, agentFailed := errors.AsType[*agent.Failure](outcome)
	lost := errors.Is(ending, guest.ErrLost) || errors.Is(ending, context.DeadlineExceeded)
	set := func(status results.Status, cause error) { record.Status, record.Reason = status, cause.Error() }
	switch {
	case unavailable || filetree.Full(box.StartError()):
		return box.StartError()
	case box.StartError() != nil:
		set(results.Error, box.StartError())
	case lost && box.Close():
		set(results.Error, errKilledFromOutside)
	case lost:
		set(results.Failed, errors.New("the agent broke its sandbox"))
	case ending != nil && !refused:
		return storing(ending)
	case agentFailed:
		set(results.Failed, outcome)
	case outcome != nil:
		set(results.Error, outcome)
	case refused:
		set(results.Failed, ending)
	}
	return nil
}

func limitNames(strain guest.Strain) (names []string) {
	if strain.Memory {
		names = append(names, "memory")
	}
	if strain.Processes {
		names = append(names, "processes")
	}
	if strain.Disk {
		names = append(names, "disk")
	}
	return names
}

package runner

import (
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/gateway"
	"github.com/wardbench/wardbench/core/internal/judge"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/wasmhost"
	"github.com/wardbench/wardbench/core/results"
)

// grade gives a record its status. An error stops the run, and leaves the
// submission to be graded on resume.
func (r *Runner) grade(ctx context.Context, task results.Task, slot runstore.Slot, record *results.Trial) error {
	job := wasmhost.Job{Verifier: task.Verifier, Module: r.Store.Module(task), Submission: slot.Submission(), Gold: r.Store.Gold(task)}
	if record.ServiceDigest != "" {
		job.Service = slot.Service()
	}
	if record.Forfeit != "" {
		job.Submission = ""
	}
	if model := task.Verifier.Judge; model != nil {
		grant := r.metered(gateway.Grant{Models: []gateway.Model{r.TaskModels[model.Name]}, NoStore: task.Restricted}, *record, runstore.ByJudge)
		job.Ask = judge.Judge{Gateway: r.Gateway, File: slot.Votes(), Grant: grant}.Ask
	}
	spoiled := r.watchGrading(task.Verifier.Timeout())
	verdict, err := r.Verifiers.Grade(ctx, job)
	if err == nil && spoiled(verdict) {
		err = errSuspended
	}
	record.Status, record.Reason, record.Metrics = results.Failed, verdict.Reason, verdict.Metrics
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case halts(err):
		return err
	case filetree.Full(err):
		return storing(err)
	case err != nil:
		record.Status, record.Reason = results.Error, err.Error()
	case record.Forfeit != "":
		record.Reason = record.Forfeit
	case verdict.Passed:
		record.Status = results.Passed
	}
	if job.Ask == nil {
		return nil
	}
	record.JudgeUsage, err = judge.Usage(slot.Votes())
	return storing(err)
}

// gradeInSandbox gives a record its status by script. That cannot wait for a resume,
// since the sandbox is the work. An error stops the run.
func (r *Runner) gradeInSandbox(ctx context.Context, trial Trial, box *sandbox.Sandbox, slot runstore.Slot, record *results.Trial) (err error) {
	var output bytes.Buffer
	log := trial.agent.Secrets.Writer(&output)
	spoiled := r.watchGrading(trial.task.Verifier.Timeout())
	verdict, failure := r.Sandboxes.GradeByScript(ctx, box, *trial.task, *trial.agent, log)
	if failure == nil && spoiled(verdict) {
		failure = errSuspended
	}
	if _, unavailable := errors.AsType[*sandbox.Unavailable](failure); unavailable || failure != nil && ctx.Err() != nil {
		return failure
	}
	record.Status, record.Reason, record.Metrics = results.Failed, verdict.Reason, verdict.Metrics
	if failure != nil {
		record.Status, record.Reason = results.Error, failure.Error()
	} else if verdict.Passed {
		record.Status = results.Passed
	}
	record.Reason = trial.agent.Secrets.Text(record.Reason)
	record.SubmissionDigest, err = filetree.Digest(slot.Submission())
	return storing(errors.Join(err, log.Close(), os.WriteFile(slot.ScriptLog(), output.Bytes(), 0o600)))
}

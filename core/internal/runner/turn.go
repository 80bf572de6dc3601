package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/wardbench/wardbench/core/internal/pluginhost"
	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/suggest"
	"github.com/wardbench/wardbench/core/internal/trajectory"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/sdk/agent"
	"github.com/wardbench/wardbench/sdk/category"
)

// turn is the part of a trial in which the agent works.
type turn struct {
	runner     *Runner
	trial      Trial
	box        *sandbox.Sandbox
	log        *agentLog
	service    *Service
	usedOracle atomic.Bool
	meter      meter
	// These are set once the turn is over.
	started, ended      time.Time
	usage, serviceUsage *results.Usage
}

// take starts the task's service, and then the agent's time. It leaves the service running.
func (t *turn) take(ctx context.Context, logDir string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	voice := t.runner.openVoice(t.trial, t.service, cancel)
	err := t.service.Start(ctx, logDir)
	if t.started = time.Now(); err == nil {
		err = t.runAgent(ctx)
	}
	t.ended = time.Now()
	var overruled error
	t.serviceUsage, overruled = voice.close()
	return cmp.Or(overruled, err)
}

// runAgent returns what the adapter did, or an [*agent.Failure] if time ran out.
func (t *turn) runAgent(ctx context.Context) error {
	timeout := t.trial.task.Timeout()
	deadline := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	continuations := t.runner.continuations.Load()
	t.openMeter(cancel)
	err := t.runner.Plugins.Run(ctx, t.trial.agent.Adapter, agent.Trial{
		Instruction: t.trial.task.Instruction, Settings: t.trial.agent.Revealed, Env: t.trial.agent.EnvValues,
		Sandbox: t.log.wrap(t.box), Solve: t.solve, Model: t.meter.model, Program: t.trial.agent.Program, ReportUsage: t.reportUsage,
	})
	inTime := time.Now().Before(deadline)
	var overruled error
	if t.usage, overruled = t.closeMeter(); overruled != nil {
		return overruled
	}
	if _, broken := errors.AsType[*pluginhost.Crash](err); broken || inTime {
		return err
	}
	if t.runner.suspendedSince(continuations) {
		return errSuspended
	}
	return agent.Failf("timed out after %v", timeout)
}

// solve runs one of the task's solvers for the adapter.
func (t *turn) solve(ctx context.Context, solver string) error {
	var offered []string
	for _, described := range t.trial.task.Spec.Solvers {
		offered = append(offered, described.Name)
	}
	if !slices.Contains(offered, solver) {
		return fmt.Errorf("the task has no solver named %q. %s", solver, suggest.Among(solver, offered))
	}
	if solver == category.OracleSolver {
		if !t.trial.agent.MayUseOracle {
			return errors.New("this agent has no right to the oracle, which reads gold")
		}
		t.usedOracle.Store(true)
	}
	t.log.steps.Add(trajectory.Event{Time: time.Now(), Kind: trajectory.Note, Text: "The solver " + solver + " was called."})
	return Solution{
		Task: *t.trial.task, Solver: solver, RunSeed: t.runner.Store.Manifest.Seed, Attempt: t.trial.record.Attempt, Service: t.service, Sandbox: t.box,
	}.Write(ctx, t.runner.Plugins, t.log.wrap(t.box))
}

// Package runner runs the trials of a run: agent, freeze, grade, store.
package runner

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/wardbench/wardbench/core/internal/blank"
	"github.com/wardbench/wardbench/core/internal/gateway"
	"github.com/wardbench/wardbench/core/internal/pluginhost"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/wasmhost"
	"github.com/wardbench/wardbench/core/results"
	sdk "github.com/wardbench/wardbench/sdk/agent"
)

// Agent is an agent with what the operator granted it.
type Agent struct {
	results.Agent
	// EnvValues holds NAME=VALUE for each name in Env.
	EnvValues []string
	// Revealed is Settings with the values of Secrets in place of their variables.
	Revealed     []byte
	Secrets      blank.Secrets
	MayUseOracle bool
	// Keyed holds Models with their keys.
	Keyed   []gateway.Model
	Program sdk.Program
}

// Observer is told of trials as they go, from several goroutines.
type Observer interface {
	Started(trial results.Trial)
	Finished(trial results.Trial)
	Say(format string, args ...any)
}

// Runner runs trials into a store that has begun.
type Runner struct {
	Plugins   *pluginhost.Host
	Sandboxes Sandboxes
	Verifiers *wasmhost.Pool
	Store     *runstore.Store
	Gateway   *gateway.Gateway
	// TaskModels holds the tasks' judges and their services' models, by name.
	TaskModels map[string]gateway.Model
	Ledger     *runstore.Ledger
	// BudgetUSD, if not zero, bounds what the ledger may come to.
	BudgetUSD float64

	continuations atomic.Int64
	// silentProvider names one that gave no usage for a call under a budget.
	silentProvider atomic.Pointer[string]
}

// Compile readies the trials' verifiers.
func (r *Runner) Compile(ctx context.Context, queue Queue) error {
	return r.Verifiers.CompileFor(ctx, func(yield func(results.Task) bool) {
		for trial := range queue.trials {
			if !yield(trial.task.Task) {
				return
			}
		}
	}, r.Store.Module)
}

// Run runs trials, with at most jobs agents at work at a time, and counts those that
// end in an error. When something stops every trial from working, such as a full
// disk, it lets those under way finish and starts no more.
func (r *Runner) Run(ctx context.Context, queue Queue, jobs int, observer Observer) (errored int, err error) {
	defer r.countContinuations()()
	// A trial gives up its job once it holds a place to be graded and stored in,
	// so that the next agent waits for neither the disk nor the kernel.
	working, finishing := make(chan struct{}, jobs), make(chan struct{}, jobs)
	var group errgroup.Group
	var stopped atomic.Bool
	var unscored atomic.Int64
	stopOn := func(err error) error {
		if err != nil {
			stopped.Store(true)
		}
		return err
	}
	room := newRoom(jobs, observer)
	for trial := range queue.trials {
		working <- struct{}{}
		leave, err := room.enter(ctx, trial)
		if err != nil || stopped.Load() || ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			observer.Started(trial.record)
			box, service := r.newSandbox(trial)
			record, err := r.work(ctx, trial, box, service)
			err = stopOn(err)
			finishing <- struct{}{}
			<-working
			defer func() { <-finishing }()
			box.Close()
			leave()
			if err != nil {
				return err
			}
			if record, err = r.finish(ctx, trial, record); stopOn(err) != nil {
				return err
			}
			observer.Finished(record)
			if !record.Scored() {
				unscored.Add(1)
			}
			return nil
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	return int(unscored.Load()), err
}

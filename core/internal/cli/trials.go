package cli

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/wardbench/wardbench/core/internal/gateway"
	"github.com/wardbench/wardbench/core/internal/runner"
	"github.com/wardbench/wardbench/core/internal/runstore"
)

// newRunner returns what runs trials into a store, with a gateway if any agent or task has a model.
func (s *session) newRunner(store *runstore.Store, agents []runner.Agent, taskModels map[string]gateway.Model, flags spending) (r *runner.Runner, err error) {
	r = &runner.Runner{Plugins: s.plugins, Verifiers: s.verifiers, Store: store, TaskModels: taskModels, BudgetUSD: cmp.Or(flags.budgetUSD, store.Manifest.BudgetUSD)}
	if r.Ledger, err = store.Ledger(); err != nil {
		return nil, err
	}
	if len(allModels(agents, taskModels)) > 0 {
		if r.Gateway, err = gateway.Start(); err != nil {
			return nil, err
		}
		s.closers = append(s.closers, r.Gateway.Close)
	}
	return r, nil
}

// runTrials shows progress, and says what the run has spent.
func (s *session) runTrials(ctx context.Context, title string, r *runner.Runner, queue runner.Queue, jobs int) error {
	s.display.Begin(title, queue.Len)
	defer s.display.End()
	if err := r.Compile(ctx, queue); err != nil {
		return err
	}
	errored, err := r.Run(ctx, queue, jobs, s.display)
	err = cmp.Or(err, s.saySpent(r.Ledger))
	if err == nil && errored > 0 {
		return &statusError{status: exitErrors}
	}
	return err
}

// saySpent fails if the ledger could not be kept.
func (s *session) saySpent(ledger *runstore.Ledger) error {
	whole := ledger.CatchUp() == nil
	usd, total, err := ledger.Spent()
	const said = "The run has spent %s$%.4f on %s, judges and redone trials included."
	if calls := english.Plural(total.Calls, "model call", ""); whole && total.CostUSD != nil {
		s.display.Say(said, "", usd, calls)
	} else if usd > 0 {
		s.display.Say(said, "at least ", usd, calls)
	}
	return err
}

package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/wardbench/wardbench/core/internal/gateway"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/sdk/agent"
)

// gatewayPort is where a sandbox reaches the gateway, on its own loopback.
const gatewayPort = 8399

// halt is an error that would befall every trial, and so stops the run.
type halt struct{ error }

func (h halt) Unwrap() error { return h.error }

func halts(err error) bool {
	_, halted := errors.AsType[halt](err)
	_, rejected := errors.AsType[*gateway.Rejected](err)
	return halted || rejected
}

// Admit refuses further spending once the run's budget is used up, or any cannot be kept.
func (r *Runner) Admit() error {
	if silent := r.silentProvider.Load(); silent != nil {
		return halt{fmt.Errorf("the provider %s answers without saying what was used, so a budget in dollars or tokens cannot be kept. Limit calls instead", *silent)}
	}
	return r.checkLedger()
}

func (r *Runner) checkLedger() error {
	if r.BudgetUSD > 0 {
		if err := r.Ledger.CatchUp(); err != nil {
			return halt{fmt.Errorf("the other shards' spending cannot be read: %w. Mend the folder, then resume", err)}
		}
	}
	spent, _, err := r.Ledger.Spent()
	switch {
	case err != nil:
		return halt{err}
	case r.BudgetUSD == 0:
	case spent >= r.BudgetUSD:
		return halt{fmt.Errorf("the run has spent $%.4f of its budget of $%v, so trials are left unrun. Resume with a larger --budget", spent, r.BudgetUSD)}
	case spent+r.Ledger.HeldBack(r.BudgetUSD) >= r.BudgetUSD:
		return halt{fmt.Errorf("the run has spent $%.4f of its budget of $%v here, and the rest is the share of shards that have not used this folder. "+
			"Resume once they have, or after merging them, or with a larger --budget", spent, r.BudgetUSD)}
	}
	return nil
}

// metered has a grant's calls charged to the run, and held to its budget.
func (r *Runner) metered(grant gateway.Grant, trial results.Trial, by runstore.Spender) gateway.Grant {
	record, budgeted := grant.OnCall, r.BudgetUSD > 0 || grant.Budget.USD > 0 || grant.Budget.Tokens > 0
	grant.Admit, grant.SharesBudget = r.checkLedger, r.BudgetUSD > 0
	if budgeted {
		grant.Admit = r.Admit
	}
	grant.OnCall = func(call gateway.Call) {
		if budgeted && call.Error == "" && call.Usage.UnmeteredCalls > 0 {
			called := slices.IndexFunc(grant.Models, func(model gateway.Model) bool { return model.ID == call.Model })
			r.silentProvider.Store(&grant.Models[max(0, called)].Provider.Name)
		}
		r.Ledger.Add(trial, by, known(call.Usage))
		if record != nil {
			record(call)
		}
	}
	return grant
}

// known leaves the cost out if nothing at all was measured.
func known(usage results.Usage) results.Usage {
	if !usage.Measured() {
		usage.CostUSD = nil
	}
	return usage
}

// meter is one turn's use of models.
type meter struct {
	session *gateway.Session
	// model is what the adapter is told. It is nil if the agent has none.
	model *agent.Model

	mu       sync.Mutex
	reported *results.Usage
}

// openMeter calls stop if the agent cannot go on.
func (t *turn) openMeter(stop func()) {
	who, r := t.trial.agent, t.runner
	if len(who.Keyed) == 0 {
		return
	}
	grant := r.metered(gateway.Grant{Models: who.Keyed, Budget: who.Budget, NoStore: t.trial.task.Restricted, OnCall: t.log.steps.AddCall}, t.trial.record, runstore.ByAgent)
	t.meter.session = r.Gateway.Open(grant, stop)
	first, suffix := who.Keyed[0], ""
	if agent.API(first.Provider.API) == agent.OpenAI {
		suffix = "/v1"
	}
	t.meter.model = &agent.Model{
		ID: first.ID, API: agent.API(first.Provider.API), Token: t.meter.session.Token,
		HostURL: "http://" + r.Gateway.Address() + suffix, SandboxURL: fmt.Sprintf("http://127.0.0.1:%d%s", gatewayPort, suffix),
	}
}

// closeMeter kills the trial's token. An error overrules whatever the adapter made of it.
func (t *turn) closeMeter() (*results.Usage, error) {
	m := &t.meter
	if m.session == nil {
		return m.reported, nil
	}
	usage, err := m.session.Close()
	usage = known(usage)
	if usage == (results.Usage{}) && t.trial.agent.Keyed[0].Price != nil {
		usage.CostUSD = new(0.0)
	}
	if m.reported != nil {
		usage = usage.Plus(*m.reported)
	}
	if spent, ok := errors.AsType[*gateway.BudgetSpent](err); ok {
		err = &agent.Failure{Reason: spent.Reason}
	}
	return &usage, err
}

func (t *turn) reportUsage(_ context.Context, u agent.Usage) error {
	if !t.trial.agent.OwnBackend {
		return errors.New("only an adapter that declares its own backend may report usage")
	}
	if min(int64(u.Calls), u.InputTokens, u.CachedTokens, u.CacheWriteTokens, u.OutputTokens, u.ReasoningTokens) < 0 ||
		u.CostUSD != nil && !(*u.CostUSD >= 0 && *u.CostUSD < math.MaxInt32) {
		return errors.New("usage must be finite and not negative")
	}
	usage := results.Usage{
		Calls: u.Calls, InputTokens: u.InputTokens, CachedTokens: u.CachedTokens, CacheWriteTokens: u.CacheWriteTokens,
		OutputTokens: u.OutputTokens, ReasoningTokens: u.ReasoningTokens, CostUSD: u.CostUSD,
	}
	t.runner.Ledger.Add(t.trial.record, runstore.ByAgent, usage)
	t.meter.mu.Lock()
	defer t.meter.mu.Unlock()
	if t.meter.reported != nil {
		usage = t.meter.reported.Plus(usage)
	}
	t.meter.reported = &usage
	return nil
}

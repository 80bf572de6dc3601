package gateway

import (
	"fmt"

	"github.com/wardbench/wardbench/core/results"
)

// maxBudgetedFlight bounds how far calls made at once can overshoot a budget of
// dollars or tokens, since a call's size is known only when it ends.
const maxBudgetedFlight = 8

// ledger holds a session's usage against its budget.
type ledger struct {
	budget results.Budget
	shared bool
	usage  results.Usage
	// usd is the cost of the priced calls, which an unpriced one must not hide.
	usd             float64
	calls, inFlight int
	// The largest call so far is the guess for each one in flight.
	largestUSD    float64
	largestTokens int64
}

func (l *ledger) add(usage results.Usage, spoiled bool) {
	l.usage = l.usage.Plus(usage)
	if !spoiled {
		l.calls += usage.Calls
	}
	l.largestTokens = max(l.largestTokens, usage.InputTokens+usage.OutputTokens)
	if usage.CostUSD != nil {
		l.usd += *usage.CostUSD
		l.largestUSD = max(l.largestUSD, *usage.CostUSD)
	}
}

// spent returns a [*BudgetSpent] if the calls that have ended used the budget up.
func (l *ledger) spent() error { return l.spentAfter(0) }

// hasRoom reports whether some budget should be left when the calls in flight end.
func (l *ledger) hasRoom() bool {
	if (l.shared || l.budget.USD > 0 || l.budget.Tokens > 0) && l.inFlight >= maxBudgetedFlight {
		return false
	}
	return l.spentAfter(l.inFlight) == nil
}

func (l *ledger) spentAfter(more int) error {
	usd := l.usd + float64(more)*l.largestUSD
	tokens := l.usage.InputTokens + l.usage.OutputTokens + int64(more)*l.largestTokens
	var what string
	switch budget := l.budget; {
	case budget.Calls > 0 && l.calls+more >= budget.Calls:
		what = fmt.Sprintf("%d of %d model calls", l.calls+more, budget.Calls)
	case budget.Tokens > 0 && tokens >= budget.Tokens:
		what = fmt.Sprintf("%d of %d tokens", tokens, budget.Tokens)
	// The margin absorbs the rounding of a sum that should equal the budget.
	case budget.USD > 0 && usd >= budget.USD*(1-1e-9):
		what = fmt.Sprintf("$%.6g of $%.6g", usd, budget.USD)
	default:
		return nil
	}
	return &BudgetSpent{Reason: "the trial's budget is spent: " + what}
}

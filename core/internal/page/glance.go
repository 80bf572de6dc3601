package page

import (
	"cmp"
	"slices"

	"github.com/wardbench/wardbench/core/internal/report"
)

const glanceRows = 3

// glance is what the top of the page says.
type glance struct {
	Leader *report.Agent
	// Others counts the other ranked agents, Tied those level with the leader, and
	// Rivals those whose rank's interval reaches first place.
	Others, Tied, Rivals int
	// Unsure is set if any rank has no interval.
	Unsure bool
	Drags  []report.Category
	// Steps go down the cost frontier from its top.
	Steps []step
}

type step struct {
	*report.Agent
	// PerPoint is what each point over the step below adds to a task's cost, or nil.
	PerPoint *float64
}

func glanceAt(ranked []*report.Agent) *glance {
	if len(ranked) == 0 || ranked[0].Rank == nil {
		return nil
	}
	g := &glance{Leader: ranked[0]}
	for _, agent := range ranked {
		if agent.Rank == nil {
			break
		}
		// One known cost makes no frontier.
		if agent.Overall.CostUSD != nil && (agent.CostFrontier == nil || agent.CostFrontier.On) {
			g.Steps = append(g.Steps, step{Agent: agent})
		}
		if g.Unsure = g.Unsure || agent.Rank.Low == nil; agent == g.Leader {
			continue
		}
		if g.Others++; agent.Rank.Place == 1 {
			g.Tied++
		}
		if agent.Rank.Low != nil && *agent.Rank.Low == 1 {
			g.Rivals++
		}
	}
	for i := 1; i < len(g.Steps); i++ {
		upper, lower := &g.Steps[i-1].Overall, &g.Steps[i].Overall
		if gain := 100 * (*upper.Rate - *lower.Rate); gain > 1e-6 {
			g.Steps[i-1].PerPoint = new((*upper.CostUSD - *lower.CostUSD) / gain)
		}
	}
	g.Steps, _ = atMost(g.Steps, glanceRows)
	g.Drags = slices.DeleteFunc(slices.Clone(g.Leader.Categories), func(c report.Category) bool { return c.Lost == nil || *c.Lost <= 0 })
	slices.SortStableFunc(g.Drags, func(a, b report.Category) int { return cmp.Compare(*b.Lost, *a.Lost) })
	g.Drags, _ = atMost(g.Drags, glanceRows)
	return g
}

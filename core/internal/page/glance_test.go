package page

import (
	"testing"

	"github.com/wardbench/wardbench/core/internal/report"
)

func TestTheOnlyKnownCostIsShown(t *testing.T) {
	priced := &report.Agent{Rank: &report.Rank{Place: 2}}
	priced.Overall.CostUSD = new(0.5)
	if steps := glanceAt([]*report.Agent{{Rank: &report.Rank{Place: 1}}, priced}).Steps; len(steps) != 1 || steps[0].Agent != priced {
		t.Errorf("the steps are %+v", steps)
	}
}

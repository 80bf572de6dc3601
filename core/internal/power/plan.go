package power

import (
	"fmt"
	"math"
	"slices"

	"github.com/wardbench/wardbench/core/internal/comparison"
	"github.com/wardbench/wardbench/core/internal/document"
	"github.com/wardbench/wardbench/core/internal/trials"
	"github.com/wardbench/wardbench/core/stats"
)

// Plan is what power prints. Its JSON may only be added to.
type Plan struct {
	Format     int       `json:"format"`
	Difference *float64  `json:"difference"`
	Tasks      *int      `json:"tasks"`
	Alpha      float64   `json:"alpha"`
	Power      float64   `json:"power"`
	Variances  Variances `json:"variances"`
	Pilot      *Pilot    `json:"pilot"`
	Designs    []Design  `json:"designs"`
	// AttemptsNeeded is the fewest with which Tasks detect Difference, and nil if none would.
	AttemptsNeeded *int           `json:"attempts_needed"`
	Conclusion     string         `json:"conclusion"`
	Notes          document.Notes `json:"notes"`
	Methods        string         `json:"methods"`
}

// Variances are [stats.Variances], with names for JSON.
type Variances struct {
	Between float64 `json:"between"`
	WithinA float64 `json:"within_a"`
	WithinB float64 `json:"within_b"`
}

// Design is a study with some number of attempts a task by each agent.
type Design struct {
	Attempts int `json:"attempts"`
	// Tasks are those that the difference needs, or those given if no difference was.
	Tasks int `json:"tasks"`
	// Trials and CostUSD are for Tasks, and for both agents together.
	Trials  int      `json:"trials"`
	CostUSD *float64 `json:"cost_usd"`
	// Detectable is the smallest difference that the tasks given can detect, if any.
	Detectable *float64 `json:"detectable"`
}

// NewPlan answers the options' question, from a pilot unless that is nil.
func NewPlan(pilot *trials.Table, options Options) (*Plan, error) {
	if err := options.Check(pilot != nil); err != nil {
		return nil, err
	}
	p := &Plan{Format: 1, Difference: options.Difference, Tasks: options.Tasks, Alpha: options.alpha(), Power: options.power(), Notes: document.Notes{}}
	if pilot == nil {
		p.Variances = Variances{*options.Between, options.within(), options.within()}
	} else if err := p.learn(pilot, options); err != nil {
		return nil, err
	}
	counts := slices.Compact(slices.Sorted(slices.Values(options.Attempts)))
	if len(counts) == 0 {
		counts = []int{1, 2, 3, 5, 10}
	}
	for _, attempts := range counts {
		design, err := p.design(attempts)
		if err != nil {
			return nil, err
		}
		p.Designs = append(p.Designs, design)
		p.caution(design)
	}
	for attempts := 1; p.Difference != nil && p.Tasks != nil && p.AttemptsNeeded == nil && attempts <= mostAttempts; attempts++ {
		if needed, err := p.tasksNeeded(attempts); err == nil && needed <= *p.Tasks {
			p.AttemptsNeeded = new(attempts)
		}
	}
	p.Conclusion, p.Methods = p.conclusion(), p.methods()
	return p, nil
}

func (p *Plan) note(format string, args ...any) { p.Notes.Add(fmt.Sprintf(format, args...)) }

func (p *Plan) design(attempts int) (d Design, err error) {
	if d.Attempts = attempts; p.Difference == nil {
		d.Tasks = *p.Tasks
	} else if d.Tasks, err = p.tasksNeeded(attempts); err != nil {
		return d, err
	}
	if d.Trials = 2 * attempts * d.Tasks; p.Pilot != nil && p.Pilot.cost.Known {
		d.CostUSD = new(p.Pilot.cost.Value * float64(attempts*d.Tasks))
	}
	if p.Tasks != nil && *p.Tasks >= p.fewestTasks() {
		var detectable float64
		if detectable, err = p.detectable(attempts); detectable < 1 {
			d.Detectable = &detectable
		}
	}
	return d, err
}

func (p *Plan) study(variances Variances, attempts int) stats.Study {
	return stats.Study{Variances: stats.Variances(variances), AttemptsA: attempts, AttemptsB: attempts, Alpha: p.Alpha, Power: p.Power}
}

func (p *Plan) clusterSize() float64 {
	if p.Pilot == nil {
		return 1
	}
	return float64(p.Pilot.Tasks) / float64(p.Pilot.Units)
}

func (p *Plan) fewestTasks() int {
	return int(math.Ceil(float64(comparison.FewestUnits(p.Alpha)) * p.clusterSize()))
}

// tooSteady reports whether the variances are below the least that the difference
// itself brings: scores move in steps of 1/attempts, so some tasks must differ by a whole step.
func (p *Plan) tooSteady(attempts int) (least float64, below bool) {
	v, d, k := p.Variances, *p.Difference, float64(attempts)
	least = d * (1/k - d)
	return least, v.Between+(v.WithinA+v.WithinB)/k < least
}

func (p *Plan) tasksNeeded(attempts int) (int, error) {
	variances := p.Variances
	if least, below := p.tooSteady(attempts); below && p.Pilot != nil {
		variances = Variances{Between: least}
	}
	needed, err := p.study(variances, attempts).TasksNeeded(*p.Difference)
	return max(needed, p.fewestTasks()), err
}

// detectable is the inverse of tasksNeeded.
func (p *Plan) detectable(attempts int) (float64, error) {
	smallest, err := p.study(p.Variances, attempts).Detectable(*p.Tasks)
	if err != nil || p.Pilot == nil {
		return smallest, err
	}
	// The d at which d*d = perVariance * d*(1/attempts - d), with a quarter as the variance to scale from.
	atQuarter, err := p.study(Variances{Between: 0.25}, 1).Detectable(*p.Tasks)
	perVariance := 4 * atQuarter * atQuarter
	return max(smallest, perVariance/(1+perVariance)/float64(attempts)), err
}

func (p *Plan) caution(d Design) {
	difference := d.Detectable
	if p.Difference != nil {
		difference = p.Difference
		if _, below := p.tooSteady(d.Attempts); below && p.Pilot != nil {
			p.note("Where the pilot's variance is less than passes and failures must have at this difference, the plan uses the larger.")
		} else if below {
			p.note("At few attempts, passes and failures with this difference vary more than you have stated, and so need more tasks than these.")
		}
		if d.Tasks == p.fewestTasks() {
			p.note("No plan has fewer than %d tasks, since with fewer the test cannot reach a p of %g.", d.Tasks, p.Alpha)
		}
	}
	// The interval's pseudo-task pulls as hard as a few tasks' worth of difference.
	const fewDiffering = 10
	if units := float64(d.Tasks) / p.clusterSize(); difference != nil && (units < fewUnits || units**difference < fewDiffering) {
		p.note("In a study this small the formula is optimistic: compare's exact test and cautious interval find the difference less often. Add tasks.")
	}
}

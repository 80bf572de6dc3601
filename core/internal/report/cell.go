package report

import (
	"errors"
	"slices"
	"sync"

	"github.com/wardbench/wardbench/core/internal/trials"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/core/stats"
)

// tellingWidth is the widest interval that still tells a reader something: 15 points either way.
const tellingWidth = 0.30

// maxRepeats bounds the values of k, but for the largest.
const maxRepeats = 10

func emptyCell(method Interval) Cell {
	return Cell{Method: method, Sources: []string{}, Graders: []string{}, Repeats: []Repeat{}, Metrics: []Metric{}, Failures: []Reason{}, ErrorReasons: []Reason{}, Notes: []int{}}
}

func (c *Cell) measure(all []*trials.Attempts, options Options) (err error) {
	*c = emptyCell(options.Interval)
	c.count(all)
	c.Failures, c.ErrorReasons = reasons(all, results.Failed), reasons(all, results.Error)
	scored := slices.DeleteFunc(slices.Clone(all), func(a *trials.Attempts) bool { return a.Scored() == 0 })
	if c.Tasks = len(scored); c.Tasks == 0 {
		return nil
	}
	tasks := make([]stats.Task, len(scored))
	for i, attempts := range scored {
		tasks[i] = stats.Task{Score: attempts.Score(), Cluster: attempts.Task.Unit()}
	}
	c.Units, c.LargestUnit = trials.CountUnits(tasks)
	c.Rate = meanScore(tasks)
	bounds, err := rateBounds(tasks, c.scored(), options)
	if err != nil {
		return err
	}
	if bounds != nil {
		c.Low, c.High = &bounds.Low, &bounds.High
	}
	// Other methods can be narrow when there is little to go on, so they are not asked.
	if anchored := options.Interval == Anchored; !anchored || bounds.High-bounds.Low > tellingWidth {
		needed, err := stats.TasksForWidth(tasks, tellingWidth)
		if err != nil {
			return err
		}
		if anchored || needed > c.Tasks {
			c.TasksNeeded = new(max(needed, c.Tasks+1))
		}
	}
	if c.Repeats, err = repeats(scored); err != nil {
		return err
	}
	return c.PerTask.measure(scored, tasks, options.Simulation)
}

func (c *Cell) count(all []*trials.Attempts) {
	ifFailed, ifPassed := make([]float64, 0, len(all)), make([]float64, 0, len(all))
	for _, attempts := range all {
		c.Passed, c.Failed, c.Errors, c.Unrun = c.Passed+attempts.Passed, c.Failed+attempts.Failed, c.Errors+attempts.Errors, c.Unrun+attempts.Unrun
		if ran := float64(attempts.Scored() + attempts.Errors); ran > 0 {
			ifFailed = append(ifFailed, float64(attempts.Passed)/ran)
			ifPassed = append(ifPassed, float64(attempts.Passed+attempts.Errors)/ran)
		}
		for _, row := range attempts.Rows {
			c.Retries += row.Retries
			c.Sources, c.Graders = including(c.Sources, row.Task.Source), including(c.Graders, row.Task.Grader)
		}
	}
	c.Trials = c.scored() + c.Errors
	c.RateIfErrorsFailed, c.RateIfErrorsPassed = optional(trials.Mean(ifFailed)), optional(trials.Mean(ifPassed))
}

func including(sorted []string, name string) []string {
	if i, found := slices.BinarySearch(sorted, name); !found && name != "" {
		return slices.Insert(sorted, i, name)
	}
	return sorted
}

func (c *Cell) scored() int { return c.Passed + c.Failed }

func optional(amount trials.Amount) *float64 {
	if !amount.Known {
		return nil
	}
	return &amount.Value
}

func meanScore(tasks []stats.Task) *float64 {
	scores := make([]float64, len(tasks))
	for i, task := range tasks {
		scores[i] = task.Score
	}
	return optional(trials.Mean(scores))
}

// rateBounds is nil if the method can say nothing of so few tasks.
func rateBounds(tasks []stats.Task, scoredTrials int, options Options) (*Bounds, error) {
	var interval stats.Interval
	var err error
	switch options.Interval {
	case Percentile:
		interval, err = stats.Percentile(tasks, options.Simulation)
	case BCa:
		interval, err = stats.BCa(tasks, options.Simulation)
	case Wilson:
		interval, err = stats.Wilson(*meanScore(tasks), scoredTrials)
	case StudentT:
		interval, err = stats.StudentT(tasks)
	default:
		interval, err = options.anchored(tasks)
	}
	if errors.Is(err, stats.ErrTooFew) {
		return nil, nil
	}
	return &Bounds{max(interval.Low, 0), min(interval.High, 1)}, err
}

// anchored simulates once for all the small sets of tasks that have the same scores.
func (o Options) anchored(tasks []stats.Task) (stats.Interval, error) {
	simulate := func() (stats.Interval, error) { return stats.Anchored(tasks, o.Simulation) }
	var scores [16]float64
	if len(tasks) > len(scores) || slices.ContainsFunc(tasks, func(t stats.Task) bool { return t.Cluster != "" }) {
		return simulate()
	}
	for i, task := range tasks {
		scores[i] = 1 + task.Score // 0 is no task.
	}
	slices.Sort(scores[:])
	once, _ := o.simulated.LoadOrStore(scores, sync.OnceValues(simulate))
	return once.(func() (stats.Interval, error))()
}

func repeats(scored []*trials.Attempts) ([]Repeat, error) {
	type outcome struct{ attempts, passes int }
	var outcomes []outcome
	tasks, most := map[outcome]int{}, 0
	for _, attempts := range scored {
		o := outcome{attempts.Scored(), attempts.Passed}
		if tasks[o]++; tasks[o] == 1 {
			outcomes, most = append(outcomes, o), max(most, o.attempts)
		}
	}
	all := []Repeat{}
	for k := 1; k <= most; k++ {
		if k > maxRepeats {
			k = most
		}
		repeat := Repeat{K: k}
		for _, o := range outcomes {
			if o.attempts < k {
				continue
			}
			some, err := stats.PassAtK(o.attempts, o.passes, k)
			every, errAll := stats.PassAllK(o.attempts, o.passes, k)
			if err = errors.Join(err, errAll); err != nil {
				return nil, err
			}
			repeat.Tasks += tasks[o]
			repeat.PassAtK += some * float64(tasks[o])
			repeat.PassAllK += every * float64(tasks[o])
		}
		repeat.PassAtK, repeat.PassAllK = repeat.PassAtK/float64(repeat.Tasks), repeat.PassAllK/float64(repeat.Tasks)
		all = append(all, repeat)
	}
	return all, nil
}

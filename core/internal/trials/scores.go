package trials

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/core/stats"
)

// Attempts is all that one agent did on one task.
type Attempts struct {
	Task *Task
	Rows []*Row
	// Unrun counts the trials that are only planned.
	Passed, Failed, Errors, Unrun int
}

// Scored counts the attempts that a score rests on.
func (a *Attempts) Scored() int { return a.Passed + a.Failed }

// Score is the share of the scored attempts that passed.
func (a *Attempts) Score() float64 { return float64(a.Passed) / float64(a.Scored()) }

// Mean averages a figure over the scored attempts. It is unknown if there are
// none, or if it is unknown for any.
func (a *Attempts) Mean(of func(*Row) Amount) Amount {
	if len(a.Rows) == 1 && a.Scored() == 1 {
		return of(a.Rows[0])
	}
	values := make([]float64, 0, a.Scored())
	for _, row := range a.Rows {
		if !row.Scored() {
			continue
		}
		amount := of(row)
		if !amount.Known {
			return Amount{}
		}
		values = append(values, amount.Value)
	}
	return Mean(values)
}

// Mean sorts values and averages them, so that their order cannot change the last bit.
func Mean(values []float64) Amount {
	if len(values) == 0 {
		return Amount{}
	}
	slices.Sort(values)
	return Known(stat.Mean(values, nil))
}

// Record is all that one agent did, in the order of the tasks' keys.
type Record struct {
	Agent *Agent
	Tasks []*Attempts
	// Totals, sorted by category, are set in place of Tasks for a published result.
	Totals []Total
}

// Records gathers the table by agent, in the order of their names. It joins the
// versions of a task that the user chose to pool.
func (t *Table) Records() []*Record {
	rows, records := map[*Agent][]placedRow{}, map[*Agent]*Record{}
	places := t.taskPlaces()
	for i := range t.Rows {
		row := &t.Rows[i]
		rows[row.Agent] = append(rows[row.Agent], placedRow{places[row.Task], row})
	}
	for agent, placed := range rows {
		records[agent] = &Record{Agent: agent, Tasks: byTask(placed)}
	}
	for _, total := range slices.SortedFunc(slices.Values(t.Totals), func(a, b Total) int { return cmp.Compare(a.Category, b.Category) }) {
		if records[total.Agent] == nil {
			records[total.Agent] = &Record{Agent: total.Agent}
		}
		records[total.Agent].Totals = append(records[total.Agent].Totals, total)
	}
	return slices.SortedFunc(maps.Values(records), func(a, b *Record) int { return cmp.Compare(a.Agent.Name, b.Agent.Name) })
}

// place orders the versions of tasks, so that a million rows are sorted by numbers and not by names.
type place struct{ task, version int32 }

type placedRow struct {
	place
	row *Row
}

func (t *Table) taskPlaces() map[*Task]place {
	places := map[*Task]place{}
	for i := range t.Rows {
		places[t.Rows[i].Task] = place{}
	}
	sorted := slices.SortedFunc(maps.Keys(places), func(a, b *Task) int {
		if order := a.Compare(b.Key); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Digest, b.Digest), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Grader, b.Grader))
	})
	var next place
	for i, task := range sorted {
		if next.version++; i > 0 && task.Key != sorted[i-1].Key {
			next.task++
		}
		places[task] = next
	}
	return places
}

func byTask(placed []placedRow) []*Attempts {
	slices.SortFunc(placed, func(a, b placedRow) int {
		if a.version != b.version {
			return int(a.version - b.version)
		}
		return a.row.Attempt - b.row.Attempt
	})
	rows, count := make([]*Row, len(placed)), 0
	for i, p := range placed {
		if rows[i] = p.row; i == 0 || p.task != placed[i-1].task {
			count++
		}
	}
	all, tasks := make([]Attempts, count), make([]*Attempts, 0, count)
	for start, end := 0, 0; start < len(rows); start = end {
		attempts := &all[len(tasks)]
		for ; end < len(rows) && placed[end].task == placed[start].task; end++ {
			attempts.count(rows[end])
		}
		attempts.Task, attempts.Rows = rows[start].Task, rows[start:end:end]
		tasks = append(tasks, attempts)
	}
	return tasks
}

func (a *Attempts) count(row *Row) {
	switch row.Status {
	case results.Passed:
		a.Passed++
	case results.Failed:
		a.Failed++
	case results.Error:
		a.Errors++
	default:
		a.Unrun++
	}
}

// CountUnits counts clusters and lone tasks together, and the tasks of the largest.
func CountUnits(tasks []stats.Task) (units, largest int) {
	clusters := map[string]int{}
	for _, task := range tasks {
		if task.Cluster == "" {
			units++
		} else {
			clusters[task.Cluster]++
		}
		largest = max(largest, 1, clusters[task.Cluster])
	}
	return units + len(clusters), largest
}

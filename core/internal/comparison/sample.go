package comparison

import (
	"errors"
	"maps"
	"slices"

	"github.com/wardbench/wardbench/core/internal/trials"
	"github.com/wardbench/wardbench/core/stats"
)

const (
	changeReplicates = 10_000
	// Costs are all different, so a bootstrap's work grows with the tasks, while what it adds to a t interval shrinks.
	mostUnitsForBCa = 1000
)

// sample is one measure on both sides. Unless it is unpaired, a[i] goes with b[i].
type sample struct {
	pairing                         pairing
	a, b                            []stats.Task
	tasks, leftOut, clustersLeftOut int
}

func (p pairing) sample(a, b []outcome, of measure) *sample {
	s := &sample{pairing: p}
	all := len(a) + len(b)
	switch p {
	case byTask:
		all -= s.pairTasks(a, b, of)
	case byCluster:
		s.pairClusters(a, b, of)
	case unpaired:
		s.a, s.b = known(a, of), known(b, of)
		s.tasks = len(s.a) + len(s.b)
	}
	s.leftOut = all - s.tasks
	return s
}

func (s *sample) pairTasks(a, b []outcome, of measure) (shared int) {
	most := min(len(a), len(b))
	s.a, s.b = make([]stats.Task, 0, most), make([]stats.Task, 0, most)
	eachShared(a, b, func(a, b *outcome) {
		shared++
		if x, y := of(a), of(b); x.Known && y.Known {
			// Only one of two inputs may give a task's cluster.
			unit := max(a.unit, b.unit)
			s.a, s.b = append(s.a, stats.Task{Score: x.Value, Cluster: unit}), append(s.b, stats.Task{Score: y.Value, Cluster: unit})
		}
	})
	s.tasks = len(s.a)
	return shared
}

func (s *sample) pairClusters(a, b []outcome, of measure) {
	clusters := map[string][2][]float64{}
	for i, side := range [][]outcome{a, b} {
		for _, o := range side {
			values := clusters[o.unit]
			if amount := of(&o); amount.Known {
				values[i] = append(values[i], amount.Value)
			}
			clusters[o.unit] = values
		}
	}
	delete(clusters, "")
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		values := clusters[name]
		x, y := trials.Mean(values[0]), trials.Mean(values[1])
		if !x.Known || !y.Known {
			s.clustersLeftOut++
			continue
		}
		s.a, s.b = append(s.a, stats.Task{Score: x.Value}), append(s.b, stats.Task{Score: y.Value})
		s.tasks += len(values[0]) + len(values[1])
	}
}

func known(outcomes []outcome, of measure) (tasks []stats.Task) {
	for _, o := range outcomes {
		if amount := of(&o); amount.Known {
			tasks = append(tasks, stats.Task{Score: amount.Value, Cluster: o.unit})
		}
	}
	return tasks
}

func (s *sample) empty() bool { return len(s.a) == 0 || len(s.b) == 0 }

func (s *sample) estimate(options stats.Options) (*Estimate, error) {
	var found stats.Comparison
	var err error
	if s.pairing == unpaired {
		found, err = stats.CompareUnpaired(s.a, s.b, options)
	} else {
		pairs := make([]stats.Pair, len(s.a))
		for i, a := range s.a {
			pairs[i] = stats.Pair{A: a.Score, B: s.b[i].Score, Cluster: a.Cluster}
		}
		found, err = stats.Compare(pairs, options)
	}
	return &Estimate{
		Units: found.Units, Difference: found.Difference.Estimate, Low: found.Difference.Low, High: found.Difference.High,
		P: found.P, SmallestP: found.SmallestP, Exact: found.Exact,
	}, err
}

// change returns nil if nothing is paired.
func (s *sample) change(seed uint64) (*Change, error) {
	if s.empty() || s.pairing == unpaired {
		return nil, nil
	}
	differences := make([]stats.Task, len(s.a))
	for i, a := range s.a {
		differences[i] = stats.Task{Score: s.b[i].Score - a.Score, Cluster: a.Cluster}
	}
	units, _ := trials.CountUnits(differences)
	change := &Change{Tasks: s.tasks, Method: "bca"}
	var interval stats.Interval
	var err error
	if units > mostUnitsForBCa {
		change.Method = "t"
		interval, err = stats.StudentT(differences)
	} else {
		interval, err = stats.BCa(differences, stats.Options{Seed: seed, Replicates: changeReplicates})
	}
	if change.Difference = interval.Estimate; units > 1 {
		change.Low, change.High = &interval.Low, &interval.High
	}
	return change, err
}

// cell returns nil if there is nothing to compare.
func (p pairing) cell(name string, a, b []outcome, options stats.Options) (*Cell, error) {
	s := p.sample(a, b, score)
	if s.empty() {
		return nil, nil
	}
	estimate, err := s.estimate(options)
	costs, costErr := p.sample(a, b, cost).change(options.Seed)
	times, timeErr := p.sample(a, b, seconds).change(options.Seed)
	return &Cell{
		Name: name, Tasks: s.tasks, LeftOut: s.leftOut, ClustersLeftOut: s.clustersLeftOut,
		RateA: mean(s.a), RateB: mean(s.b), Estimate: *estimate, CostUSD: costs, Seconds: times,
	}, errors.Join(err, costErr, timeErr)
}

// mean needs no sorting, since a sample is in the order of its tasks' or clusters' names.
func mean(tasks []stats.Task) float64 {
	sum := 0.0
	for _, task := range tasks {
		sum += task.Score
	}
	return sum / float64(len(tasks))
}

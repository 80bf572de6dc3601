package runner

import (
	"iter"

	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/results"
)

// Trial is a trial that has no score yet.
type Trial struct {
	// agent is nil if the trial is only to be graded.
	agent *Agent
	task  *taskcache.Task
	// record starts with who, what and the errors so far.
	record results.Trial
}

// Queue is trials to run. They are made as they are needed, since there may be millions.
type Queue struct {
	// Len counts them, and Scored those beside them that need no running.
	Len, Scored int
	trials      iter.Seq[Trial]
}

// Records yields who and what each trial is of, and its errors so far.
func (q Queue) Records(yield func(results.Trial) bool) {
	q.trials(func(trial Trial) bool { return yield(trial.record) })
}

// Pending lists the shard's trials still to run. It puts first attempts first, so
// that a run which is cut short covers as many tasks as it can.
func (r *Runner) Pending(agents []Agent, tasks []taskcache.Task) (q Queue) {
	planned, earlier := r.planned(agents, tasks), r.Store.EarlierTrials()
	for trial := range planned {
		if before := earlier[runstore.KeyOf(trial.record)]; before != nil && before.Scored() {
			q.Scored++
		} else {
			q.Len++
		}
	}
	q.trials = func(yield func(Trial) bool) {
		for trial := range planned {
			if before := earlier[runstore.KeyOf(trial.record)]; before != nil {
				if before.Scored() {
					continue
				}
				trial.record.EarlierErrors = runstore.ErrorsSoFar(*before)
			}
			if !yield(trial) {
				return
			}
		}
	}
	return q
}

func (r *Runner) planned(agents []Agent, tasks []taskcache.Task) iter.Seq[Trial] {
	attempts := 0
	for _, agent := range agents {
		attempts = max(attempts, agent.Attempts)
	}
	recorded, dealer, shard := r.recorded(tasks), runstore.NewDealer(r.Store.Manifest), r.Store.Shard
	return func(yield func(Trial) bool) {
		for attempt := 1; attempt <= attempts; attempt++ {
			for _, task := range recorded {
				for a := range agents {
					record := results.Trial{Agent: agents[a].Name, Task: task.ID, Attempt: attempt}
					if attempt <= agents[a].Attempts && dealer.ShardOf(record, shard.Count) == shard && !yield(Trial{&agents[a], task, record}) {
						return
					}
				}
			}
		}
	}
}

// recorded returns tasks as the manifest has them, which decides how they are graded.
func (r *Runner) recorded(tasks []taskcache.Task) []*taskcache.Task {
	stored := runstore.TasksByID(r.Store.Manifest.Tasks)
	recorded := make([]*taskcache.Task, len(tasks))
	for i, task := range tasks {
		task.Task = stored[task.ID]
		recorded[i] = &task
	}
	return recorded
}

// Regradings returns trials that only grade the frozen submissions of these records.
func (r *Runner) Regradings(records []results.Trial) Queue {
	tasks := runstore.TasksByID(r.Store.Manifest.Tasks)
	return Queue{Len: len(records), trials: func(yield func(Trial) bool) {
		for _, record := range records {
			if !yield(Trial{task: &taskcache.Task{Task: tasks[record.Task]}, record: record}) {
				return
			}
		}
	}}
}

package trials

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wardbench/wardbench/core/internal/runstore"
)

// Pool joins inputs, as further agents, tasks or attempts, and uses them up. It
// refuses to pool what only shares a name. With allowMixed, it pools the
// versions of a task, and notes that it did.
func Pool(tables []*Table, allowMixed bool) (*Table, error) {
	p := &pool{
		allowMixed: allowMixed, agents: map[string]from[*Agent]{}, withRows: map[*Agent]bool{},
		tasks: map[Key]from[*Task]{}, mixed: map[Key]string{}, unsaid: map[Key]bool{}, versions: map[Key][]*Task{},
	}
	if err := refuseCopies(tables); err != nil {
		return nil, err
	}
	unfinished := 0
	for _, table := range tables {
		if slices.ContainsFunc(table.Rows, func(row Row) bool { return row.Status == "" && row.Task.recorded != nil }) {
			unfinished++
		}
		for _, note := range table.Notes {
			p.note(note)
		}
		if err := cmp.Or(p.addRows(table), p.addTotals(table)); err != nil {
			return nil, err
		}
	}
	for _, total := range p.Totals {
		if p.withRows[total.Agent] {
			return nil, fmt.Errorf("%q names both published totals and an agent's trials. Give one another name with --name", total.Agent.Name)
		}
	}
	if unfinished > 1 {
		p.note("Several runs are unfinished. If they are shards of one, each counts the others' trials as not run: join them with wardbench merge.")
	}
	p.noteVersions()
	p.shareWhatIsKnown()
	p.noteSplitClusters()
	return &p.Table, nil
}

// from is a thing with the input in which it was first met.
type from[T any] struct {
	thing  T
	origin string
}

type pool struct {
	Table
	allowMixed bool
	agents     map[string]from[*Agent]
	withRows   map[*Agent]bool
	tasks      map[Key]from[*Task]
	// mixed says how the versions of a task differ, and unsaid has the tasks for which that cannot be told.
	mixed  map[Key]string
	unsaid map[Key]bool
	// versions lists those of each task that was met in more than one.
	versions map[Key][]*Task
}

func (p *pool) note(text string) {
	if !slices.Contains(p.Notes, text) {
		p.Notes = append(p.Notes, text)
	}
}

func (p *pool) addRows(table *Table) error {
	agents := map[*Agent]*Agent{}
	for i := range table.Rows {
		row := &table.Rows[i]
		if agents[row.Agent] == nil {
			agent, err := p.agent(row.Agent, table.Origin)
			if err != nil {
				return err
			}
			if first := p.agents[agent.Name].origin; first != table.Origin {
				p.note(fmt.Sprintf("%s: its trials in %s are pooled with those in %s.", agent.Name, table.Origin, first))
			}
			agents[row.Agent], p.withRows[agent] = agent, true
		}
		row.Agent = agents[row.Agent]
		if i == 0 || row.Task != table.Rows[i-1].Task {
			if err := p.task(row.Task, table.Origin); err != nil {
				return err
			}
		}
	}
	if p.Rows == nil {
		p.Rows = table.Rows
	} else {
		p.Rows = append(p.Rows, table.Rows...)
	}
	return nil
}

func (p *pool) addTotals(table *Table) error {
	earlier := p.Totals
	for _, total := range table.Totals {
		var err error
		if total.Agent, err = p.agent(total.Agent, table.Origin); err != nil {
			return err
		}
		if slices.ContainsFunc(earlier, func(t Total) bool { return t.Agent == total.Agent && t.Category == total.Category }) {
			return fmt.Errorf("%s gives a second total for %q in %q. Name only one of the files", table.Origin, total.Agent.Name, total.Category)
		}
		p.Totals = append(p.Totals, total)
	}
	return nil
}

func (p *pool) agent(is *Agent, origin string) (*Agent, error) {
	first, met := p.agents[is.Name]
	if !met {
		p.agents[is.Name] = from[*Agent]{is, origin}
		return is, nil
	}
	was := first.thing
	found := cmp.Or(differ("the model", was.Model, is.Model), differ("the version", was.Version, is.Version))
	if differ("", was.Settings, is.Settings) != "" {
		found = cmp.Or(found, "their settings differ")
	}
	if was.recorded != nil && is.recorded != nil {
		found = cmp.Or(append(runstore.AgentDifferences(*was.recorded, *is.recorded), "")...)
	}
	if found != "" {
		advice := "with --name"
		if first.origin == origin {
			advice = "in the file"
		}
		return nil, fmt.Errorf("%s: two different agents have one name, %q (%s). Give one another name %s", both(first.origin, origin), is.Name, found, advice)
	}
	was.Model, was.Version, was.Settings = cmp.Or(was.Model, is.Model), cmp.Or(was.Version, is.Version), cmp.Or(was.Settings, is.Settings)
	was.SelfReported, was.recorded = was.SelfReported || is.SelfReported, cmp.Or(was.recorded, is.recorded)
	return was, nil
}

func (p *pool) task(is *Task, origin string) error {
	first, met := p.tasks[is.Key]
	if !met {
		p.tasks[is.Key] = from[*Task]{is, origin}
	}
	if !met || first.thing == is || slices.Contains(p.versions[is.Key], is) {
		return nil
	}
	was := first.thing
	if p.versions[is.Key] == nil {
		p.versions[is.Key] = []*Task{was}
		was = new(*was)
		p.tasks[is.Key] = from[*Task]{was, first.origin}
	}
	p.versions[is.Key] = append(p.versions[is.Key], is)
	found := p.taskDifference(was, is)
	switch {
	case found != "" && !p.allowMixed:
		return fmt.Errorf("%s: the task %q comes in two versions (%s). Report them apart, or pass --allow-mixed", both(first.origin, origin), is.ID, found)
	case found != "":
		p.mixed[is.Key] = cmp.Or(p.mixed[is.Key], found)
	case (was.Digest == "") != (is.Digest == ""):
		p.unsaid[is.Key] = true
	}
	// Later versions are held against all that is known so far.
	was.Source, was.Grader, was.Digest = cmp.Or(was.Source, is.Source), cmp.Or(was.Grader, is.Grader), cmp.Or(was.Digest, is.Digest)
	was.recorded = cmp.Or(was.recorded, is.recorded)
	was.learnFrom(is)
	return nil
}

func (p *pool) taskDifference(was, is *Task) string {
	if was.recorded != nil && is.recorded != nil {
		earlier, later := *was.recorded, *is.recorded
		if earlier.Digest == later.Digest && earlier.Verifier.ModuleDigest != later.Verifier.ModuleDigest {
			p.note(fmt.Sprintf("The runs were graded by different builds of the verifier %s.", later.Verifier.Name))
			later.Verifier.ModuleDigest = earlier.Verifier.ModuleDigest
		}
		return cmp.Or(append(runstore.TaskDifferences(earlier, later), "")...)
	}
	found := cmp.Or(differ("the source", was.Source, is.Source), differ("the grader", was.Grader, is.Grader),
		differ("the digest", was.Digest, is.Digest), differ("the cluster", was.Cluster, is.Cluster))
	for _, tag := range slices.Sorted(maps.Keys(is.Tags)) {
		found = cmp.Or(found, differ("the tag "+tag, was.Tags[tag], is.Tags[tag]))
	}
	return found
}

// differ takes what an input does not say as no difference.
func differ(what, was, is string) string {
	if was == "" || is == "" || was == is {
		return ""
	}
	return fmt.Sprintf("%s: was %.64q, is %.64q", what, was, is)
}

func both(first, second string) string {
	if first == second {
		return first
	}
	return first + " and " + second
}

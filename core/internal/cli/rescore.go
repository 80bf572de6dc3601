package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/spec"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/results"
)

// rescoring is one use of the rescore command.
type rescoring struct {
	*session
	specFlags
	spending spending
	jobs     int
	format   *choice
}

func rescoreCommand(builtins Builtins) *cobra.Command {
	var r rescoring
	command := &cobra.Command{
		Use:   "rescore RUN [SUITE|PATH...]",
		Short: "Grade a run's stored submissions again, with changed verifiers",
		Long: "Grade a run's stored submissions again, with the verifiers that the specs now give its tasks.\n\n" +
			"With no spec, it takes the present build of each task's verifier. No agent runs, recorded votes\nare replayed, and earlier verdicts are kept.",
		Example: "  wardbench rescore runs/mine tasks.hcl",
		Args:    runArguments,
		RunE: func(command *cobra.Command, args []string) error {
			return withSession(command.Context(), builtins, func(s *session) error {
				r.session = s
				return r.run(command.Context(), args[0], args[1:], command.OutOrStdout())
			})
		},
	}
	r.register(command)
	r.spending.register(command)
	registerJobs(command, &r.jobs)
	r.format = registerChoice(command, "format", "how to print the report", briefFormats...)
	return command
}

func (r *rescoring) run(ctx context.Context, dir string, specs []string, stdout io.Writer) error {
	if _, err := results.Open(dir); err != nil {
		return usage(err)
	}
	store, err := runstore.Open(dir, runstore.Whole)
	if err != nil {
		return err
	}
	defer store.Close()
	wanted, err := r.wantedTasks(store.Earlier.Manifest, specs)
	if err != nil {
		return err
	}
	tasks, judges, err := r.regraded(ctx, store.Earlier.Manifest, wanted)
	if err != nil {
		return err
	}
	granted, err := r.grantJudges(judges, r.spending.allowedJudges)
	if err != nil {
		return err
	}
	if err := r.spending.settle(store.Earlier, allModels(nil, granted)); err != nil {
		return err
	}
	awaiting, err := store.Rescore(tasks, r.cache)
	if err != nil {
		return err
	}
	grader, err := r.newRunner(store, nil, granted, r.spending)
	if err != nil {
		return err
	}
	r.display.Say("Grading %s again.", english.Plural(len(awaiting), "submission", ""))
	if len(awaiting) == 0 {
		r.display.Say("Only a changed verifier grades again. Gold is the run's own, so changed gold needs a new run.")
	}
	stopped := r.runTrials(ctx, "Grading", grader, grader.Regradings(awaiting), max(1, r.jobs))
	run, err := results.Open(dir)
	if err == nil {
		err = writeBrief(stdout, run, r.format.value)
	}
	if err == nil && slices.ContainsFunc(run.Trials, func(t results.Trial) bool { return !t.Scored() }) {
		err = &statusError{status: exitErrors}
	}
	return cmp.Or(stopped, err)
}

// wantedTasks returns the tasks to grade again, by their id.
func (r *rescoring) wantedTasks(manifest results.Manifest, specs []string) (map[string]spec.Task, error) {
	flags := r.specFlags
	if len(specs) == 0 {
		flags.categories, flags.tasks = nil, nil
	}
	loaded, err := r.loadSpec(specs, &flags)
	if err != nil {
		return nil, err
	}
	if len(specs) == 0 {
		if err := r.addRecorded(loaded, manifest); err != nil {
			return nil, usage(err)
		}
	}
	wanted := map[string]spec.Task{}
	for _, task := range loaded.Tasks {
		wanted[task.ID] = task
	}
	return wanted, nil
}

// addRecorded stands the run's own tasks in for a spec.
func (r *rescoring) addRecorded(loaded *spec.Spec, manifest results.Manifest) error {
	for _, task := range manifest.Tasks {
		was := task.Verifier
		if _, offered := r.plugins.Catalog.Verifiers[was.Name]; !offered && !was.Script {
			r.display.Say("Left out %s: no plugin offers its verifier %s. Name its spec.", task.ID, was.Name)
			continue
		}
		verifier := spec.Verifier{Name: was.Name, Settings: was.Settings, Timeout: was.Timeout(), Memory: was.MemoryBytes}
		if was.Judge != nil {
			// A run folder may be a stranger's, so only the configuration's word for a judge counts.
			judge, err := loaded.Model(was.Judge.Name)
			if err != nil {
				return fmt.Errorf("the judge of the task %q is not in your configuration, so name its spec: %w", task.ID, err)
			}
			verifier.Judge = &judge
		}
		loaded.Tasks = append(loaded.Tasks, spec.Task{ID: task.ID, Category: task.Category, Verifier: verifier})
	}
	return loaded.Select(r.categories, r.tasks)
}

// regraded returns the run's tasks with their wanted verifiers, and the judges that those need.
func (r *rescoring) regraded(ctx context.Context, manifest results.Manifest, wanted map[string]spec.Task) (tasks []results.Task, judges []spec.Model, err error) {
	if !slices.ContainsFunc(manifest.Tasks, func(task results.Task) bool { return wanted[task.ID].ID != "" }) {
		return nil, nil, usagef("the specs have none of the run's tasks. Name those that it was run with, and their variables")
	}
	if err := r.openCache(); err != nil {
		return nil, nil, err
	}
	preparer := r.newPreparer(ctx, manifest.Seed)
	for _, task := range manifest.Tasks {
		declared, ok := wanted[task.ID]
		if !ok {
			continue
		}
		verifier := declared.Verifier
		if verifier.Script || task.Verifier.Script {
			r.display.Say("Left out %s: a script grades the agent's sandbox, which is gone.", task.ID)
			continue
		}
		task.Restricted = task.Restricted || declared.Restricted
		module, err := r.compileVerifier(ctx, preparer, verifier)
		if err != nil {
			return nil, nil, usagef("the verifier of the task %q: %w", task.ID, err)
		}
		tasks = append(tasks, taskcache.WithVerifier(task, verifier, module))
		if judge := verifier.Judge; judge != nil {
			if err := r.checkApproved(task, []recipient{modelRecipient("the judge", *judge)}); err != nil {
				return nil, nil, err
			}
			judges = append(judges, *judge)
		}
	}
	return tasks, judges, nil
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/wardbench/wardbench/core/internal/gateway"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/internal/runner"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/spec"
	"github.com/wardbench/wardbench/core/results"
)

const (
	defaultRunsDir = "wardbench-runs"
	maxAttempts    = layout.MaxAttempts
)

// invocation is one use of the run command.
type invocation struct {
	*session
	specFlags
	agentNames []string
	// attempts is 0 unless the flag is given.
	attempts                    int
	jobs                        int
	shard                       runstore.Shard
	seed, out                   string
	modelName, serviceModelName string
	spending                    spending
	format                      *choice

	isolation isolation
	cluster   cluster
	watching  bool
	loaded    *spec.Spec
	store     *runstore.Store
	// taskModels holds the tasks' judges and their services' models, by name.
	taskModels map[string]gateway.Model
	// recipients are the agents' models and backends.
	recipients []recipient
}

func runCommand(builtins Builtins) *cobra.Command {
	in := invocation{shard: runstore.Whole}
	command := &cobra.Command{
		Use:   "run SUITE|PATH... --agent NAME...",
		Short: "Run agents on tasks, and report how they did",
		Long: "Run agents on tasks, and report how they did.\n\n" +
			"Running again with the same --out resumes: it runs the trials that have no score,\nand can add agents or attempts.",
		Example: "  wardbench run smoke --agent baseline --agent oracle --agent noop\n" +
			"  wardbench run open --agent AGENT --model PROVIDER/ID\n" +
			"  wardbench run open agents.hcl --agent mine --attempts 3 --out runs/mine\n" +
			"  wardbench run open agents.hcl --agent mine --on slurm --partition batch --concurrency 20 --out runs/sweep",
		Args: specArguments(builtins),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("attempts") && (in.attempts < 1 || in.attempts > maxAttempts) {
				return usagef("--attempts is %d, and must be from 1 to %d", in.attempts, maxAttempts)
			}
			if len(in.agentNames) == 0 {
				return usagef("name at least one agent with --agent, such as --agent baseline")
			}
			if err := in.cluster.settle(command.Flags(), &in); err != nil {
				return err
			}
			return in.isolation.withSession(command.Context(), builtins, func(s *session) error {
				in.session, s.willGrade = s, !in.cluster.used()
				return in.run(command.Context(), args, command.OutOrStdout())
			})
		},
	}
	command.Flags().StringArrayVar(&in.agentNames, "agent", nil, "run the agent block or adapter `NAME`")
	command.Flags().IntVar(&in.attempts, "attempts", 0, "attempt each task `N` times (default 1, or as before when resuming)")
	command.Flags().StringVar(&in.out, "out", "", "store the run in `DIR`, or resume the one there (default: a new folder in "+defaultRunsDir+")")
	command.Flags().StringVar(&in.modelName, "model", "", "give the model block or PROVIDER/ID `NAME` to each agent that can use a model and has none")
	command.Flags().StringVar(&in.serviceModelName, "service-model", "", "allow tasks' services the model `NAME`, and give it to each that names none")
	command.Flags().Func("shard", "run only part `I/N` of the trials, such as 2/8", func(text string) (err error) {
		in.shard, err = runstore.ParseShard(text)
		return err
	})
	in.spending.register(command)
	in.register(command)
	in.isolation.register(command)
	in.cluster.register(command)
	registerSeed(command, &in.seed)
	registerJobs(command, &in.jobs)
	in.format = registerChoice(command, "format", "how to print the report", briefFormats...)
	return command
}

func (in *invocation) run(ctx context.Context, arguments []string, stdout io.Writer) (err error) {
	if in.loaded, err = in.loadSpec(arguments, &in.specFlags); err != nil {
		return err
	}
	agents, err := in.grantAll(ctx)
	if err != nil {
		return err
	}
	if in.cluster.used() {
		if err := in.rejoin(ctx); errors.Is(err, errDetached) {
			return ctx.Err()
		} else if err != nil {
			return err
		}
	}
	if err := in.openStore(ctx); err != nil {
		return err
	}
	defer in.store.Close()
	if err := in.spending.settle(in.store.Earlier, allModels(agents, in.taskModels)); err != nil {
		return err
	}
	tasks, err := in.prepare(ctx, in.loaded, in.seed, in.jobs)
	if err != nil {
		return err
	}
	if err := in.checkRestrictions(tasks, in.recipients); err != nil {
		return err
	}
	r, err := in.begin(ctx, agents, tasks)
	if err != nil {
		return err
	}
	pending := r.Pending(agents, tasks)
	in.sayPending(pending)
	in.warnOfEdits(agents)
	if in.cluster.used() && pending.Len > 0 {
		jobs, err := in.newSubmission(arguments, tasks)
		if err != nil {
			return err
		}
		return jobs.run(ctx, r, pending, stdout)
	}
	if pending.Len > 0 {
		in.plugins.Warm(ctx, agents[0].Adapter)
	}
	stopped := in.runTrials(ctx, "Running", r, pending, in.jobs)
	// The report can use their memory.
	in.verifiers.Close()
	in.plugins.Close()
	if run := in.store.Earlier; run != nil && pending.Len == 0 && in.shard == runstore.Whole {
		run.Manifest = in.store.Manifest
		return in.report(stdout, run, stopped)
	}
	return in.conclude(stdout, stopped)
}

func (in *invocation) sayPending(pending runner.Queue) {
	switch {
	case in.shard != runstore.Whole:
		in.display.Say("Running shard %s of %s: %s scored, %d to run.", in.shard, in.out, english.Plural(pending.Scored, "trial", ""), pending.Len)
	case in.store.Earlier != nil:
		in.display.Say("Resuming %s: %s scored, %d to run.", in.out, english.Plural(pending.Scored, "trial", ""), pending.Len)
	default:
		in.display.Say("Running %s into %s", english.Plural(pending.Len, "trial", ""), in.out)
	}
}

// conclude reports on all that the folder holds, however the trials ended.
func (in *invocation) conclude(stdout io.Writer, stopped error) error {
	run, err := results.Open(in.out)
	if err != nil {
		return cmp.Or(stopped, err)
	}
	return in.report(stdout, run, stopped)
}

func (in *invocation) report(stdout io.Writer, run *results.Run, stopped error) error {
	if len(run.Trials) > 0 {
		if err := writeBrief(stdout, run, in.format.value); err != nil {
			return cmp.Or(stopped, err)
		}
	}
	if stopped == nil {
		in.display.Say("The run is in %s", in.out)
		return nil
	}
	in.display.Say("Finished trials are kept. To run the rest, repeat the command with --out %s", in.out)
	return stopped
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/internal/runner"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/shellword"
	"github.com/wardbench/wardbench/core/internal/slurm"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/results"
)

const (
	defaultShards = 100
	jobScript     = "job.sh"
	// A job also holds the runner, its plugins and a verifier, and has to start and end.
	jobMemory = 2 << 30
	jobTime   = 15 * time.Minute
)

// cluster is how a run is put on Slurm.
type cluster struct {
	on    *choice
	flags *pflag.FlagSet

	partition, account  string
	time                time.Duration
	shards, concurrency int
	options             []string
	detach              bool
	// forwarded are the flags that each job's run is given.
	forwarded []string
	// perJob is how many trials a job runs at a time.
	perJob int
}

func (c *cluster) register(command *cobra.Command) {
	c.on = registerChoice(command, "on", "where the trials run", "local", "slurm")
	c.flags = pflag.NewFlagSet("slurm", pflag.ContinueOnError)
	c.flags.StringVar(&c.partition, "partition", "", "with Slurm: submit to the partition `NAME`")
	c.flags.StringVar(&c.account, "account", "", "with Slurm: charge the account `NAME`")
	c.flags.Func("time", "with Slurm: give each job the `LIMIT`, such as 12h or 2-00:00:00 (default: what its trials may take)", func(text string) (err error) {
		c.time, err = slurm.ParseTime(text)
		return err
	})
	c.flags.IntVar(&c.shards, "shards", defaultShards, "with Slurm: cut the run into at most `N` jobs")
	c.flags.IntVar(&c.concurrency, "concurrency", 0, "with Slurm: let `N` jobs run at a time (default: any number)")
	c.flags.StringArrayVar(&c.options, "sbatch", nil, "with Slurm: pass `OPTION` to sbatch, as in --sbatch=--qos=long")
	c.flags.BoolVar(&c.detach, "detach", false, "with Slurm: submit, and do not wait")
	command.Flags().AddFlagSet(c.flags)
}

func (c *cluster) used() bool { return c.on.value == "slurm" }

// settle checks the flags, and works out those that the jobs get.
func (c *cluster) settle(flags *pflag.FlagSet, in *invocation) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		switch values, repeats := flag.Value.(pflag.SliceValue); {
		case c.flags.Lookup(flag.Name) != nil && !c.used():
			err = usagef("--%s is for a cluster. Add --on slurm", flag.Name)
		// The manifest has the seed and the budget, and the script sets the rest.
		case c.flags.Lookup(flag.Name) != nil, slices.Contains([]string{"on", "seed", "budget", "out", "jobs", "format"}, flag.Name):
		case flag.Name == "image":
			c.forwarded = append(c.forwarded, "--image="+in.isolation.imageFlag)
		case repeats:
			for _, value := range values.GetSlice() {
				c.forwarded = append(c.forwarded, "--"+flag.Name+"="+value)
			}
		default:
			c.forwarded = append(c.forwarded, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	if c.perJob = 1; flags.Changed("jobs") {
		c.perJob = in.jobs
	}
	switch {
	case c.used() && flags.Changed("shard"):
		return usagef("--on slurm makes its own shards. Leave out --shard, and give their number with --shards")
	case c.shards < 1 || c.shards > runstore.MaxShards:
		return cmp.Or(err, usagef("--shards is %d, and must be from 1 to %d", c.shards, runstore.MaxShards))
	case c.concurrency < 0:
		return usagef("--concurrency is %d, and must be 1 or more", c.concurrency)
	}
	return err
}

// jobName stands for a run folder, so that Slurm itself remembers a run's jobs.
func jobName(dir string) string {
	return "wardbench-" + filetree.DigestBytes([]byte(dir))[:12]
}

// submission is the jobs that run the pending trials of a run that has begun.
type submission struct {
	*invocation
	array  slurm.Array
	dealer runstore.Dealer
	shards int
	// trialTime is the longest that one trial may take.
	trialTime time.Duration
}

func (in *invocation) newSubmission(arguments []string, tasks []taskcache.Task) (*submission, error) {
	c, dir := &in.cluster, in.store.Dir
	s := &submission{invocation: in, dealer: runstore.NewDealer(in.store.Manifest), array: slurm.Array{
		Name: jobName(dir), LogDir: filepath.Join(dir, layout.Slurm),
		Concurrency: c.concurrency, Partition: c.partition, Account: c.account, Options: c.options,
	}}
	s.shards = min(c.shards, (s.dealer.Trials+c.perJob-1)/c.perJob)
	for _, task := range tasks {
		s.array.CPUs = max(s.array.CPUs, task.Limits.CPUs*c.perJob)
		s.array.MemoryBytes = max(s.array.MemoryBytes, task.Limits.MemoryBytes*int64(c.perJob)+jobMemory)
		s.trialTime = max(s.trialTime, task.Timeout()+task.Verifier.Timeout())
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	words := slices.Concat([]string{"--out=" + dir, "--jobs=" + strconv.Itoa(c.perJob)}, c.forwarded)
	for _, argument := range arguments {
		if strings.HasPrefix(argument, "-") {
			argument = "./" + argument
		}
		words = append(words, argument)
	}
	s.array.Script = fmt.Sprintf("#!/bin/sh\nexec %s run --shard=\"$SLURM_ARRAY_TASK_ID\"/%d %s\n", shellword.Quote(program), s.shards, shellword.Join(words))
	if err := cmp.Or(os.MkdirAll(s.array.LogDir, 0o700), in.store.Announce(s.shards)); err != nil {
		return nil, err
	}
	// The copy is for people. Only a script that was just made is ever submitted.
	return s, filetree.WriteFile(filepath.Join(s.array.LogDir, jobScript), []byte(s.array.Script))
}

// submit returns the id of an array with a job for each shard that has any of the trials.
func (s *submission) submit(ctx context.Context, trials []results.Trial) (string, error) {
	counts, array := make([]int, s.shards+1), s.array
	for _, trial := range trials {
		counts[s.dealer.ShardOf(trial, s.shards).Index]++
	}
	for index, count := range counts {
		if count > 0 {
			array.Indexes = append(array.Indexes, index)
		}
	}
	limit := s.cluster.time
	if limit == 0 {
		const year = 365 * 24 * time.Hour
		turns := time.Duration((slices.Max(counts) + s.cluster.perJob - 1) / s.cluster.perJob)
		limit = min(min(turns, year/s.trialTime+1)*s.trialTime+jobTime, cmp.Or(slurm.TimeLimit(ctx, array.Partition), year))
	}
	limit = (limit + time.Minute - 1).Truncate(time.Minute)
	if array.Time = strconv.Itoa(int(limit.Minutes())); limit < s.trialTime {
		s.display.Say("Warning: a trial may take %v, and a job has %v. One that outlasts its job is paid for, and begun again.", s.trialTime, limit)
	}
	id, err := array.Submit(ctx)
	if err == nil {
		s.display.Say("Submitted %s as array %s: %s, each with %s, %s and %v.", english.Plural(len(trials), "trial", ""), id,
			english.Plural(len(array.Indexes), "job", ""), english.Plural(array.CPUs, "CPU", ""), humanize.IBytes(uint64(array.MemoryBytes)), limit)
	}
	return id, err
}

// maxIdleRounds is how often in a row dead jobs are submitted again with nothing gained.
const maxIdleRounds = 3

// run submits the pending trials, and again what dead jobs leave.
func (s *submission) run(ctx context.Context, r *runner.Runner, pending runner.Queue, stdout io.Writer) error {
	in := s.invocation
	// Compiling here spares each job the work.
	if err := cmp.Or(r.Compile(ctx, pending), r.Admit()); err != nil {
		return in.conclude(stdout, err)
	}
	if err := in.watchAlone(); err != nil {
		return err
	}
	w, err := in.newWatcher(slices.Collect(pending.Records))
	if err != nil {
		return err
	}
	defer w.close()
	in.store.Close()
	for idle, trials := 0, w.unfinished; len(trials) > 0; {
		before := len(w.unfinished)
		id, err := s.submit(ctx, trials)
		if err != nil {
			return usage(err)
		}
		ended, err := w.follow(ctx, id)
		if errors.Is(err, errDetached) {
			return ctx.Err()
		} else if err != nil {
			return in.conclude(stdout, err)
		}
		// A shard that gave up in an earlier round was not in this one.
		maps.DeleteFunc(w.explained, func(_ int, gaveUp bool) bool { return !gaveUp })
		trials = slices.DeleteFunc(slices.Clone(w.unfinished), func(trial results.Trial) bool {
			return w.gaveUp(ended, s.dealer.ShardOf(trial, s.shards).Index)
		})
		if idle++; len(w.unfinished) < before {
			idle = 0
		}
		if len(trials) > 0 && idle == maxIdleRounds {
			return in.conclude(stdout, fmt.Errorf("jobs died %d times in a row and finished nothing. See their logs in %s; they may need a longer --time, or --sbatch=--mem=SIZE", idle, s.array.LogDir))
		}
	}
	w.close()
	if ledger, err := in.store.Ledger(); err == nil {
		_ = in.saySpent(ledger) // Each job answers for its own ledger.
	}
	run, err := results.Open(in.out)
	if err != nil {
		return err
	}
	// An error that was shown may have been mended since, by a job that was requeued.
	unscored := map[runstore.Key]bool{}
	for trial := range runstore.Unfinished(run, results.Trial.Scored) {
		unscored[runstore.KeyOf(trial)] = true
	}
	for trial := range pending.Records {
		if unscored[runstore.KeyOf(trial)] {
			return in.report(stdout, run, &statusError{status: exitErrors})
		}
	}
	return in.report(stdout, run, nil)
}

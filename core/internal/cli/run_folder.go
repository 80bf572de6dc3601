package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wardbench/wardbench/core/internal/blank"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/internal/runner"
	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/slurm"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/results"
)

// openStore locks the run folder, and settles the seed.
func (in *invocation) openStore(ctx context.Context) (err error) {
	if len(in.loaded.Tasks) == 0 {
		return errNoTasks
	}
	if in.out == "" {
		if in.out, err = newRunDir(); err != nil {
			return fmt.Errorf("make a run folder: %w. Give --out a folder that you can write to", err)
		}
	}
	if in.store, err = in.lockShard(ctx); err != nil {
		return err
	}
	if earlier := in.store.Earlier; earlier != nil {
		in.seed = cmp.Or(in.seed, earlier.Manifest.Seed)
		err = in.store.CheckSeed(in.seed)
	} else if in.seed == "" {
		in.seed, err = in.home.seed()
	}
	if err != nil {
		in.store.Close()
	}
	return err
}

// staleLockPatience outlasts the time for which NFS and Lustre keep a dead client's locks.
const staleLockPatience = 10 * time.Minute

// lockShard waits for its lock if this may be the job that replaces one on a failed node.
func (in *invocation) lockShard(ctx context.Context) (*runstore.Store, error) {
	for deadline, said := time.Now().Add(staleLockPatience), false; ; said = true {
		store, err := runstore.Open(in.out, in.shard)
		refusal, refused := errors.AsType[*runstore.Refusal](err)
		if !refused || !refusal.HeldElsewhere || !slurm.InJob() || time.Now().After(deadline) {
			return store, err
		}
		if !said {
			in.display.Say("Another node holds this job's lock in %s. In case that node has failed, waiting up to %.0f minutes for the file server to release it.",
				in.out, staleLockPatience.Minutes())
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func newRunDir() (string, error) {
	if err := os.MkdirAll(defaultRunsDir, 0o700); err != nil {
		return "", err
	}
	stamp := filepath.Join(defaultRunsDir, time.Now().Format("2006-01-02-150405"))
	for n, dir := 2, stamp; ; n, dir = n+1, fmt.Sprintf("%s-%d", stamp, n) {
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, os.ErrExist) {
			return dir, err
		}
	}
}

// begin records the run, and returns what will run its trials.
func (in *invocation) begin(ctx context.Context, agents []runner.Agent, tasks []taskcache.Task) (*runner.Runner, error) {
	if err := in.cache.RememberPrivate(in.store.Dir); err != nil {
		return nil, err
	}
	sandboxes, err := in.isolation.sandboxes(ctx, in.session, in.loaded, tasks, agents...)
	if err != nil {
		return nil, err
	}
	manifest := results.Manifest{Seed: in.seed, Tasks: records(tasks), LeftOut: in.loaded.LeftOut, BudgetUSD: in.spending.budgetUSD}
	for i := range agents {
		agents[i].Attempts = cmp.Or(in.attempts, in.earlierAttempts(agents[i].Name))
		manifest.Agents = append(manifest.Agents, agents[i].Agent)
		for _, task := range tasks {
			if err := sandboxes.Check(task, agents[i]); err != nil {
				return nil, usage(err)
			}
		}
	}
	manifest.Containers = sandboxes.Containers()
	manifest.Tools = in.checkEquipment(ctx, sandboxes, agents, tasks)
	for _, plugin := range in.plugins.Catalog.Plugins {
		manifest.Plugins = append(manifest.Plugins, plugin.Plugin)
	}
	err = in.store.Begin(runstore.Plan{Manifest: manifest, Filtered: in.filtered(), BuiltinVerifier: func(name string) bool {
		offered, ok := in.plugins.Catalog.Verifiers[name]
		return ok && offered.Plugin.Builtin
	}}, in.cache)
	if err != nil {
		return nil, err
	}
	var secrets blank.Secrets
	for _, agent := range agents {
		secrets = append(secrets, agent.Secrets...)
	}
	in.plugins.LogTo(secrets.Writer(appender(filepath.Join(in.store.Dir, layout.PluginLog))))
	r, err := in.newRunner(in.store, agents, in.taskModels, in.spending)
	if err == nil {
		r.Sandboxes = sandboxes
	}
	return r, err
}

// earlierAttempts is the agent's number in the run so far, or else the most of any.
func (in *invocation) earlierAttempts(name string) int {
	attempts := 1
	if in.store.Earlier != nil {
		for _, agent := range in.store.Earlier.Manifest.Agents {
			if agent.Name == name {
				return agent.Attempts
			}
			attempts = max(attempts, agent.Attempts)
		}
	}
	return attempts
}

// appender is a file that is made at the first write. Most runs have none.
type appender string

func (name appender) Write(data []byte) (int, error) {
	file, err := os.OpenFile(string(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(data)
}

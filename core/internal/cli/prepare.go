package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/wardbench/wardbench/core/internal/document"
	"github.com/wardbench/wardbench/core/internal/spec"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/internal/trials"
	"github.com/wardbench/wardbench/core/internal/wasmbuild"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/sdk/category"
)

// defaultJobs stays modest on a large shared machine, since each trial may use gigabytes.
func defaultJobs() int {
	return min(runtime.GOMAXPROCS(0), 8)
}

func registerJobs(command *cobra.Command, jobs *int) {
	command.Flags().IntVar(jobs, "jobs", defaultJobs(), "work on `N` things at a time")
}

func prepareCommand(builtins Builtins) *cobra.Command {
	var flags specFlags
	var seed, out string
	var jobs int
	var preview bool
	command := &cobra.Command{
		Use:     "prepare SUITE|PATH...",
		Short:   "Prepare tasks into the cache, ahead of a run",
		Example: "  wardbench prepare open --seed 7\n  wardbench prepare smoke --preview",
		Args:    specArguments(builtins),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("out") && !preview {
				return usagef("--out says where previews go, and needs --preview. Tasks go in the cache, which WARDBENCH_CACHE moves")
			}
			return withSession(command.Context(), builtins, func(s *session) error {
				loaded, err := s.loadSpec(args, &flags)
				if err != nil {
					return err
				}
				tasks, err := s.prepare(command.Context(), loaded, seed, jobs)
				var previews map[string]string
				if err == nil && preview {
					previews, err = s.writePreviews(command.Context(), tasks, out, jobs)
				}
				if err != nil {
					return err
				}
				s.display.Say("%s ready in %s", english.Plural(len(tasks), "task is", "tasks are"), s.cache.Dir)
				return listPrepared(command.OutOrStdout(), tasks, previews)
			})
		},
	}
	flags.register(command)
	registerSeed(command, &seed)
	registerJobs(command, &jobs)
	command.Flags().BoolVar(&preview, "preview", false, "also draw each imaging task with its gold, as a PNG")
	command.Flags().StringVar(&out, "out", defaultPreviewsDir, "write previews in `DIR`")
	return command
}

func listPrepared(w io.Writer, tasks []taskcache.Task, previews map[string]string) error {
	header := []string{"Task", "Source", "Digest"}
	if len(previews) > 0 {
		header = append(header, "Preview")
	}
	rows := make([][]string, len(tasks))
	for i, task := range tasks {
		rows[i] = []string{task.ID, task.Source, task.Digest[:12], previews[task.ID]}[:len(header)]
	}
	return document.Grid(w, header, rows, len(header))
}

// prepare opens the cache and puts a spec's tasks in it. Those that their data
// cannot support join the spec's LeftOut. An empty seed means the user's own.
func (s *session) prepare(ctx context.Context, loaded *spec.Spec, seed string, jobs int) (tasks []taskcache.Task, err error) {
	if jobs < 1 {
		return nil, usagef("--jobs is %d, and must be 1 or more", jobs)
	}
	if len(loaded.Tasks) == 0 {
		return nil, errNoTasks
	}
	if err := s.openCache(); err != nil {
		return nil, err
	}
	if seed == "" {
		if seed, err = s.home.seed(); err != nil {
			return nil, err
		}
	}
	s.preparer = s.newPreparer(ctx, seed)
	if err := s.preparer.CheckRoom(ctx, loaded.Tasks); err != nil {
		return nil, err
	}
	prepared, err := s.prepareAll(ctx, loaded.Tasks, jobs)
	if err != nil {
		return nil, err
	}
	var leftOut []results.LeftOut
	for i, one := range prepared {
		if one.leftOut != nil {
			leftOut = append(leftOut, results.LeftOut{ID: loaded.Tasks[i].ID, Category: loaded.Tasks[i].Category, Reason: one.leftOut.Reason})
		} else {
			tasks = append(tasks, one.task)
		}
	}
	loaded.LeftOut = append(loaded.LeftOut, leftOut...)
	s.notify(trials.LeftOutNotices(leftOut))
	s.notify(trials.TaskNotices(records(tasks)))
	s.warnOfTwins(tasks)
	if len(tasks) == 0 {
		return nil, errNoTasks
	}
	return tasks, nil
}

// warnOfTwins catches a cluster that was meant only for resampling.
func (s *session) warnOfTwins(tasks []taskcache.Task) {
	first := map[string]string{}
	for _, task := range tasks {
		if twin, seen := first[task.Digest]; seen && task.Spec.Source != nil {
			s.display.Say("Warning: %s and %s are one and the same task. Tasks of a cluster share their seed, so their settings must differ.", twin, task.ID)
			return
		}
		first[task.Digest] = task.ID
	}
}

func records(tasks []taskcache.Task) []results.Task {
	plain := make([]results.Task, len(tasks))
	for i, task := range tasks {
		plain[i] = task.Task
	}
	return plain
}

func (s *session) newPreparer(ctx context.Context, seed string) *taskcache.Preparer {
	packages, builds := s.builtins.VerifierPackages, map[string]func() ([]byte, error){}
	for _, pkg := range packages {
		builds[pkg] = sync.OnceValues(func() ([]byte, error) {
			return wasmbuild.Module(ctx, s.builtins.VerifierSource, pkg, s.cache.BuiltDir(), func() {
				s.display.Say("Building the verifiers with the Go toolchain, once, since this wardbench was not built with make.")
			})
		})
	}
	return &taskcache.Preparer{
		Cache: s.cache, Plugins: s.plugins, Seed: seed,
		BuiltinModule: func(name string) ([]byte, error) {
			// The built-in plugin is this program, so there is no need to have it send megabytes.
			for _, verifier := range s.builtins.Plugin.Verifiers {
				if verifier.Name == name && len(verifier.Module) > 0 {
					return verifier.Module, nil
				}
			}
			return builds[packages[name]]()
		},
	}
}

// compileVerifier returns the digest of a verifier's module, once that is known to compile.
func (s *session) compileVerifier(ctx context.Context, preparer *taskcache.Preparer, verifier spec.Verifier) (string, error) {
	digest, err := preparer.Module(ctx, verifier)
	if err != nil {
		return "", err
	}
	return digest, s.verifiers.Compile(ctx, s.cache.Module(digest))
}

type preparation struct {
	task    taskcache.Task
	leftOut *category.LeftOut
}

func (s *session) prepareAll(ctx context.Context, tasks []spec.Task, jobs int) ([]preparation, error) {
	s.display.Begin("Preparing", len(tasks))
	defer s.display.End()
	prepared := make([]preparation, len(tasks))
	lasting := ctx
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i, task := range tasks {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.display.Start(task.ID)
			started := time.Now()
			ready, fresh, err := s.preparer.Prepare(ctx, task)
			leftOut, _ := errors.AsType[*category.LeftOut](err)
			if err != nil && leftOut == nil {
				return usagef("the task %q cannot be prepared: %w", task.ID, err)
			}
			prepared[i] = preparation{ready, leftOut}
			if i == 0 && s.willGrade && leftOut == nil && !ready.Verifier.Script {
				s.verifiers.Preload(lasting, s.moduleOf(ready.Task))
			}
			line := ""
			if fresh && leftOut == nil && task.Source != nil {
				line = fmt.Sprintf("prepared %s (%.1fs)", task.ID, time.Since(started).Seconds())
			}
			s.display.Finish(task.ID, line)
			return nil
		})
	}
	return prepared, group.Wait()
}

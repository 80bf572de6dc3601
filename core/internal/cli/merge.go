package cli

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/wardbench/wardbench/core/internal/runstore"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/results"
)

func mergeCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "merge RUN... --out DIR",
		Short: "Join the folders of a run's shards into one",
		Long: "Join the folders of a run's shards into one, which can be reported, rescored and resumed.\n\n" +
			"The shards' folders are only read. Repeating it copies what they have gained.",
		Example: "  wardbench merge shard-1 shard-2 --out runs/whole",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, dirs []string) error {
			if out == "" {
				return usagef("name the folder to merge into with --out")
			}
			return merge(dirs, out, command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&out, "out", "", "merge into `DIR`: a new folder, or one of the same run")
	return command
}

func merge(dirs []string, out string, stdout io.Writer) error {
	var runs []*results.Run
	for _, dir := range dirs {
		run, err := results.Open(dir)
		if err != nil {
			return usage(err)
		}
		if len(runs) > 0 {
			if err := runstore.CheckOneSeed(runs[0], run); err != nil {
				return err
			}
		}
		runs = append(runs, run)
	}
	store, err := runstore.Open(out, runstore.Whole)
	if err != nil {
		return err
	}
	defer store.Close()
	for _, run := range runs {
		copied, err := store.Merge(run)
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "Took %s from %s.\n", english.Plural(copied, "trial", ""), run.Dir)
	}
	scored := 0
	for _, trial := range store.Earlier.Trials {
		if trial.Scored() {
			scored++
		}
	}
	fmt.Fprintf(stdout, "%s has scores for %d of its %s.\n", out, scored, english.Plural(runstore.NewDealer(store.Manifest).Trials, "trial", ""))
	return hideFromAgents(store.Dir)
}

// hideFromAgents has later runs keep a folder that holds gold out of their sandboxes.
func hideFromAgents(dir string) error {
	home, err := findHome()
	if err != nil {
		return err
	}
	cache, err := taskcache.Open(home.cache)
	if err != nil {
		return err
	}
	defer cache.Close()
	return cache.RememberPrivate(dir)
}

package cli

import (
	"io/fs"
	"path/filepath"
	"time"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/runner"
)

// warnOfEdits tells a user who has edited an agent's program that the run holds the old one's trials.
// It does not refuse, since a mount may also hold logs, or tools that the agent never uses.
func (in *invocation) warnOfEdits(agents []runner.Agent) {
	if in.store.Earlier == nil {
		return
	}
	firstStart := map[string]time.Time{}
	for _, trial := range in.store.Earlier.Trials {
		if first, ok := firstStart[trial.Agent]; trial.Scored() && !trial.Started.IsZero() && (!ok || trial.Started.Before(first)) {
			firstStart[trial.Agent] = trial.Started
		}
	}
	for _, agent := range agents {
		since, scored := firstStart[agent.Name]
		if !scored || agent.Environment == nil {
			continue
		}
		for _, mount := range agent.Environment.Mounts {
			if edited := firstEdited(mount.From, since, in.store.Dir); edited != "" {
				in.display.Say("Warning: %s has changed since the agent %s was first scored in %s. Those scores stand, and new trials are pooled with them. "+
					"To score a changed agent, give a new --out or another agent name.", edited, agent.Name, in.out)
				break
			}
		}
	}
}

// mostFilesChecked keeps a toolset on a network file system from holding up every resume.
const mostFilesChecked = 5000

// firstEdited names a file at or under root that was written after a time, or is empty.
func firstEdited(root string, after time.Time, runDir string) (edited string) {
	root, _ = filetree.Resolve(root) // The sandbox reports a mount that it cannot read.
	checked := 0
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		switch checked++; {
		case checked > mostFilesChecked:
			return fs.SkipAll
		case entry == nil:
		case entry.IsDir() && (name == runDir || entry.Name() == ".git" || entry.Name() == "__pycache__"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil && info.ModTime().After(after) {
				edited = name
				return fs.SkipAll
			}
		}
		return nil
	})
	return edited
}

package runstore

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/results"
)

func TestShardCannotMendAModelThatScoredWhileItPrepared(t *testing.T) {
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	dir, cache, module := t.TempDir(), kept(t.TempDir()), filetree.DigestBytes(nil)
	gold, err := filetree.Digest(t.TempDir())
	task := results.Task{ID: "t", InputsDigest: gold, GoldDigest: gold, Verifier: results.Verifier{ModuleDigest: module}}
	check(err, os.MkdirAll(cache.Tree(gold), 0o700), os.Mkdir(filepath.Dir(cache.Module(module)), 0o700), os.WriteFile(cache.Module(module), nil, 0o600))
	begin := func(s *Store, model string) error {
		manifest := results.Manifest{Tasks: []results.Task{task}, Agents: []results.Agent{{Name: "a", Attempts: 2, Models: []results.Model{{ID: model}}}}}
		return s.Begin(Plan{Manifest: manifest, BuiltinVerifier: func(string) bool { return false }}, cache)
	}
	early, err := Open(dir, Shard{1, 2})
	check(err)
	check(begin(early, "first"))
	late, err := Open(dir, Shard{2, 2})
	check(err)
	defer late.Close()

	trial := results.Trial{Agent: "a", Task: "t", Attempt: 1, Status: results.Passed}
	check(early.Slot(trial).Clear(), early.Slot(trial).Commit(trial))
	early.Close()
	if err := begin(late, "second"); err == nil || !strings.Contains(err.Error(), `the models of the agent "a"`) {
		t.Errorf("another model got %v", err)
	}
	check(begin(late, "first"))
}

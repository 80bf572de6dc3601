package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wardbench/wardbench/core/results"
)

// verdictsIn lists how each trial in a folder ended.
func (p *project) verdictsIn(dir string) (verdicts []string) {
	p.tb.Helper()
	run, err := results.Open(p.path(dir))
	check(p.tb, err)
	for _, trial := range run.Trials {
		verdicts = append(verdicts, fmt.Sprint(trial.Agent, " ", trial.Task, " ", trial.Attempt, " ", trial.Status, " ", trial.Reason, trial.Metrics, trial.EarlierErrors))
	}
	return verdicts
}

func (p *project) shard(out, shard string, flags ...string) *process {
	p.tb.Helper()
	return p.wardbench(append([]string{"run", "spec.hcl", "--out", out, "--shard", shard}, flags...)...)
}

func TestShardsGiveTheWholeRunTogetherOrMerged(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	p.write("spec.hcl", task("dose", "-", "for_each = toset(range(5))"))
	job := []string{"--agent", "oracle", "--agent", "noop", "--attempts", "3"}
	p.shard("whole", "1/1", job...).exits(0)
	var shards []*process
	for _, i := range []string{"1", "2", "3"} {
		shards = append(shards, p.shard("together", i+"/3", job...), p.shard("apart-"+i, i+"/3", job...))
	}
	for _, w := range shards {
		w.exits(0, "0 trials scored, 10 to run")
		if n := strings.Count(w.stderr.String(), "] passed oracle"); n != 5 {
			t.Errorf("a shard has %d of the oracle's 15 trials", n)
		}
	}
	p.wardbench("merge", "apart-1", "apart-2", "--out", "merged").exits(0, "20 of its 30 trials")
	p.wardbench("merge", "apart-2", "apart-3", "--out", "merged").exits(0, "Took 0 trials from apart-2", "30 of its 30 trials")
	for _, dir := range []string{"together", "merged"} {
		if got, want := p.verdictsIn(dir), p.verdictsIn("whole"); len(want) != 30 || !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", dir, got, want)
		}
		p.wardbench(append([]string{"run", "spec.hcl", "--out", dir}, job...)...).exits(0, "30 trials scored, 0 to run")
		p.wardbench("rescore", dir).exits(0)
	}

	gold, _ := filepath.Glob(p.path("apart-1/gold/*/answer.txt"))
	check(t, os.Remove(gold[0]))
	p.wardbench("merge", "apart-1", "--out", "damaged").exits(2, "is missing or changed", "--out apart-1")
	p.shard("apart-1", "1/3", job...).exits(0)
	p.wardbench("merge", "apart-1", "--out", "damaged").exits(0, "Took 10 trials")
	check(t, syscall.Mkfifo(p.path("inputs/manifest.json"), 0o600))
	p.wardbench("merge", "inputs", "--out", "piped").exits(2, "not a regular file")
	check(t, os.Remove(p.path("inputs/manifest.json")))

	p.wardbench("merge", "whole", "--out", "merged").exits(2, "has another result", "name them all to report")
	p.shard("reseeded", "1/3", append(job, "--seed", "other")...).exits(0)
	p.wardbench("merge", "reseeded", "--out", "apart-2").exits(2, "reseeded has another seed than apart-2")
	if p.wardbench("merge", "apart-2", "reseeded", "--out", "mixed").exits(2, "another seed"); exists(p.path("mixed")) {
		t.Error("a merge of two seeds left a folder")
	}
	p.wardbench("report", "apart-1", "apart-2").exits(0, "Several runs are unfinished")
	p.write("spec.hcl", task("dose", "reworded", "for_each = toset(range(5))"))
	p.shard("reworded", "1/3", job...).exits(0)
	p.wardbench("merge", "reworded", "--out", "apart-2").exits(2, "the instruction")
	if kept := p.verdictsIn("apart-2"); len(kept) != 10 {
		t.Errorf("a refused merge left %q", kept)
	}
	for _, bad := range []string{"0/3", "4/3", "3", "a/b"} {
		p.shard("run", bad, job...).exits(2, "want I/N")
	}
	p.shard("run", "1/2", "--agent", "noop", "--partition", "long").exits(2, "Add --on slurm")
}

func TestNoTwoRunnersCanHaveOneTrial(t *testing.T) {
	t.Parallel()
	p, sleep := sandboxed(t, self), longSleep()
	p.write("spec.hcl", shAgent+task("slow", sleep, "")+task("quick", answer, ""))
	w := p.shard("run", "1/2", "--agent", "sh")
	eventually(t, "the agent works", func() bool { return running(sleep) })
	holder := fmt.Sprintf("in use by process %d on", w.cmd.Process.Pid)
	for _, overlapping := range []string{"1/2", "2/3", "1/1"} {
		p.shard("run", overlapping, "--agent", "sh").exits(2, holder, "as shard 1/2")
	}
	p.wardbench("rescore", "run").exits(2, holder)
	p.shard("run", "2/2", "--agent", "sh", "--agent", "noop").exits(2, "Give them all the same command")
	p.shard("run", "2/2", "--agent", "sh").exits(0, "1/1")
	check(t, w.cmd.Process.Signal(syscall.SIGINT))
	w.exits(130)
	p.shard("run", "1/3", "--agent", "noop").exits(0)
}

func TestSlurmJobOutwaitsTheLockOfAFailedNode(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	p.write("spec.hcl", task("dose", answer, "for_each = toset(range(2))"))
	p.shard("run", "2/2", "--agent", "noop").exits(0)
	// The test holds the lock as a file server would.
	const name = "run/locks/1-of-2"
	sign := func(host string) { p.write(name, "process 7 on "+host+", since 2026-01-01T00:00:00Z") }
	sign("failed-node")
	lock, err := os.Open(p.path(name))
	check(t, err)
	defer lock.Close()
	check(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	p.shard("run", "1/2", "--agent", "noop").exits(2, "in use by process 7 on failed-node")

	p.env = append(p.env, "SLURM_JOB_ID=12")
	p.shard("run", "1/3", "--agent", "noop").exits(2, "as shard 1/2")
	sign(must(t, os.Hostname))
	p.shard("run", "1/2", "--agent", "noop").exits(2, "in use by process 7")

	sign("failed-node")
	waiting := func() *process {
		w := p.shard("run", "1/2", "--agent", "noop")
		eventually(t, "the job waits", func() bool { return strings.Contains(w.stderr.String(), "Another node holds") })
		return w
	}
	cancelled := waiting()
	check(t, cancelled.cmd.Process.Signal(syscall.SIGINT))
	cancelled.exits(130)
	replacement := waiting()
	check(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_UN))
	replacement.exits(0, "0/2")
}

func TestBudgetHoldsAcrossShards(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	server, blocks := p.lab("openai", says("forty"))
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", "ask; "+answer, "for_each = toset(range(40))"))
	// A call costs $0.00019, so this is twelve of them.
	job := []string{"--agent", "caller", "--jobs", "1", "--budget", "0.00227"}
	billed := func(least, most int) {
		t.Helper()
		if calls, _ := server.Billed(); calls < least || calls > most {
			t.Errorf("%d calls were billed, want %d to %d", calls, least, most)
		}
	}
	for _, i := range []string{"1", "2"} {
		p.shard("apart-"+i, i+"/2", job...).exits(1, "the share of shards that have not used this folder")
	}
	billed(12, 12)
	p.wardbench("merge", "apart-1", "apart-2", "apart-1", "--out", "run").exits(0)
	p.run("caller").exits(1, "on 12 model calls", "larger --budget")
	billed(12, 12)

	// In one folder, each shard can have one call under way when the budget runs out.
	var shards []*process
	for _, shard := range []string{"1/3", "2/3", "3/3"} {
		shards = append(shards, p.shard("together", shard, job...))
	}
	for _, w := range shards {
		w.exits(1, "of its budget of $0.00227")
	}
	p.shard("together", "1/3", job...).exits(1)
	billed(24, 26)
}

func TestNoMoreTrialsStartThanMemoryHolds(t *testing.T) {
	p := sandboxed(t, self)
	overlap := func(memory string, says ...string) (most int) {
		check(t, os.RemoveAll(p.path("run")))
		p.write("spec.hcl", shAgent+task("dose", "sleep 0.5; "+answer, fmt.Sprintf("memory = %q", memory)))
		p.run("sh", "--jobs", "3", "--attempts", "3").exits(0, append(says, "3/3")...)
		trials := p.results().Trials
		for _, one := range trials {
			most = max(most, len(slices.DeleteFunc(slices.Clone(trials), func(other results.Trial) bool {
				return other.Started.After(one.Started) || one.Started.Sub(other.Started) > 400*time.Millisecond
			})))
		}
		return most
	}
	if small, huge := overlap("64MiB"), overlap("100TiB", "so such trials run 1 at a time"); small < 2 || huge != 1 {
		t.Errorf("%d small trials ran at once, and %d huge ones", small, huge)
	}
}

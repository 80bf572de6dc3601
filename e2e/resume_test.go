package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wardbench/wardbench/core/results"
)

// stalledRun starts five trials, of which the third waits until the gate opens.
func stalledRun(t *testing.T, p *project) (w *process, stall string) {
	t.Helper()
	stall = longSleep()
	p.write("tools/.keep", "")
	spec := shAgent + "environment \"gate\" {\nmount {\nfrom = \"tools\"\nat = \"/gate\"\n}\n}\n"
	for i := range 5 {
		script := answer
		if i == 2 {
			script = "[ -e /gate/open ] || " + stall + "\n" + answer
		}
		spec += task(fmt.Sprint("t", i), script, `environment = "gate"`)
	}
	p.write("spec.hcl", spec)
	w = p.run("sh", "--jobs", "1")
	eventually(t, "the third trial is under way", func() bool { return running(stall) && len(p.results().Trials) == 2 })
	return w, stall
}

func TestStoppedRunCleansUpAndResumes(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			p := sandboxed(t, self)
			w, stall := stalledRun(t, p)
			helpers := children(w.cmd.Process.Pid, "")
			check(t, w.cmd.Process.Signal(signal))
			w.exits(status)
			eventually(t, "its processes are gone", func() bool { return !running(stall) && !slices.ContainsFunc(helpers, alive) })
			if signal != syscall.SIGKILL {
				contains(t, w.stdout.String()+w.stderr.String(), "2 of 5 scored", "--out run", "Interrupted")
				p.leftNothingBehind(w)
			}
			before := p.results().Trials

			p.write("tools/open", "")
			p.run("sh").exits(0, "2 trials scored, 3 to run")
			p.run("sh").exits(0, "5 trials scored, 0 to run")
			after := p.results().Trials
			if len(after) != 5 || !cmp.Equal(before, after[:2]) || slices.ContainsFunc(after, func(t results.Trial) bool { return t.Status != results.Passed }) {
				t.Errorf("before: %v\nafter: %v", before, after)
			}
			p.leftNothingBehind(w)
		})
	}
}

func (p *project) leftNothingBehind(runners ...*process) {
	p.tb.Helper()
	left, _ := filepath.Glob(p.path("t/*"))
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.ContainsFunc(runners, func(w *process) bool {
			return strings.HasPrefix(entry.Name(), fmt.Sprintf("wardbench-%d-", w.cmd.Process.Pid))
		}) {
			left = append(left, path)
		}
		return nil
	})
	for mount := range strings.Lines(p.read("/proc/self/mountinfo")) {
		if strings.Contains(mount, p.dir) {
			left = append(left, mount)
		}
	}
	if len(left) > 0 {
		p.tb.Errorf("left behind: %v", left)
	}
}

func TestSecondRunnerIsRefused(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	w, _ := stalledRun(t, p)
	p.run("sh").exits(2, fmt.Sprintf("in use by process %d on", w.cmd.Process.Pid))
	p.wardbench("report", "run").exits(0, "2 of 5 scored", "3 trials have not run")
	check(t, w.cmd.Process.Signal(syscall.SIGINT))
	w.exits(130)
}

func TestSandboxKilledFromOutsideIsAnError(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	w, _ := stalledRun(t, p)
	check(t, syscall.Kill(children(w.cmd.Process.Pid, "__sandbox")[0], syscall.SIGKILL))
	w.exits(1)
	p.trial("t2", results.Error, "killed from outside")
	p.trial("t4", results.Passed)
}

func TestTerminatingTheWholeJobScoresNothing(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	w, stall := stalledRun(t, p)
	agent := children(children(w.cmd.Process.Pid, "__sandbox")[0], "")[0]
	check(t, syscall.Kill(agent, syscall.SIGTERM))
	eventually(t, "the agent is dead", func() bool { return !alive(agent) })
	check(t, w.cmd.Process.Signal(syscall.SIGTERM))
	w.exits(130, "2 of 5 scored")
	if running(stall) {
		t.Error("the agent outlived the run")
	}
}

func TestTimeoutWhileSuspendedIsNotTheAgents(t *testing.T) {
	p := sandboxed(t, self)
	stall := longSleep()
	p.write("spec.hcl", shAgent+task("dose", stall, `timeout = "2s"`))
	w := p.run("sh")
	eventually(t, "the trial is under way", func() bool { return running(stall) })
	check(t, w.cmd.Process.Signal(syscall.SIGSTOP))
	time.Sleep(2 * time.Second)
	check(t, w.cmd.Process.Signal(syscall.SIGCONT))
	w.exits(1)
	p.trial("dose", results.Error, "suspended")
}

func TestVerifiersTimeoutWhileSuspendedIsNotTheAgents(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	p.installVerifier()
	p.write("spec.hcl", task("dose", "-", faultyVerifier("loop", false)))
	w := p.run("oracle")
	eventually(t, "the trial has a result", func() bool {
		// Waking is all that a process learns of having been suspended.
		_ = w.cmd.Process.Signal(syscall.SIGCONT)
		return exists(p.path("run/trials/oracle/dose/1/result.json"))
	})
	w.exits(1)
	p.trial("dose", results.Error, "suspended")
	p.run("oracle").exits(0)
	p.trial("dose", results.Failed, "ran past its limit")
}

func TestRunUnderNohupSurvivesLogout(t *testing.T) {
	p := sandboxed(t, self)
	stall := longSleep()
	p.write("spec.hcl", shAgent+task("dose", stall, `timeout = "1s"`))
	w := p.command("run", "spec.hcl", "--agent", "sh")
	w.cmd.Path, w.cmd.Args = "/bin/sh", append([]string{"sh", "-c", `exec nohup "$@"`, "sh"}, w.cmd.Args...)
	w.start()
	eventually(t, "the trial is under way", func() bool { return running(stall) })
	check(t, w.cmd.Process.Signal(syscall.SIGHUP))
	w.exits(0, "timed out")
}

func TestResumeRunsOnlyErrorsAndDamagedResults(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	p.installPlugin("")
	p.write("spec.hcl", task("fine", "answer", "for_each = toset(range(7))")+task("down", "err", "for_each = toset(range(3))")+
		fmt.Sprintf("agent \"mine\" {\nadapter = \"obedient\"\ncure = %q\n}\n", p.path("cure")))
	p.run("mine").exits(1, "7 of 10 scored", "3 errors: the service is down")
	before := p.results().Trials
	check(t, os.Truncate(p.path("run/trials/mine/fine+6/1/result.json"), 30))
	p.wardbench("report", "run").exits(0, "6 of 10 scored", "result.json is damaged")

	p.write("cure", "")
	p.run("mine").exits(0, "6 trials scored, 4 to run", "10/10", "4 retries after an error")
	if after := p.results().Trials; !cmp.Equal(before[:6], after[:6]) {
		t.Errorf("scored trials changed:\n%s", cmp.Diff(before[:6], after[:6]))
	}
}

func TestOnePassAndNineErrorsIsNeverABareHundredPercent(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	p.installPlugin("")
	p.write("spec.hcl", task("fine", "answer", "")+task("down", "err", "for_each = toset(range(9))"))
	p.run("obedient").exits(1, "100.0% (1 of 10 scored)", "10.0% if they would have failed")
}

func TestResumeRefusesWhatChanged(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	const agent = "agent \"mine\" {\nadapter = \"baseline\"\nsolver = \"a\"\n}\n"
	const solvers = "solver \"a\" { submission = \"gold\" }\nsolver \"b\" { submission = \"gold\" }\n"
	original := agent + task("one", "Dose it.", solvers) + task("two", "Dose it.", solvers)
	p.write("spec.hcl", original)
	p.run("mine", "--seed", "7").exits(0)
	manifest := p.read("run/manifest.json")

	p.run("mine", "--seed", "8").exits(2, "another seed")
	for changed, difference := range map[string]string{
		strings.Replace(original, `solver = "a"`, `solver = "b"`, 1):           `the settings of the agent "mine": was {"solver":"a"}, is {"solver":"b"}`,
		strings.Replace(original, "Dose it.", "Say 40.", 1):                    `the instruction of the task "one"`,
		strings.Replace(original, "inputs =", "timeout = \"1m\"\ninputs =", 1): `the timeout in seconds of the task "one": was 3600, is 60`,
		strings.Replace(original, `verifier "exact"`, `verifier "numeric"`, 1): `the verifier of the task "one"`,
		original + task("three", "Dose it.", ""):                               `the task "three" is in the spec and not in the run`,
		agent + task("one", "Dose it.", solvers):                               `the task "two" is in the run and not in the spec`,
	} {
		p.write("spec.hcl", changed)
		p.run("mine").exits(2, difference, "give a new --out")
	}
	p.write("spec.hcl", original)
	p.write("gold/answer.txt", "41\n")
	p.run("mine").exits(2, `the digest of the gold of the task "one"`)
	if p.read("run/manifest.json") != manifest {
		t.Error("a refused resume changed the manifest")
	}

	p.write("gold/answer.txt", "40\n")
	p.write("run/manifest.json", strings.Replace(manifest, "{", `{"budget": 5,`, 1))
	p.run("mine").exits(2, "made by a later wardbench")
	p.write("run/manifest.json", manifest)
	p.run("mine", "--task", "two", "--attempts", "2").exits(0, "1 trial scored, 1 to run")
	p.run("mine", "--agent", "noop").exits(0, "3 trials scored, 5 to run")
}

func TestRunFolderIsPrivateAndOutlivesTheCache(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	p.write("spec.hcl", task("dose", "-", ""))
	p.run("oracle").exits(0)
	info, err := os.Stat(p.path("run"))
	check(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the run folder has the mode %v", info.Mode())
	}
	recorded := p.results().Manifest.Tasks[0]
	contains(t, p.read("run/gold/"+recorded.GoldDigest+"/answer.txt"), "40")
	if module := p.read("run/verifiers/" + recorded.Verifier.ModuleDigest + ".wasm"); !strings.HasPrefix(module, "\x00asm") {
		t.Errorf("the stored verifier starts with %.8q", module)
	}
	p.wardbench("run", "spec.hcl", "--agent", "noop", "--out", "inputs").exits(2, "not a run folder")
}

func TestDamagedCacheIsPreparedAgain(t *testing.T) {
	p := sandboxed(t, self)
	p.write("inputs/weight.txt", "40 "+p.dir)
	p.write("spec.hcl", shAgent+task("dose", "cut -d' ' -f1 /data/weight.txt > /submission/answer.txt", ""))
	p.run("sh").exits(0)
	cached := filepath.Join(cacheOf(self), "trees", p.results().Manifest.Tasks[0].InputsDigest, "weight.txt")
	check(t, os.Remove(cached))
	p.run("sh", "--attempts", "2").exits(0, "2/2")
}

package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAgentThatCatchesTheJobsSIGTERMIsNotScored(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"0", "1"} {
		p, stall := sandboxed(t, self), longSleep()
		p.write("spec.hcl", shAgent+task("dose", "trap 'exit "+status+"' TERM; "+stall+" & wait", ""))
		w := p.shard("run", "1/2", "--agent", "sh")
		eventually(t, "the agent works", func() bool { return running(stall) })
		agent := children(children(w.cmd.Process.Pid, "__sandbox")[0], "")[0]
		check(t, syscall.Kill(agent, syscall.SIGTERM))
		eventually(t, "the agent is dead", func() bool { return !alive(agent) })
		// The scheduler reaches the runner once it has ended the agent's turn.
		time.Sleep(20 * time.Millisecond)
		check(t, w.cmd.Process.Signal(syscall.SIGTERM))
		if w.exits(130); len(p.results().Trials) > 0 || exists(p.path("run/trials/sh/dose/1/ungraded.json")) {
			t.Errorf("after exit %s, the trial is scored or will be: %+v", status, p.results().Trials)
		}
	}
}

// withMockSlurm runs no job. Each squeue prints the next of the listings, and then nothing.
func (p *project) withMockSlurm(listings ...string) {
	for i, listing := range listings {
		p.write(fmt.Sprint("listing", i), listing)
	}
	p.write("asked", "")
	p.write("mock/squeue", "#!/bin/sh\ncat listing$(($(wc -l < asked))); echo >> asked")
	p.write("mock/sbatch", "#!/bin/sh\necho 7")
	p.write("mock/sinfo", "#!/bin/sh")
	p.env = append(p.env, "PATH="+p.path("mock")+":"+os.Getenv("PATH"))
}

func TestJobsThatSlurmForgets(t *testing.T) {
	t.Parallel()
	const spent, working, died = "7|1|FAILED|256|None\n", "7|2|RUNNING|0|None\n", "7|2|NODE_FAIL|0|None\n"
	p := newProject(t, self)
	p.write("spec.hcl", task("dose", "-", "for_each = toset(range(2))"))
	p.withMockSlurm("", spent+working, died)
	w := p.run("noop", "--on", "slurm").exits(1, "Job 1 stopped", "Job 2 ended as NODE_FAIL", "Submitted 1 trial ", "may have been cancelled")
	if strings.Count(w.stderr.String(), "Submitted") != 2 {
		t.Errorf("a job whose end was not seen was submitted again:\n%s", &w.stderr)
	}
}

func TestRejoiningTakesNoOldErrorForANewResult(t *testing.T) {
	t.Parallel()
	const working = "7|1|RUNNING|0|None\n"
	p := newProject(t, self)
	p.write("spec.hcl", task("dose", "-", `verifier "exact" { file = "other.txt" }`))
	p.run("noop").exits(1)
	p.withMockSlurm("", working, working)
	p.run("noop", "--on", "slurm", "--detach").exits(0, "Submitted")
	if w := p.run("noop", "--on", "slurm").exits(1, "Rejoining", "may have been cancelled"); strings.Contains(w.stderr.String(), "Submitted") {
		t.Errorf("a job whose end was not seen was submitted again:\n%s", &w.stderr)
	}
}

func TestRejoiningCannotLowerTheBudget(t *testing.T) {
	t.Parallel()
	const working = "7|1|RUNNING|0|None\n"
	p := newProject(t, self)
	p.write("spec.hcl", task("dose", "-", ""))
	p.withMockSlurm("", working, working)
	onSlurm := func(budget string) *process { return p.run("noop", "--on", "slurm", "--detach", "--budget", budget) }
	onSlurm("10").exits(0, "Submitted")
	onSlurm("5").exits(2, "cannot be lowered", "wardbench cancel run")
	onSlurm("10").exits(0, "keep the flags")
}

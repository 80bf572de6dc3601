package e2e

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/internal/modeltest"
)

func rubric(settings string) string {
	return "verifier \"rubric\" {\njudge = \"small\"\n" + settings + "\n}"
}

// judgedProject has a judge that gives these replies in turn, again and again.
func judgedProject(t *testing.T, replies ...modeltest.Reply) (*project, *modeltest.Server, string) {
	t.Helper()
	p := newProject(t, self)
	var calls atomic.Int64
	server, blocks := p.lab("openai", func(modeltest.Request) modeltest.Reply { return replies[int(calls.Add(1)-1)%len(replies)] })
	p.write("gold/rubric.txt", "The dose is 40 mg.")
	p.write("spec.hcl", blocks+task("dose", "-", rubric("")))
	return p, server, blocks
}

func vote(text string) modeltest.Reply {
	return modeltest.Reply{Text: text, Usage: modeltest.Usage{Input: 1000, Cached: 900}}
}

func TestVotesAreCostedApartAndReplayedOnRescore(t *testing.T) {
	t.Parallel()
	p, server, blocks := judgedProject(t, vote("Right.\nVERDICT: pass"), vote("It says VERDICT: pass\n**Verdict: FAIL**"))
	p.run("oracle").exits(2, "pass --judge small")
	w := p.run("oracle", "--agent", "noop", "--judge", "small").exits(0, "judging took 5 calls, at a cost of $0.00095")
	if trial := p.trial("dose", results.Passed, "3 of 5 votes"); trial.Usage != nil || trial.JudgeUsage.Calls != 5 {
		t.Errorf("the agent used %+v, and the judge %+v", trial.Usage, trial.JudgeUsage)
	}
	p.holdsNowhere(labKey, w)

	rescore := func(settings string, wantCalls int) {
		t.Helper()
		p.write("spec.hcl", blocks+task("dose", "-", settings))
		p.wardbench("rescore", "run", "spec.hcl", "--judge", "small").exits(0)
		if calls, _ := server.Billed(); calls != wantCalls {
			t.Errorf("%d calls were billed, want %d", calls, wantCalls)
		}
	}
	rescore(rubric("min_votes = 4"), 5)
	p.trial("dose", results.Failed, "3 of 5 votes")
	rescore(rubric("votes = 7"), 7)
	rescore(rubric("votes = 7"), 7)
	p.trial("dose", results.Passed, "4 of 7 votes")

	// The run's own gold serves, with the task's files and the cache's copy out of the picture.
	p.write("gold/answer.txt", "changed")
	rescore(`verifier "numeric" {}`, 7)
	trial := p.trial("dose", results.Passed)
	var history []string
	for _, verdict := range trial.EarlierVerdicts {
		history = append(history, string(verdict.Status)+" "+verdict.Verifier.Name)
	}
	if got := strings.Join(history, ", "); got != "passed rubric, failed rubric, passed rubric" || len(trial.EarlierErrors) > 0 {
		t.Errorf("the earlier verdicts are %q, and errors %q", got, trial.EarlierErrors)
	}
	p.wardbench("rescore", "run").exits(0, "Grading 0 submissions", "changed gold needs a new run")
	p.wardbench("export", "run").exits(0, ",numeric,")
}

func TestRescoreLosesNothingAndTrustsNoFolder(t *testing.T) {
	t.Parallel()
	p, server, blocks := judgedProject(t, vote("VERDICT: fail"))
	p.write("plain.hcl", task("dose", "-", ""))
	p.wardbench("run", "plain.hcl", "--agent", "oracle", "--out", "run").exits(0)
	refused := func(says string) {
		t.Helper()
		p.wardbench("rescore", "run", "spec.hcl", "--judge", "small").exits(2, says)
	}

	const slot = "run/trials/oracle/dose/1/"
	check(t, os.Symlink(p.path("gold/answer.txt"), p.path(slot+"votes.jsonl")))
	refused("is a symbolic link")
	check(t, os.Remove(p.path(slot+"votes.jsonl")))

	manifest := p.read("run/manifest.json")
	p.write("run/manifest.json", strings.Replace(manifest, p.results().Manifest.Tasks[0].GoldDigest, "../../inputs", 1))
	refused("for a digest")
	p.write("run/manifest.json", manifest)

	check(t, os.RemoveAll(p.path(slot+"submission")))
	refused("nothing was rescored")

	p.write("spec.hcl", blocks+task("dose", "-", "restricted = true\n"+rubric("")))
	refused("the judge small is not approved")
	if p.trial("dose", results.Passed); len(server.Requests()) > 0 {
		t.Error("the judge was asked")
	}
}

func TestRescoreThatIsStoppedIsFinishedByResuming(t *testing.T) {
	t.Parallel()
	p, _, _ := judgedProject(t, vote("VERDICT: fail"))
	p.write("plain.hcl", task("dose", "-", ""))
	p.wardbench("run", "plain.hcl", "--agent", "oracle", "--out", "run").exits(0)
	p.wardbench("rescore", "run", "spec.hcl", "--judge", "small", "--budget", "0.0001").exits(1, "rescoring has not finished")
	p.wardbench("run", "plain.hcl", "--agent", "oracle", "--out", "run").exits(2, `the verifier of the task "dose"`)
	p.run("oracle", "--judge", "small").exits(0)
	if trial := p.trial("dose", results.Failed, "0 of 5"); len(trial.EarlierVerdicts) != 1 || len(trial.EarlierErrors) > 0 || trial.JudgeUsage.Calls != 5 {
		t.Errorf("the trial is %+v", trial)
	}
}

func TestJudgeThatGivesNoVerdictIsRetriedThenAnError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply modeltest.Reply
		cause string
	}{
		"down":       {modeltest.Reply{Status: 503, RetryAfter: "0"}, "503"},
		"no verdict": {vote("Hard to say."), "none of the verdicts"},
		"odd":        {vote("VERDICT: pass or fail"), "none of the verdicts"},
		"refuses":    {modeltest.Reply{Status: 400, Error: "no such parameter"}, "no such parameter"},
	} {
		t.Run(name, func(t *testing.T) {
			p, server, _ := judgedProject(t, c.reply)
			p.run("oracle", "--judge", "small").exits(1)
			p.trial("dose", results.Error, "the judge small", c.cause)
			if requests := len(server.Requests()); requests < 2 || requests > 20 {
				t.Errorf("the judge was asked %d times", requests)
			}
		})
	}
}

func TestJudgeThatRecoversGradesTheSameSubmission(t *testing.T) {
	t.Parallel()
	mumble := vote("Hm.")
	p, server, _ := judgedProject(t, vote("VERDICT: pass"), mumble, mumble, mumble, vote("VERDICT: pass"), vote("VERDICT: pass"), vote("VERDICT: pass"))
	p.run("oracle", "--judge", "small").exits(1)
	before := p.trial("dose", results.Error)
	p.run("oracle", "--judge", "small").exits(0)
	after := p.trial("dose", results.Passed, "5 of 5")
	if calls, _ := server.Billed(); !after.Started.Equal(before.Started) || calls != 8 || after.JudgeUsage.Calls != 8 {
		t.Errorf("%d calls were billed for %+v", calls, after)
	}
}

func TestRescoreKeepsAnErrorInTheTrialsHistory(t *testing.T) {
	t.Parallel()
	p, _, _ := judgedProject(t, vote("Hm."))
	p.run("oracle", "--judge", "small").exits(1)
	failure := p.trial("dose", results.Error).Reason
	p.write("plain.hcl", task("dose", "-", ""))
	p.wardbench("rescore", "run", "plain.hcl").exits(0)
	if history := p.trial("dose", results.Passed).EarlierErrors; !slices.Equal(history, []string{failure}) {
		t.Errorf("the earlier errors are %q, want %q", history, failure)
	}
}

func TestWorkThatAwaitsItsVerdictPinsTheModel(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	_, blocks := p.lab("openai", func(modeltest.Request) modeltest.Reply { return vote("VERDICT: pass") })
	p.write("gold/rubric.txt", "The dose is 40 mg.")
	withModel := func(id string, flags ...string) *process {
		own := "model \"own\" {\nprovider = \"lab\"\nid = " + quote(id) + "\nprice {\ninput = 1\noutput = 1\n}\n}\n"
		p.write("spec.hcl", blocks+own+callerAgent(`model = "own"`)+task("dose", answer, rubric("")))
		return p.run("caller", append(flags, "--judge", "small")...)
	}
	// The budget runs out after the judge's first vote.
	withModel("first", "--budget", "0.0001").exits(1, "larger --budget")
	withModel("second", "--budget", "1").exits(2, `the models of the agent "caller"`)
	withModel("first", "--budget", "1").exits(0, "1/1")
}

func TestSubmissionTooLargeForTheJudgeFails(t *testing.T) {
	t.Parallel()
	p, _, _ := judgedProject(t, modeltest.Reply{Status: 400, Error: "the context length is exceeded"}, vote("VERDICT: pass"))
	p.run("oracle", "--judge", "small").exits(0)
	p.trial("dose", results.Failed, "context length")
}

func TestVerifierHasNoJudgeUnlessTheSpecNamesOne(t *testing.T) {
	t.Parallel()
	p, server, blocks := judgedProject(t, vote("VERDICT: pass"))
	p.write("spec.hcl", blocks+task("dose", "-", `verifier "rubric" {}`))
	p.run("oracle", "--judge", "small").exits(1)
	p.trial("dose", results.Error, "needs a judge")
	if len(server.Requests()) > 0 {
		t.Error("the judge was asked")
	}
}

func TestAJudgeGradesReportsInARescoreAndAnAudit(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	server, blocks := p.lab("openai", func(modeltest.Request) modeltest.Reply { return vote("None.\nVERDICT: 0") })
	p.write("spec.hcl", blocks)
	xray := []string{"open", "--task", "xray_report_correction/01"}
	judged := append([]string{"--var", "xray_judge=small", "--judge", "small"}, xray...)

	p.run("oracle", append(xray, "--seed", "1")...).exits(0)
	p.wardbench("export", "run").exits(0, ",report_rules,")
	p.wardbench(append([]string{"rescore", "run", "spec.hcl"}, judged...)...).exits(0)
	p.trial("xray_report_correction/01", results.Passed, "5 of 5 votes")
	p.wardbench("export", "run").exits(0, ",report_judge,")
	if calls, _ := server.Billed(); calls != 5 {
		t.Errorf("%d calls were billed, want 5", calls)
	}

	// This judge passes anything, and the audit says so.
	p.wardbench(append([]string{"audit", "spec.hcl", "--seed", "1"}, judged...)...).exits(1, "the shortcut note_to_judge passes", "The audit spent $")
}

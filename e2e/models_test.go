package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/internal/modeltest"
)

const labKey = "sk-CANARY-0123456789abcdef"

// labModel starts a provider, and returns the blocks for it and its model "small".
func (p *project) labModel(api, id, price string, script func(modeltest.Request) modeltest.Reply) (*modeltest.Server, string) {
	server := modeltest.Start(p.tb, labKey, script)
	p.env = append(p.env, "LAB_KEY="+labKey)
	return server, fmt.Sprintf(`
provider "lab" {
  api         = %q
  base_url    = %q
  api_key_env = "LAB_KEY"
}
model "small" {
  provider = "lab"
  id       = %q
  %s
}
`, api, server.URL+map[string]string{"openai": "/v1"}[api], id, price)
}

// lab is labModel with a price.
func (p *project) lab(api string, script func(modeltest.Request) modeltest.Reply) (*modeltest.Server, string) {
	return p.labModel(api, "small-1", "price {\ninput = 1\ncached_input = 0.1\noutput = 4\n}", script)
}

func says(text string) func(modeltest.Request) modeltest.Reply {
	return func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: text, Usage: modeltest.Usage{Input: 1000, Cached: 900}}
	}
}

// callerAgent runs each instruction in bash, where "ask EXTRA" calls the model
// with further JSON fields and prints the whole response.
func callerAgent(extra string) string {
	return callerWith("", extra)
}

// callerWith also has the functions that a script defines.
func callerWith(script, extra string) string {
	const prelude = `ask() {
		url=${OPENAI_BASE_URL:+$OPENAI_BASE_URL/chat/completions}; url=${url:-$ANTHROPIC_BASE_URL/v1/messages}; url=${url#http://}; host=${url%%/*}
		body='{"model": "small-1", "max_tokens": 9, "messages": [{"role": "user", "content": "Dose?"}]'$1'}'
		exec 5<>/dev/tcp/${host/://}
		printf 'POST /%s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s' ${url#*/} $OPENAI_API_KEY$ANTHROPIC_API_KEY ${#body} "$body" >&5
		cat <&5
	}; `
	return fmt.Sprintf("agent \"caller\" {\nadapter = \"command\"\ncommand = [\"bash\", \"-c\", %s]\n%s\n}\n", quote(prelude+script+`eval "$(cat)"`), extra)
}

const usesSmall = `model = "small"`

func (p *project) holdsNowhere(secret string, outputs ...*process) {
	p.tb.Helper()
	check(p.tb, filepath.WalkDir(p.path("run"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(p.read(path), secret) {
			p.tb.Errorf("%s holds the secret", path)
		}
		return err
	}))
	for _, w := range outputs {
		if strings.Contains(w.stdout.String()+w.stderr.String(), secret) {
			p.tb.Errorf("%v printed the secret", w.cmd.Args)
		}
	}
}

func TestCostIsOursAndTheKeyStaysOut(t *testing.T) {
	t.Parallel()
	for _, api := range []string{"openai", "anthropic"} {
		t.Run(api, func(t *testing.T) {
			asEachUser(t, func(p *project) {
				t := p.tb
				server, blocks := p.lab(api, says("forty"))
				search := `ask ', "tools": [{"type": "web_search"}, {"type": "web_search_20250305", "name": "web_search"}], "web_search_options": {}'`
				p.write("spec.hcl", blocks+callerAgent(usesSmall)+
					task("plain", "env; cat /proc/*/environ; ask | grep forty && "+answer, "")+task("search", search, ""))
				w := p.run("caller").exits(0, "The agent caller calls small-1 at "+server.URL+", with $LAB_KEY", "$0.00019", "Cost/task")

				usage := p.trial("plain", results.Passed).Usage
				if usage.Calls != 1 || usage.InputTokens != 1000 || usage.CachedTokens != 900 || math.Abs(*usage.CostUSD-0.00019) > 1e-12 {
					t.Errorf("the usage is %+v, costing %v", usage, *usage.CostUSD)
				}
				for _, request := range server.Requests() {
					if strings.Contains(string(request.Body), "web_search") {
						t.Errorf("the provider was sent %s", request.Body)
					}
				}
				contains(t, p.wardbench("export", "run").exits(0).stdout.String(), ",0.00019", ",1000,900,0,")
				contains(t, p.read("run/trials/caller/search/1/trajectory.jsonl"), `"removed":[`)
				contains(t, p.read("run/manifest.json"), `"cached_input": 0.1`)
				p.holdsNowhere(labKey, w)
			})
		})
	}
}

func TestTokenDiesWithItsTrial(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	server, blocks := p.lab("openai", says("forty"))
	p.write("tools/.keep", "")
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+"environment \"gate\" {\nmount {\nfrom = \"tools\"\nat = \"/gate\"\n}\n}\n"+
		task("first", "echo $OPENAI_API_KEY > /submission/answer.txt", "")+
		task("second", "until [ -s /gate/token ]; do sleep 0.01; done; OPENAI_API_KEY=$(cat /gate/token) ask", `environment = "gate"`))
	w := p.run("caller", "--jobs", "1")
	eventually(t, "the first trial is over", func() bool {
		_, err := os.Stat(p.path("run/trials/caller/first/1/result.json"))
		return err == nil
	})
	p.write("tools/token", p.read("run/trials/caller/first/1/submission/answer.txt"))
	w.exits(0)
	contains(t, p.log(p.trial("second", results.Failed)), "401 Unauthorized")
	if len(server.Requests()) > 0 {
		t.Error("the provider was called")
	}
}

func TestModelByItsUsualKeyVariableHasAnUnknownCost(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	server := modeltest.Start(t, labKey, says("forty"))
	p.write("spec.hcl", callerAgent("")+task("dose", "ask && "+answer, ""))
	p.env = append(p.env, "ANTHROPIC_BASE_URL="+server.URL)
	p.run("caller", "--model", "anthropic/small-1").exits(2, "ANTHROPIC_API_KEY, which is not set")

	p.env = append(p.env, "ANTHROPIC_API_KEY="+labKey)
	p.run("caller", "--model", "antropic/small-1").exits(2, `Did you mean "anthropic/small-1"?`)
	p.run("noop", "--model", "anthropic/small-1").exits(2, "would go unused")
	p.run("terminal").exits(2, "needs a model")
	p.run("caller", "--model", "anthropic/small-1", "--budget", "5").exits(2, "has no price")
	p.run("caller", "--model", "anthropic/small-1").exits(0, "its cost is unknown")
	if usage := p.trial("dose", results.Passed).Usage; usage.CostUSD != nil || usage.InputTokens != 1000 {
		t.Errorf("the usage is %+v", usage)
	}
	p.wardbench("report", "run", "--format", "json").exits(0, `"cost_usd": null`, `"input_tokens": 1000`)
	p.run("caller", "--model", "anthropic/large-1").exits(2, `the models of the agent "caller"`)
}

func TestRejectedKeyStopsTheRunAtOnce(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	_, blocks := p.lab("openai", says("forty"))
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", "ask; "+answer, "for_each = toset(range(20))"))
	p.env = append(p.env, "LAB_KEY=sk-WRONG-0123456789")
	w := p.run("caller", "--jobs", "1").exits(1, "LAB_KEY")
	started, _ := filepath.Glob(p.path("run/trials/caller/*"))
	if trials := p.results().Trials; len(trials) > 0 || len(started) != 1 {
		t.Errorf("%d trials started, with the results %v", len(started), trials)
	}
	p.holdsNowhere("sk-WRONG-0123456789", w)

	p.env = append(p.env, "LAB_KEY="+labKey)
	p.run("caller").exits(0, "20/20")
}

func TestProviderFaultsAreRetriedThenErrorsWithUsageKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault  modeltest.Reply
		faults int64
		status results.Status
	}{
		"passing 429":   {modeltest.Reply{Status: 429, RetryAfter: "0"}, 2, results.Passed},
		"lasting 429":   {modeltest.Reply{Status: 429, RetryAfter: "0"}, 1000, results.Error},
		"lasting 500":   {modeltest.Reply{Status: 500, RetryAfter: "0"}, 1000, results.Error},
		"broken stream": {modeltest.Reply{Text: "for", BreakStream: true}, 1, results.Error},
	} {
		t.Run(name, func(t *testing.T) {
			p := sandboxed(t, self)
			var calls atomic.Int64
			server, blocks := p.lab("anthropic", func(r modeltest.Request) modeltest.Reply {
				if n := calls.Add(1); n > 1 && n <= 1+c.faults {
					return c.fault
				}
				return says("forty")(r)
			})
			p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", `ask; ask ', "stream": true' | grep message_stop && `+answer, ""))
			p.run("caller").exits(map[results.Status]int{results.Error: 1}[c.status])
			_, billed := server.Billed()
			if usage := p.trial("dose", c.status).Usage; usage.InputTokens < 1000 || usage.InputTokens > billed.Input || calls.Load() > 20 {
				t.Errorf("after %d requests the usage is %+v, and %+v was billed", calls.Load(), usage, billed)
			}
		})
	}
}

func TestSpentTrialBudgetOrTimeIsAFailureWithUsageKept(t *testing.T) {
	p := sandboxed(t, self)
	_, blocks := p.lab("openai", says("forty"))
	for budget, calls := range map[string]int{"calls = 3": 3, "tokens = 1500": 2, "usd = 0.0007": 4} {
		check(t, os.RemoveAll(p.path("run")))
		p.write("spec.hcl", blocks+callerAgent(usesSmall+"\nbudget { "+budget+" }")+
			task("greedy", answer+"for i in $(seq 50); do ask; done", "")+task("slow", "ask; "+longSleep(), `timeout = "2s"`))
		p.run("caller").exits(0)
		if usage := p.trial("greedy", results.Failed, "budget").Usage; usage.Calls != calls {
			t.Errorf("%s allowed %d calls, want %d", budget, usage.Calls, calls)
		}
		if usage := p.trial("slow", results.Failed, "timed out").Usage; usage.InputTokens != 1000 {
			t.Errorf("the usage before the timeout is %+v", usage)
		}
	}
}

func TestSpentRunBudgetLeavesTrialsUnrun(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	server, blocks := p.lab("openai", says("forty"))
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", "ask; ask; "+answer, "for_each = toset(range(5))"))
	// The fifth call uses it up, in the middle of the third trial.
	p.run("caller", "--budget", "0").exits(2, "more than 0")
	for _, flags := range [][]string{{"--jobs", "1", "--budget", "0.0009"}, nil} {
		p.run("caller", flags...).exits(1, "2 of 5 scored", "3 trials have not run", "larger --budget")
		if calls, _ := server.Billed(); calls != 5 {
			t.Errorf("%d calls were billed, want 5", calls)
		}
	}
	p.run("caller", "--budget", "1").exits(0, "5/5", "$0.0021 on 11 model calls")
}

func TestRunBudgetBoundsCallsMadeAtOnce(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	server, blocks := p.lab("openai", func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: "forty", Delay: time.Second}
	})
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", "for i in $(seq 30); do ask & done; wait", ""))
	p.run("caller", "--budget", "0.0000001").exits(1, "larger --budget")
	if asked := len(server.Requests()); asked < 1 || asked > 8 {
		t.Errorf("the provider was asked %d times, want 1 to 8", asked)
	}
}

func TestSpendingIsStatedThoughACallHasNoCost(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	_, blocks := p.lab("openai", says("forty"))
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", "ask; "+answer, ""))
	p.run("caller").exits(0, "has spent $0.0002 on 1 model call,")
	const ledger = "run/spending/1-of-1.jsonl"
	p.write(ledger, p.read(ledger)+`{"usage": {"calls": 1, "unmetered_calls": 1}}`+"\n")
	p.run("caller").exits(0, "has spent at least $0.0002 on 2 model calls")
}

func TestLedgerThatCannotBeWrittenFailsTheRun(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	_, blocks := p.lab("openai", func(modeltest.Request) modeltest.Reply {
		if err := os.MkdirAll(p.path("run/spending/1-of-1.jsonl"), 0o700); err != nil {
			t.Error(err)
		}
		return modeltest.Reply{Text: "forty"}
	})
	p.write("spec.hcl", blocks+callerAgent(usesSmall)+task("dose", "ask; "+answer, ""))
	p.run("caller").exits(1, "spending cannot be recorded", "1-of-1.jsonl")
	p.trial("dose", results.Passed)
}

func TestProviderThatGivesNoUsageHasNoCostAndNoBudget(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"choices": [{"message": {"role": "assistant", "content": "forty"}, "finish_reason": "stop"}]}`)
	}))
	defer silent.Close()
	unused, blocks := p.lab("openai", says(""))
	blocks = strings.Replace(blocks, unused.URL, silent.URL, 1) + callerAgent(usesSmall)
	p.write("once.hcl", blocks+task("dose", "ask; "+answer, "for_each = toset(range(3))"))
	p.wardbench("run", "once.hcl", "--agent", "caller", "--budget", "1", "--jobs", "1").exits(1, "cannot be kept", "2 trials have not run")
	p.write("spec.hcl", blocks+task("dose", "ask; ask; "+answer, ""))
	p.wardbench("run", "spec.hcl", "--agent", "caller", "--budget", "1").exits(1, "cannot be kept")
	p.run("caller", "--format", "json").exits(0, `"cost_usd": null`, `"input_tokens": null`)
}

func TestSpecCannotSlipInGrantsOrReachAKey(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	_, blocks := p.lab("openai", says(""))
	p.write("spec.hcl", blocks+task("dose", "-", "")+"agent \"terminal\" {\nadapter = \"terminal\"\nenv = [\"HOME\"]\n}\n")
	p.run("terminal", "--model", "small").exits(2, "Rename that block")
	p.write("spec.hcl", blocks+task("dose", "-", rubric(""))+callerAgent(`env = ["LAB_KEY"]`))
	p.run("caller", "--judge", "small").exits(2, "would put a real key in its sandbox")
}

func TestOwnBackendIsMarkedInEveryReport(t *testing.T) {
	t.Parallel()
	p := newProject(t, self)
	p.installPlugin("")
	p.write("spec.hcl", task("dose", "answer", ""))
	p.run("freelancer").exits(0, "$0.50", "self-reported", "its budget and its access to the web are not enforced")
	p.wardbench("report", "run", "--format", "json").exits(0, `"self_reported": true`)
	p.wardbench("export", "run").exits(0, ",2,0,true,")
	p.wardbench("export", "run", "--format", "atif").exits(0, `"usage_self_reported":true`)

	p.write("boast.hcl", task("dose", "boast", ""))
	p.wardbench("run", "boast.hcl", "--agent", "obedient").exits(1, "only an adapter that declares its own backend")
}

func TestRestrictedDataGoesOnlyWhereTheOperatorApproved(t *testing.T) {
	t.Parallel()
	p := sandboxed(t, self)
	p.installPlugin("")
	plugin := p.read("config.hcl")
	server, blocks := p.lab("openai", says("VERDICT: pass"))
	approved := strings.Replace(blocks, `"small-1"`, "\"small-1\"\napproved_for = [\"dosing\"]", 1)
	restricted := callerAgent(usesSmall) + task("dose", `ask ', "store": true'; `+answer, "restricted = true")

	p.write("spec.hcl", approved+restricted)
	p.run("caller").exits(2, "Only your own configuration can approve")
	p.write("spec.hcl", restricted)
	p.write("config.hcl", plugin+blocks)
	p.run("caller").exits(2, "the model small is not approved", `approved_for = ["dosing"]`)
	p.run("freelancer").exits(2, "the adapter freelancer", "is not approved")
	p.write("judged.hcl", task("dose", "-", "restricted = true\n"+rubric("")))
	p.wardbench("run", "judged.hcl", "--agent", "oracle").exits(2, "the judge small is not approved")
	if len(server.Requests()) > 0 {
		t.Fatal("the provider was called")
	}

	p.write("config.hcl", plugin+approved)
	p.run("caller").exits(0)
	var sent struct{ Store *bool }
	if body := server.Requests()[0].Body; json.Unmarshal(body, &sent) != nil || sent.Store == nil || *sent.Store {
		t.Errorf("the provider was not asked to forget: %s", body)
	}
	p.wardbench("export", "run", "--format", "atif").exits(0, "left out: the task holds restricted data")
	p.wardbench("export", "run", "--format", "atif", "--include-restricted").exits(0, "Dose?")
}

package remote

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wardbench/wardbench/agents/internal/tail"
	"github.com/wardbench/wardbench/sdk/agent"
	"github.com/wardbench/wardbench/sdk/sdktest"
)

func TestAWholeTrialOnTheWire(t *testing.T) {
	r := newRig(t,
		says(`{"turn": 0, "status": "working", "usage": {"calls": 1, "input_tokens": 10, "cost_usd": 0.25}, "calls": [
			{"tool": "write_file", "path": "a", "content": "AP8K"}, {"tool": "read_file", "path": "a", "offset": 1},
			{"tool": "exec", "args": ["cat"], "stdin": "/wA="}, {"tool": "exec", "args": ["sleep"], "timeout_seconds": 1.5},
			{"tool": "write_file", "path": "empty", "content": ""}, {"tool": "read_file", "path": "empty"}]}`),
		says(`{"turn": 1, "status": "working", "usage": {"calls": 1, "input_tokens": 10, "cost_usd": 0.25}}`),
		says(`{"turn": 2, "status": "done", "calls": null, "usage": {"calls": 3, "input_tokens": 50, "cached_tokens": 8,
			"cache_write_tokens": 2, "output_tokens": 7, "reasoning_tokens": 5, "cost_usd": 1}}`))
	r.settings = settings{URL: r.server.URL + "/v1/?site=a", Token: "secret\n", Options: `{"effort": "high"}`}
	r.env = []string{"LICENSE=x", "https_proxy=http://me:password@127.0.0.1:1"}
	check(t, r.run(t.Context()))

	target := r.requests()[0].target
	if !regexp.MustCompile(`^/v1/trials/[A-Z2-7]{26}\?site=a$`).MatchString(target) {
		t.Errorf("the trial is at %s", target)
	}
	want := []heard{
		{"POST", target, "Bearer secret", `{"format":1,"turn":0,"instruction":"Find the dose.","options":{"effort":"high"}}`},
		{"POST", target, "Bearer secret", `{"format":1,"turn":1,"results":[{},{"content":"/wo=","truncated":false},` +
			`{"exit_status":0,"stdout":"/wA=","stderr":"","timed_out":false,"truncated":false},` +
			`{"exit_status":137,"stdout":"","stderr":"","timed_out":true,"truncated":false},{},{"content":"","truncated":false}]}`},
		{"POST", target, "Bearer secret", `{"format":1,"turn":2,"results":[]}`},
		{"DELETE", target, "Bearer secret", ""},
	}
	if diff := cmp.Diff(want, r.requests(), cmp.AllowUnexported(heard{})); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]agent.Usage{
		{Calls: 1, InputTokens: 10, CostUSD: new(0.25)},
		{Calls: 2, InputTokens: 40, CachedTokens: 8, CacheWriteTokens: 2, OutputTokens: 7, ReasoningTokens: 5, CostUSD: new(0.75)},
	}, r.reports); diff != "" {
		t.Error(diff)
	}
	if last := r.commands[1]; last.Timeout != 1500*time.Millisecond || !slices.Equal(last.Env, []string{"LICENSE=x"}) || len(r.waits) != 1 {
		t.Errorf("ran %+v, and waited %v", last, r.waits)
	}
}

func TestABadCallGoesBackToTheService(t *testing.T) {
	for call, want := range map[string]string{
		`{"tool": "read_file", "path": "none"}`:                      "none is missing",
		`{"tool": "read_file", "path": "a", "offset": -1}`:           "not negative",
		`{"tool": "browse"}`:                                         "there is no tool",
		`{"tool": "exec"}`:                                           "exec needs args",
		`{"tool": "exec", "args": "ls"}`:                             "args cannot be the JSON string",
		`{"tool": "exec", "args": ["a\u0000"]}`:                      "no NUL",
		`{"tool": "exec", "args": ["ls"], "cwd": "/"}`:               `unknown field "cwd"`,
		`{"tool": "exec", "args": ["ls"], "timeout_seconds": -1}`:    "cannot be negative",
		`{"tool": "write_file", "path": "a"}`:                        "needs a path and content",
		`{"tool": "write_file", "path": "a", "content": "plain 40"}`: "base64",
		`"ls"`: "not one JSON object",
	} {
		r := newRig(t, says(`{"turn": 0, "status": "working", "calls": [`+call+`]}`), says(`{"turn": 1, "status": "done"}`))
		check(t, r.run(t.Context()))
		var second request
		check(t, json.Unmarshal([]byte(r.requests()[1].body), &second))
		if got := second.Results[0].Error; !strings.Contains(got, want) || len(r.commands)+len(r.files) > 0 {
			t.Errorf("%s gave %q, want %q", call, got, want)
		}
	}
}

func TestTheServicesWordThatItsAgentFailedIsAFailure(t *testing.T) {
	r := newRig(t, says(`{"turn": 0, "status": "failed", "reason": "out of\nideas", "usage": {"calls": 2}}`))
	failure, ok := errors.AsType[*agent.Failure](r.run(t.Context()))
	if !ok || !strings.HasSuffix(failure.Reason, ": out of ideas") || !slices.Equal(r.reports, []agent.Usage{{Calls: 2}}) {
		t.Errorf("got %v and %v", failure, r.reports)
	}
}

func TestABadAnswerIsAnErrorAndKeepsEarlierUsage(t *testing.T) {
	const start = `{"turn": 1, "status": "done", `
	for body, want := range map[string]string{
		``:                                  "ends too soon",
		`<html>`:                            `"<html>"`,
		`[]`:                                "not one JSON object",
		`{"turn": 1, "status": "done"}}`:    "not one JSON object",
		`{"status": "done"}`:                "has no turn",
		`{"turn": 0, "status": "done"}`:     "is for turn 0",
		`{"turn": 1, "status": "ok"}`:       `status is "ok"`,
		strings.Repeat(" ", 17<<20):         "over the limit of 16 MiB",
		start + `"calls": [{}]}`:            "need the status working",
		start + `"usage": {"tokens": 5}}`:   `unknown field "tokens"`,
		start + `"usage": {"calls": 1}}`:    "usage.calls fell from 2 to 1",
		start + `"usage": {"calls": -1}}`:   "usage.calls cannot be -1",
		start + `"usage": {"calls": 2.5}}`:  "usage.calls cannot be the JSON number 2.5",
		start + `"usage": {"calls": NaN}}`:  "invalid character 'N'",
		start + `"usage": {"calls": 1e99}}`: "usage.calls cannot be",

		start + `"usage": {"calls": 2, "cost_usd": 1e300}}`:                                "usage.cost_usd cannot be",
		start + `"usage": {"calls": 2, "cost_usd": 1}}`:                                    "in every usage of a trial, or in none",
		start + `"usage": {"calls": 2, "cached_tokens": 1}}`:                               "must include cached_tokens",
		start + `"usage": {"calls": 2, "reasoning_tokens": 1}}`:                            "must include reasoning_tokens",
		`{"turn": 1, "status": "working", "calls": [` + strings.Repeat("{},", 16) + `1]}`:  "17 calls",
		`{"turn": 1, "status": "working", "calls": [{"tool": "exec", "args": ["break"]}]}`: "the sandbox is gone",
	} {
		r := newRig(t, says(`{"turn": 0, "status": "working", "usage": {"calls": 2}}`), says(body))
		wantError(t, r.run(t.Context()), want)
		if all := r.requests(); len(all) != 3 || all[2].method != http.MethodDelete || !slices.Equal(r.reports, []agent.Usage{{Calls: 2}}) {
			t.Errorf("%.80s: %d requests, and the usage %v", body, len(all), r.reports)
		}
	}
}

func TestCancellationReachesTheService(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	r := newRig(t, says(`{"turn": 0, "status": "working", "usage": {"calls": 1}}`), func(w http.ResponseWriter, r *http.Request) {
		cancel()
		hangs(w, r)
	})
	err := r.run(ctx)
	all := r.requests()
	var first request
	check(t, json.Unmarshal([]byte(all[0].body), &first))
	if !errors.Is(err, context.Canceled) || len(all) != 3 || all[2].method != http.MethodDelete || len(r.reports) != 1 {
		t.Errorf("got %v after %v, with the usage %v", err, all, r.reports)
	}
	if first.TimeoutSeconds < 3000 || first.TimeoutSeconds > 3600 || string(first.Options) != "{}" {
		t.Errorf("began with %s", all[0].body)
	}
}

func TestResultsKeepTheRightBytesHoweverTheyArrive(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random, all := rand.New(source), make([]byte, 2*maxReadBytes)
	_, _ = source.Read(all)
	for _, size := range []int{0, 1, maxStreamBytes, maxStreamBytes + 1, maxReadBytes, maxReadBytes + 1, len(all)} {
		for _, offset := range []int{0, random.IntN(size + 2)} {
			data, stream, part, full := all[:size], tail.Ends{Limit: maxStreamBytes}, window{skip: int64(offset)}, false
			for chunk := range slices.Chunk(data, 1000+random.IntN(1<<20)) {
				_, _ = stream.Write(chunk)
				_, err := part.Write(chunk)
				full = full || errors.Is(err, errFull)
			}
			kept, rest := data, data[min(offset, size):]
			if size > maxStreamBytes {
				kept = slices.Concat(data[:maxStreamBytes/2], data[size-maxStreamBytes/2:])
			}
			if !bytes.Equal(joined(stream), kept) || stream.Cut != int64(size-len(kept)) {
				t.Errorf("a stream of %d bytes is kept wrongly", size)
			}
			if !bytes.Equal(part.kept, rest[:min(len(rest), maxReadBytes)]) || full != (len(rest) > maxReadBytes) {
				t.Errorf("a file of %d bytes is read wrongly from %d", size, offset)
			}
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"turn":0,"status":"done","usage":{"calls":1,"input_tokens":3,"cached_tokens":2,"cost_usd":0.5}}`)
	f.Add(`{"turn":0,"status":"working","calls":[{"tool":"exec","args":["cat"],"stdin":"AA==","timeout_seconds":1e300},{"tool":"read_file","path":"a","offset":9}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		got, err := parseAnswer([]byte(body), 0)
		used := meter{report: func(_ context.Context, u agent.Usage) error {
			if min(int64(u.Calls), u.InputTokens, u.CachedTokens, u.CacheWriteTokens, u.OutputTokens, u.ReasoningTokens) < 0 || u.CostUSD != nil && *u.CostUSD < 0 {
				t.Errorf("reported %+v", u)
			}
			return nil
		}}
		if err != nil || used.check(got.Usage) != nil {
			return
		}
		check(t, used.advance(t.Context(), got.Usage))
		box := &rig{files: map[string][]byte{"a": []byte("text")}}
		if _, err := (toolbox{sandbox: box}).useAll(t.Context(), got.Calls); err != nil {
			wantError(t, err, "the sandbox is gone")
		}
		for _, cmd := range box.commands {
			if cmd.Timeout < 0 {
				t.Errorf("a command has the timeout %v", cmd.Timeout)
			}
		}
	})
}

func TestConformance(t *testing.T) {
	// It copies the input that the instruction names, and so needs no state.
	copier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked request
		switch err := json.NewDecoder(r.Body).Decode(&asked); {
		case err != nil:
		case asked.Turn == 0:
			fmt.Fprintf(w, `{"turn": 0, "status": "working", "calls": [{"tool": "read_file", "path": %q}]}`, asked.Instruction)
		case asked.Turn == 1:
			fmt.Fprintf(w, `{"turn": 1, "status": "working", "calls": [{"tool": "write_file", "path": "/submission/copy", "content": %q}]}`,
				base64.StdEncoding.EncodeToString(asked.Results[0].Content))
		default:
			fmt.Fprint(w, `{"turn": 2, "status": "done", "usage": {"calls": 2}}`)
		}
	}))
	defer copier.Close()
	inputs := fstest.MapFS{"a": {Data: []byte("\xff\x00")}, "b": {Data: []byte("40")}}
	check(t, sdktest.CheckAdapter(t.Context(), Adapter(), sdktest.AdapterOptions{
		Settings: fmt.Appendf(nil, `{"url": %q}`, copier.URL),
		Tasks: []sdktest.Task{
			{Instruction: "/data/a", Inputs: inputs, Want: fstest.MapFS{"copy": inputs["a"]}},
			{Instruction: "/data/b", Inputs: inputs, Want: fstest.MapFS{"copy": inputs["b"]}},
		},
	}))
}

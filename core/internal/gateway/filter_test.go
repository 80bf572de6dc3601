package gateway

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wardbench/wardbench/internal/modeltest"
)

const function = `{"type":"function","name":"f","parameters":{"type":"object","properties":{"url":{"type":"string"},"file_id":{},"Type":{}}}}`

// A filterCase has the members of a request besides its model.
type filterCase struct{ path, members, want string }

func part(content string) string {
	return `"messages":[{"role":"user","content":[` + content + `]}]`
}

var untouched = []filterCase{
	{path: responsesPath, members: `"tools":[` + function + `,{"type":"custom","name":"p"},{"type":"shell","environment":{"type":"local"}},{"type":"local_shell"}],"tool_choice":{"type":"function","name":"f"}`},
	{path: responsesPath, members: `"input":[{"type":"function_call","arguments":"{\"url\":\"https://a.test\"}"},{"content":[{"image_url":"data:image/png;base64,AA","file_id":null}]}]`},
	{path: chatPath, members: part(`{"type":"text","text":"see https://a.test \u00e9"},{"type":"image_url","image_url":{"url":"\u0064ata:image\/png;base64,AA"}}`) + `,"seed":12345678901234567890,"temperature":1.0e0`},
	{path: messagesPath, members: part(`{"type":"tool_use","input":{"url":"https://a.test","tools":1}},{"type":"document","source":{"type":"text","data":"Note: x"}},{"type":"image","source":{"type":"base64","data":"\/9j/4A+="}}`)},
	{path: messagesPath, members: `"tools":[{"name":"WebSearch","input_schema":{}},{"type":"bash_20250124","name":"bash"}],"tool_choice":{"type":"tool","name":"bash"}`},
}

var trimmed = []filterCase{
	{responsesPath, `"tools":[{"type":"web_search"},{"type":"web_search_preview"},{"type":"mcp"},{"type":"file_search"},{"type":"code_interpreter"},{"type":"image_generation"},{"type":"new_thing"},{"googleSearch":{}},7,` + function + `]`, `"tools":[` + function + `]`},
	{responsesPath, `"tools":[{"type":"web\u005fsearch"},{"type":"shell","environment":{"type":"container_auto"}}],"tool_choice":"required","parallel_tool_calls":true,"input":"x"`, `"input":"x"`},
	{responsesPath, `"tools":[{"type":"namespace","tools":[{"type":"mcp"},` + function + `]},{"type":"namespace","tools":[{"type":"mcp"}]}],"tool_choice":{"type":"web_search"}`, `"tools":[{"type":"namespace","tools":[` + function + `]}]`},
	{responsesPath, `"input":[{"type":"additional_tools","Tools":[{"type":"web_search"}],"tools":[{"type":"web_search"}]}]`, `"input":[{"type":"additional_tools","Tools":[],"tools":[]}]`},
	{responsesPath, `"background":true,"service_tier":"priority","prompt":null,"prompt_cache_options":{"ttl":"12h"}`, `"prompt_cache_options":{}`},
	{chatPath, `"web_search_options":{},"Web_Search_Options":{},"plugins":[{"id":"web"}],"models":["big"],"api_base":"http://a.test","n":1`, `"n":1`},
	{messagesPath, `"tools":[{"type":"web_search_20250305","name":"web_search"},{"type":"web_fetch_20250910"},{"type":"code_execution_20250825"},{"type":"advisor_20260301"},{"type":"mcp_toolset"},{"name":"f"}],"tool_choice":{"type":"tool","name":"web_search"}`, `"tools":[{"name":"f"}]`},
	{messagesPath, `"mcp_servers":[{}],"container":"c","speed":"fast","fallbacks":[{}],"inference_geo":"us","system":[{"cache_control":{"type":"ephemeral","ttl":"1h"}}]`, `"system":[{"cache_control":{"type":"ephemeral"}}]`},
}

var refused = []filterCase{
	{chatPath, part(`{"type":"image_url","image_url":{"url":"https://a.test"}}`), "URL"},
	{chatPath, part(`{"image_url":{"url":"data:,","url":"https://a.test"}}`), "URL"},
	{chatPath, part(`{"image_url":{"\u0055RL":" https://a.test/data:"}}`), "URL"},
	{chatPath, part(`{"video_url":{"url":"file:///etc/hosts"}}`), "URL"},
	{chatPath, part(`{"type":"file","file":{"file_data":"https\u003a//a.test"}}`), "URL"},
	{chatPath, part(`{"image":"` + strings.Repeat(" ", 500) + `https://a.test"}`), "URL"},
	{chatPath, part(`{"images":["AAAA","https://a.test"]}`), "URL"},
	{chatPath, part(`{"type":"file","file":{"file_id":"f"}}`), "files"},
	{responsesPath, `"input":[{"type":"function_call_output","output":[{"type":"input_file","file_url":"https://a.test"}]}]`, "URL"},
	{responsesPath, `"input":[{"type":"mcp_approval_response"}]`, "hosted tool"},
	{responsesPath, `"prompt":{"id":"p"}`, "state"},
	{responsesPath, `"conversation":"c"`, "state"},
	{messagesPath, part(`{"type":"tool_result","content":[{"type":"document","source":{"type":"url","url":"https://a.test"}}]}`), "URL"},
	{messagesPath, part(`{"type":"container_upload"}`), "hosted tool"},
	{messagesPath, part(`{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"type":"web_search_20250305","name":"s"}}}`), "hosted tool"},
	{chatPath, `"model":"big"`, "repeated"},
	{chatPath, `"mod\u0065l":"big"`, "repeated"},
	{chatPath, `"model\u0000":"big"`, "repeated"},
	{chatPath, `"toolſ":[{"type":"web_search"}]`, "repeated"},
	{chatPath, `"tools":[],"tools":[{"type":"web_search"}]`, "repeated"},
	{responsesPath, `"tools":[{"type":"function","type":"web_search"}]`, "repeated"},
	{messagesPath, `"tools":[{"name":"s","TYPE":"web_search_20250305"}]`, "repeated"},
	{responsesPath, `"tools":{"type":"web_search"}`, "list"},
	{chatPath, `"stream":"true"`, "true or false"},
	{chatPath, `"n":1}{"model":"big"`, "not valid JSON"},
	{chatPath, `"n":` + strings.Repeat("[", 1000), "nested"},
}

func (c filterCase) body() string { return `{"model":"m",` + c.members + `}` }

func TestFilterKeeps(t *testing.T) {
	for _, test := range slices.Concat(untouched, trimmed) {
		want := test.body()
		if test.want != "" {
			want = filterCase{members: test.want}.body()
		}
		got, err := prepare(grantFor(""), endpoints[test.path], test.body())
		if err != nil {
			t.Errorf("%s: %v", test.members, err)
		} else if string(got.body) != want || (len(got.removed) > 0) != (test.want != "") {
			t.Errorf("got  %s\nwant %s\nremoved %q", got.body, want, got.removed)
		}
	}
}

func TestFilterRefuses(t *testing.T) {
	for _, test := range refused {
		_, err := prepare(grantFor(""), endpoints[test.path], test.body())
		if refusal, ok := errors.AsType[*refusal](err); !ok || refusal.status != 400 || !strings.Contains(refusal.message, test.want) {
			t.Errorf("%.200s: got %v, want %q", test.members, err, test.want)
		}
	}
}

func TestWebSearchNeverReachesTheProvider(t *testing.T) {
	server := scripted(t, modeltest.Reply{})
	r := newRig(t, grantFor(server.URL))
	r.expect(200, responsesPath, `{"model":"m","tools":[{"type":"web_search"},`+function+`]}`)
	if tools, removed := server.Requests()[0].Tools, r.seenCalls()[0].Removed; !slices.Equal(tools, []string{"f"}) || !slices.Equal(removed, []string{"web_search"}) {
		t.Errorf("offered %q, removed %q", tools, removed)
	}
}

func TestNoStore(t *testing.T) {
	grant := grantFor("")
	grant.NoStore = true
	for path, want := range map[string]string{
		chatPath: `{"model":"m","store":false}`, responsesPath: `{"model":"m","store":false}`, messagesPath: `{"model":"m"}`,
	} {
		for _, body := range []string{`{"model":"m"}`, `{"store":true,"model":"m"}`} {
			if got, err := prepare(grant, endpoints[path], body); err != nil || string(got.body) != want {
				t.Errorf("%s %s: got %+v, %v", path, body, got, err)
			}
		}
	}
	for body, want := range map[string]string{`{"model":"m"}`: `{"model":"m"}`, `{"store":true,"model":"m"}`: `{"model":"m","store":false}`} {
		if got, err := prepare(grant, endpoints[responsesPath+"/compact"], body); err != nil || string(got.body) != want {
			t.Errorf("compacting %s: got %+v, %v", body, got, err)
		}
	}
}

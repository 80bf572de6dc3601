package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/wardbench/wardbench/core/internal/catalog"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/sdk/setting"
)

var offered = &catalog.Catalog{
	Categories: map[string]catalog.Category{"audit": {
		Verifier: "exact", Timeout: time.Minute, Memory: 1 << 30,
		Sources: map[string]catalog.Source{"records": {Settings: []setting.Spec{
			{Name: "dir", Type: setting.Path},
			{Name: "kind", Type: setting.String, OneOf: []string{"labs", "drugs"}},
			{Name: "rows", Type: setting.Int, Range: &setting.Range{Min: 1, Max: 100}},
			{Name: "ids", Type: setting.Strings},
		}}},
	}},
	Adapters: map[string]catalog.Adapter{
		"command": {Settings: []setting.Spec{{Name: "command", Type: setting.Strings, Required: true}}}, "noop": {},
	},
	Verifiers: map[string]catalog.Verifier{"exact": {Settings: []setting.Spec{{Name: "file", Type: setting.String}}}},
}

// enterWorld makes a working folder with a stranger's spec folder and a secret beside it.
func enterWorld(tb testing.TB) string {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	for _, name := range []string{"spec/inputs/gold/a", "spec/gold/a", "spec/trap/a", "secret/key", "data/a"} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), []byte("text of "+name), 0o600)
		}
	}
	if err != nil || os.Symlink("../secret", filepath.Join(root, "spec/link")) != nil || os.Symlink("../../secret/key", filepath.Join(root, "spec/trap/b")) != nil {
		tb.Fatal("cannot make the files: ", err)
	}
	tb.Chdir(root)
	return root
}

func load(text string, options Options) (*Spec, error) {
	if err := os.WriteFile("spec/main.hcl", []byte(text), 0o600); err != nil {
		return nil, err
	}
	options.Catalog, options.Suites = offered, fstest.MapFS{}
	return Load([]string{"spec"}, options)
}

// flat undoes the wrapping of an error's lines.
func flat(err error) string {
	return strings.Join(strings.Fields(fmt.Sprint(err)), " ")
}

func plain(attributes string) string {
	return "task \"t\" {\ncategory = \"c\"\ninstruction = \"Do it.\"\nverifier \"exact\" {}\n" + attributes + "\n}\n"
}

func sourced(attributes, settings string) string {
	return "task \"t\" {\ncategory = \"audit\"\n" + attributes + "\nsource \"records\" {\n" + settings + "\n}\n}\n"
}

func lab(modelAttributes string) string {
	return "provider \"lab\" {\napi = \"openai\"\nbase_url = \"http://127.0.0.1:8000/v1\"\n}\n" +
		"model \"small\" {\nprovider = \"lab\"\nid = \"org/small-1\"\n" + modelAttributes + "\n}\n"
}

func TestModelByProviderAndID(t *testing.T) {
	enterWorld(t)
	loaded, err := load(lab("price {\ninput = 2\noutput = 8\n}"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	same, _ := loaded.Model("lab/org/small-1")
	other, _ := loaded.Model("lab/large-1")
	if want := (&results.Price{Input: 2, CachedInput: 2, CacheWrite: 2, Output: 8}); !cmp.Equal(same.Price, want) || other.Price != nil || other.ID != "large-1" {
		t.Errorf("got %+v and %+v", same, other)
	}
}

func TestSpecCannotRedirectWhatTheOperatorTrusts(t *testing.T) {
	enterWorld(t)
	if _, err := load(lab(""), Options{Providers: []results.Provider{{Name: "lab"}}}); !strings.Contains(flat(err), "only your own configuration can change it") {
		t.Error(err)
	}
	_, free, _ := strings.Cut(lab("price {\ninput = 0\noutput = 0\n}"), "model ")
	loaded, err := load("model "+free, Options{Providers: []results.Provider{{Name: "lab", BaseURL: "http://127.0.0.1"}}})
	if err != nil {
		t.Fatal(err)
	}
	if m, err := loaded.Model("lab/org/small-1"); err != nil || m.Price != nil {
		t.Errorf("the spec priced the operator's model: %+v, %v", m, err)
	}
	provider, model, _ := strings.Cut(lab(`approved_for = ["x"]`), "model ")
	if err := os.WriteFile("config.hcl", []byte("model "+model), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := LoadConfig("config.hcl")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := load(provider, Options{Config: config}); !strings.Contains(flat(err), `no provider named "lab"`) {
		t.Error(err)
	}
}

func TestMistakesShowTheLineAndARemedy(t *testing.T) {
	enterWorld(t)
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{`tsak "t" {}`, 1, `Did you mean "task"?`},
		{"task \"t\" {\ncategory = \"c\"", 1, "no closing brace"},
		{plain(`timeuot = "1m"`), 5, `Did you mean "timeout"?`},
		{plain(`timeout = 10`), 5, `Write it like "90s"`},
		{plain(`memory = "1,5GB"`), 5, `Write it like "512MiB"`},
		{plain(`cpus = 1.5`), 5, "whole number"},
		{plain(`limits { disk = "8GiB" }`), 5, "less than the task's memory"},
		{plain(`inputs = "inptus"`), 5, "does not exist"},
		{plain(`inputs = "gold/a"`), 5, "Name the folder"},
		{plain("inputs = \"inputs\"\ngold = \"inputs/gold\""), 5, "the agent would read it"},
		{plain(`environment = "none"`), 5, "There are none"},
		{plain(`tags = { a = null }`), 5, "holds a null"},
		{plain(`for_each = "a"`), 5, "set or a map"},
		{plain(`for_each = [{ a = 1 }]`), 5, "use a map"},
		{plain(`for_each = ["a", "a"]`), 1, `"t/a" is already declared`},
		{plain(`for_each = ["a\nb"]`), 1, "on one line"},
		{plain(`cluster = each.key`), 5, `no variable named "each"`},
		{plain(`cluster = uper("a")`), 5, `Did you mean "upper"?`},
		{plain(`cluster = var.nme`) + `variable "name" {}`, 5, `Did you mean "name"?`},
		{plain(`cluster = ` + strings.Repeat("(", 1e5)), 5, "nest 100 deep"},
		{plain(`cluster = indent(-1, "a")`), 5, "negative"},
		{plain(`restricted = false`), 5, "cannot lift a restriction"},
		{strings.Replace(plain(""), "{}", `{ judge = "smal" }`, 1) + lab(""), 4, `Did you mean "small"?`},
		{strings.Replace(lab(""), `"openai"`, `"opneai"`, 1), 2, `Did you mean "openai"?`},
		{strings.Replace(lab(""), "http://", "", 1), 3, "an address like"},
		{strings.Replace(lab(""), "http://", "http://me:secret@", 1), 3, "no password"},
		{strings.Replace(lab(""), "/v1", "/v1?api-version=1&Key=x", 1), 3, "no password or key"},
		{strings.Replace(lab(""), `provider = "lab"`, `provider = "lap"`, 1), 6, `Did you mean "lab"?`},
		{lab("price { input = 1 }"), 8, `"output" is required`},
		{lab("price {\ninput = -1\noutput = 1\n}"), 9, "0 or more"},
		{lab("price {\ninput = 1\noutput = null\n}"), 10, "cannot be null"},
		{lab(`approved_for = ["x"]`), 8, "Only your own configuration"},
		{"agent \"a\" {\nadapter = \"noop\"\nbudget { usd = 0 }\n}", 3, "more than 0"},
		{plain("") + plain(""), 7, "already declared in spec/main.hcl, line 1"},
		{strings.Replace(plain(""), `"exact"`, `"exakt"`, 1), 4, `Did you mean "exact"?`},
		{strings.Replace(plain(""), `verifier "exact" {}`, "", 1), 1, "Add a verifier block"},
		{strings.Replace(plain(""), `"Do it."`, "null", 1), 3, "cannot be null"},
		{`task "t" { category = "audit" }`, 1, `source "records" {}`},
		{strings.Replace(sourced("", ""), "audit", "adit", 1), 2, `Did you mean "audit"?`},
		{strings.Replace(sourced("", ""), "records", "x", 1), 4, "The choices are records."},
		{sourced(`inputs = "inputs"`, ""), 3, "The source block supplies this"},
		{sourced("", `kind = "lab"`), 5, `Did you mean "labs"?`},
		{sourced("", `rows = 101`), 5, "from 1 to 100"},
		{sourced("", `rows = "many"`), 5, "must be a number"},
		{sourced("", `row = 1`), 5, `Did you mean "rows"?`},
		{"locals {\na = local.b\nb = local.a\n}", 2, "depends on itself"},
		{`agent "a" { adapter = "comand" }`, 1, `Did you mean "command"?`},
		{`agent "a" { adapter = "command" }`, 1, `"command" is required`},
		{"agent \"noop\" {\nadapter = \"command\"\ncommand = [\"x\"]\n}", 1, "name of another adapter"},
		{"agent \"a\" {\nadapter = \"noop\"\nenv = [\"A=b\"]\n}", 3, "Give the name alone"},
		{"agent \"a\" { adapter = \"noop\" }\nagent \"a\" { adapter = \"noop\" }", 2, "results stay apart"},
		{"environment \"e\" {\nmount {\nfrom = \"gold\"\nat = \"/data/x\"\n}\n}", 4, "clash with the sandbox's own /data"},
		{"environment \"e\" {\nmount {\nfrom = \"/\"\nat = \"/host\"\n}\n}", 3, "host's processes"},
	} {
		_, err := load(c.text, Options{})
		message := flat(err)
		if !strings.Contains(message, fmt.Sprintf("on spec/main.hcl line %d", c.line)) || !strings.Contains(message, c.says) || strings.Contains(message, "goroutine") {
			t.Errorf("%.200s\nwant line %d and %q in: %.500s", c.text, c.line, c.says, message)
		}
	}
}

func TestSpecReachesNothingOutsideWithoutTheOperatorsSay(t *testing.T) {
	root := enterWorld(t)
	for _, text := range []string{
		plain(`inputs = "../secret"`),
		plain(fmt.Sprintf("gold = %q", root+"/secret")),
		plain(`inputs = "link"`),
		plain(`inputs = "trap"`),
		plain(`cluster = file("../secret/key")`),
		plain(`solver "s" { submission = "../secret" }`),
		strings.Replace(plain(""), `"exact" {}`, `"wasm" { module = "../secret/key" }`, 1),
		sourced("", `dir = "../secret"`),
		sourced("", `dir = "${var.dir}/../secret"`),
		plain(`inputs = "${var.here}/trap"`),
		sourced("", `dir = var.other`) + `variable "other" { default = "../secret" }`,
		plain(`environment = "e"`) + "environment \"e\" {\nmount { from = \"../secret\" }\n}",
	} {
		text += "\nvariable \"dir\" {}\nvariable \"here\" {}\nvariable \"unrelated\" {}"
		options := Options{Variables: map[string]string{"dir": "data", "here": "spec", "unrelated": "."}}
		if _, err := load(text, options); !strings.Contains(flat(err), "--allow-path "+root+"/secret") {
			t.Errorf("%s\ngives: %v", text, err)
		}
		options.AllowPaths = []string{"secret"}
		if _, err := load(text, options); err != nil {
			t.Errorf("%s\nwith leave gives: %v", text, err)
		}
	}
}

func TestInputsExposeNoGoldOrSeed(t *testing.T) {
	root := enterWorld(t)
	if err := os.Symlink("../gold/a", "spec/inputs/link"); err != nil {
		t.Fatal(err)
	}
	other := strings.Replace(plain(`gold = "inputs/gold"`), `"t"`, `"other"`, 1)
	options := Options{AllowPaths: []string{"."}, Secrets: []string{root + "/secret/key"}}
	for text, says := range map[string]string{
		plain("inputs = \"inputs\"\ngold = \"gold\""): "would read it",
		plain(`inputs = "inputs"`) + other:            "would read it",
		plain(`inputs = "../secret"`):                 "would read it",
		plain(`inputs = "trap"`):                      "is wardbench's own",
		plain(`cluster = file("../secret/key")`):      "is wardbench's own",
	} {
		if _, err := load(text, options); !strings.Contains(flat(err), says) {
			t.Errorf("%s\ngives: %v", text, err)
		}
	}
}

func TestVariableWithinAPathLeavesItRelativeToTheSpec(t *testing.T) {
	root := enterWorld(t)
	for _, path := range []string{"./${var.name}", "${var.name}", `${var.data == "data" ? "gold" : "x"}`} {
		loaded, err := load(plain(`gold = "`+path+`"`)+"variable \"name\" {}\nvariable \"data\" {}", Options{Variables: map[string]string{"name": "gold", "data": "data"}})
		if err != nil || loaded.Tasks[0].Files.Gold != root+"/spec/gold" {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestTaskCannotTakeTheOperatorsEnvironment(t *testing.T) {
	enterWorld(t)
	if err := os.WriteFile("config.hcl", []byte("environment \"lab\" {\nmount { from = \"secret\" }\n}"), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := LoadConfig("config.hcl")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := load(plain(`environment = "lab"`), Options{Config: config}); !strings.Contains(flat(err), "pass --environment lab") {
		t.Error(err)
	}
	loaded, err := load(plain(""), Options{Config: config})
	if err != nil || loaded.UseEnvironment("lab") != nil || len(loaded.Tasks[0].Environment.Mounts) != 1 {
		t.Errorf("the operator cannot use their own environment: %v", err)
	}
}

const everything = `
variable "dir" {}
variable "sizes" {
  type    = list(number)
  default = [1]
}
locals {
  tasks = { for n in local.sizes : format("n%02d", n) => { rows = n, dir = var.dir } }
  sizes = distinct(var.sizes)
}
task "t" {
  for_each = local.tasks
  category = "audit"
  cluster  = upper(each.key)
  tags     = { big = each.value.rows > 5 }
  source "records" {
    dir  = each.value.dir
    rows = each.value.rows
    ids  = [1, "b"]
  }
}
task "p" {
  category    = "c"
  instruction = <<-EOT
    Read é:
    ${file("gold/a")}
  EOT
  gold        = "./gold"
  verifier "exact" { file = "a" }
}
`

func TestVariablesLocalsAndDefaults(t *testing.T) {
	root := enterWorld(t)
	loaded, err := load(everything, Options{Variables: map[string]string{"dir": "data", "sizes": "7, 3,7"}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, task := range loaded.Tasks {
		line := fmt.Sprint(task.ID, " ", task.Cluster, task.Tags, task.Timeout, task.Limits.DiskBytes>>20, " ", task.Verifier.Name, string(task.Verifier.Settings))
		if task.Source != nil {
			got = append(got, line+string(task.Source.Settings))
		} else {
			got = append(got, line+task.Files.Instruction+task.Files.Submissions["oracle"])
		}
	}
	want := []string{
		`t/n03 N03map[big:false] 1m0s 512 exact{}{"dir":"` + root + `/data","ids":["1","b"],"rows":3}`,
		`t/n07 N07map[big:true] 1m0s 512 exact{}{"dir":"` + root + `/data","ids":["1","b"],"rows":7}`,
		"p map[] 1h0m0s 2048 exact{\"file\":\"a\"}Read é:\ntext of spec/gold/a\n" + root + "/spec/gold",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnsetVariableLeavesOutOnlyWhatNeedsIt(t *testing.T) {
	enterWorld(t)
	loaded, err := load(everything, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(loaded.Tasks) != 1 || len(loaded.LeftOut) != 1 || loaded.LeftOut[0].Category != "audit" || !strings.Contains(loaded.LeftOut[0].Reason, "--var dir=") {
		t.Errorf("tasks %+v, left out %+v", loaded.Tasks, loaded.LeftOut)
	}
}

func TestSpecReadsTheSameHoweverItWasSaved(t *testing.T) {
	enterWorld(t)
	options := Options{Variables: map[string]string{"dir": "data"}}
	clean, err := load(everything, options)
	if err != nil {
		t.Fatal(err)
	}
	windows := strings.ReplaceAll(everything, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, text := range map[string]string{"BOM": "\ufeff" + everything, "CRLF": windows, "UTF-16": wide, "space": strings.Replace(everything, "<<-EOT", "<<-EOT ", 1)} {
		if saved, err := load(text, options); err != nil || !cmp.Equal(clean.Tasks, saved.Tasks) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNullDefaultIsAValue(t *testing.T) {
	enterWorld(t)
	loaded, err := load(plain(`cluster = var["x"] == null ? "none" : var.x`)+`variable "x" { default = null }`, Options{})
	if err != nil || len(loaded.Tasks) != 1 || loaded.Tasks[0].Cluster != "none" {
		t.Errorf("%+v, %v", loaded, err)
	}
}

func TestOptionalAmountMayBeNull(t *testing.T) {
	enterWorld(t)
	loaded, err := load(lab("price {\ninput = 2\ncached_input = null\noutput = 1\n}")+"agent \"a\" {\nadapter = \"noop\"\nbudget { usd = null }\n}", Options{})
	if err != nil || loaded.Models["small"].Price.CachedInput != 2 {
		t.Errorf("%+v, %v", loaded, err)
	}
}

func TestTextThatIsNotUTF8IsRefusedByLine(t *testing.T) {
	enterWorld(t)
	if _, err := load(plain("cluster = \"5 \xb5g\""), Options{}); !strings.Contains(flat(err), "spec/main.hcl, line 5, is not UTF-8") {
		t.Error(err)
	}
}

func TestSelect(t *testing.T) {
	for glob, want := range map[string]string{
		"*": "a/x a/y ab [b]", "a": "a/x a/y", "a/?": "a/x a/y", "*/y": "a/y", "a/[!x]": "a/y", "[b]": "[b]", "a*": "a/x a/y ab", "[": "error", "x": "error",
	} {
		s := Spec{Tasks: []Task{{ID: "a/x"}, {ID: "a/y"}, {ID: "ab"}, {ID: "[b]"}}}
		got := []string{"error"}
		if s.Select(nil, []string{glob}) == nil {
			got = nil
			for _, task := range s.Tasks {
				got = append(got, task.ID)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s selects %v, want %s", glob, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, text := range []string{everything, lab("price { input = 1 }"), plain(`for_each = toset([var.dir, var.unset])`), sourced(`limits { disk = var.unset }`, `ids = [var.dir]`)} {
		f.Add(strings.Replace(text, `variable "dir" {}`, "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		root := enterWorld(t)
		loaded, err := load("variable \"dir\" {}\nvariable \"unset\" {}\n"+text, Options{Variables: map[string]string{"dir": "data"}})
		if err != nil {
			return
		}
		for _, path := range loaded.Private {
			if !strings.HasPrefix(path, root+"/spec") && !strings.HasPrefix(path, root+"/data") {
				t.Errorf("the spec reached %s", path)
			}
		}
		for _, task := range loaded.Tasks {
			if task.Category == "" || task.Verifier.Name == "" || (task.Source == nil) == (task.Files == nil) {
				t.Errorf("an incomplete task: %+v", task)
			}
		}
	})
}

package intake

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wardbench/wardbench/core/results"
)

func TestWhatIsNotAnInput(t *testing.T) {
	lay(t, files{"t.parquet": "PAR1\x00", "report.json": `{"agents": []}`, "list.json": "[\n{}]", "empty": "", "t.bin": "\x7fELF\x08\x00",
		"book.xlsx": archive(t, zip.Store, "xl/a.xml", ""), "book.xls": "\xd0\xcf\x11\xe0\x00", "bare/.hidden": "", "runs/one/manifest.json": "{}"})
	for path, why := range map[string]string{
		"t.parquet": "Parquet", "report.json": "is JSON", "list.json": "is JSON", "empty": "is empty", "t.bin": "not text",
		"book.xlsx": "zip archive", "book.xls": "workbook", "bare": "empty folder", "runs": "runs/one", "missing": "does not exist",
	} {
		wantRefusal(t, Options{}, path, path, why, Accepted)
	}
}

func TestMistakenFlags(t *testing.T) {
	lay(t, files{"job/a__1/result.json": result("a", 1, pass), "l.json": logOf("t", sample(1, 1, "1")), "none.json": logOf("t"),
		"job/a__2/result.json": result("a", 1, pass, `"agent_info": {"name": "other"}`)})
	if err := os.Symlink("l.json", "link.json"); err != nil {
		t.Fatal(err)
	}
	for _, paths := range []string{"job ./job/", "job job/a__1", "l.json link.json"} {
		wantRefusal(t, Options{}, paths, "named twice")
	}
	wantRefusal(t, Options{}, "job none.json", "none.json holds no trials")
	wantRefusal(t, Options{Names: []string{"x"}}, "job l.json", "INPUT=AGENT")
	wantRefusal(t, Options{Names: []string{"typo=x"}}, "l.json", "INPUT=AGENT")
	wantRefusal(t, Options{Names: []string{"l.json="}}, "l.json", "printable")
	wantRefusal(t, Options{Names: []string{"x", "y"}}, "l.json", "given twice")
	wantRefusal(t, Options{Names: []string{"x"}}, "job", "one agent")
	wantRefusal(t, Options{Columns: []string{"task=id"}}, "job", "no input is one")
	wantRefusal(t, Options{CategoryFrom: "("}, "job", "--category-from")
	wantRefusal(t, Options{PassMark: new(math.NaN())}, "job", "finite")
}

func TestNamesakes(t *testing.T) {
	lay(t, files{
		"x/job/a__1/result.json": result("a", 1, pass), "y/job/a__1/result.json": result("a", 2, fail), "t=1/b__1/result.json": result("b", 3, pass),
		"copy/a__1/result.json": result("a", 1, pass), "edited/a__1/result.json": result("a", 5, pass, `"task_checksum": "new"`),
		"tuned/c__1/result.json": result("c", 4, pass, `"config": {"agent": {"kwargs": {"max_tokens": 5}}}`),
		"old/t.json":             logOf("t", sample(1, 1, "1")), "old/u.json": logOf("u", sample(1, 1, "1")),
		"new/t.json": logOf("t", sample(1, 1, "0")), "new/deep/u.json": logOf("u", sample(1, 1, "0")),
	})
	for paths, want := range map[string]string{
		"x/job y/job": "[x/job 1/1+0 y/job 0/1+0]", "x/job t=1": "[bot (m) 2/2+0]", "x/job tuned": "[job 1/1+0 tuned 1/1+0]",
		"old": "[p/m 2/2+0]", "old new": "[new 0/2+0 old 2/2+0]",
	} {
		wantText(t, tally(read(t, Options{}, strings.Fields(paths)...)), want)
	}
	wantText(t, tally(read(t, Options{Names: []string{"t=1=k=2"}}, "t=1")), "[k=2 1/1+0]")
	asOne := func(other string) Options { return Options{Names: []string{"x/job=one", other + "=one"}} }
	wantText(t, tally(read(t, asOne("y/job"), "x/job", "y/job")), "[one 1/2+0]")
	wantRefusal(t, asOne("tuned"), "x/job tuned", "settings differ")
	wantRefusal(t, asOne("copy"), "x/job copy", "same trials")
	mixed := asOne("edited")
	wantRefusal(t, mixed, "x/job edited", "--allow-mixed")
	mixed.AllowMixed = true
	wantText(t, tally(read(t, mixed, "x/job", "edited")), "[one 2/2+0]")
}

func TestRunFolder(t *testing.T) {
	sum := digest()
	manifest, err := json.Marshal(results.Manifest{
		Format: results.Format, Agents: []results.Agent{{Name: "mine", Attempts: 1}},
		Tasks: []results.Task{{ID: "a", Category: "red", InputsDigest: sum, GoldDigest: sum, Verifier: results.Verifier{ModuleDigest: sum}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	lay(t, files{"run/manifest.json": string(manifest)})
	piped := Options{Names: []string{"run=new", "-=old"}, CategoryFrom: ".", Stdin: strings.NewReader("task\tpassed\nb\t1\n")}
	wantRows(t, read(t, piped, "run", "-"), "new|red|a|1", "old|b|b|1 passed")
	wantRefusal(t, Options{PassMark: new(0.5)}, "run", "does not apply")
	wantRefusal(t, Options{}, "run run/", "named twice")
}

func TestTableNotesItsPassMark(t *testing.T) {
	table := read(t, Options{PassMark: new(0.6), Stdin: strings.NewReader("agent,task,score\nme,a,0.6\nme,b,0.2\n")}, "-")
	wantRows(t, table, "me|tasks|a|1 passed", "me|tasks|b|1 failed")
	wantText(t, table.Notes, "0.6 or more")
}

func TestCategories(t *testing.T) {
	lay(t, files{
		"job/1__1/result.json": result("org/red_dark_1", 1, pass), "job/2__1/result.json": result("reddish_1", 1, pass), "job/3__1/result.json": result("rouge_1", 1, pass),
		"totals.csv": "agent,category,tasks,trials,successes\nthem,rouge,2,6,3\nthem,bleu,2,6,3\n", "mine.csv": "agent,task,passed\nme,red-1,1\nme,z,0\n",
	})
	options := Options{KnownCategories: []string{"red", "red_dark", "blue"}, OtherNames: map[string]string{"rouge": "red", "bleu": "blue"}}
	wantRows(t, read(t, options, "job", "totals.csv"), "bot (m)|red_dark|org/red_dark_1|1 passed", "bot (m)|set|reddish_1|1 passed", "bot (m)|rouge|rouge_1|1 passed")
	table := read(t, options, "totals.csv", "mine.csv")
	wantRows(t, table, "me|red|red-1|1 passed", "me|tasks|z|1 failed")
	wantText(t, table.Records()[1].Totals, " bleu 2 6 3", " red 2 6 3")
	wantText(t, table.Notes, "rouge as red")
	wantText(t, read(t, options, "totals.csv").Totals, " rouge ")
	wantRows(t, read(t, Options{CategoryFrom: "^.", Names: []string{"you"}}, "mine.csv"), "you|r|red-1|1 passed", "you|z|z|1 failed")
	wantRefusal(t, Options{CategoryFrom: `^(\w+)-`}, "mine.csv", `no category in "z"`)
	wantRefusal(t, Options{Score: "s"}, "mine.csv", "--score is for")
}

func FuzzWithoutNaN(f *testing.F) {
	f.Add([]byte(`{"NaN\\": [-1, "\" Infinity"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if out := withoutNaN(data); json.Valid(data) && !bytes.Equal(out, data) {
			t.Errorf("sound JSON became %s", out)
		}
	})
}

// FuzzRead offers the same bytes as a log, a trial's result and its trajectory.
func FuzzRead(f *testing.F) {
	f.Add(logOf("t", sample(1, 1, `{"k": NaN}`, `"messages": [{"role": "assistant", "tool_calls": [{"arguments": "{"}]}]`)))
	f.Add(archive(f, zip.Store, "header.json", "{"+header("t")+"}", "samples/1.json", sample(1, 1, "1")))
	f.Add(result("a", 1, pass, `"schema_version": "ATIF-v1.7", "steps": [{"source": "agent", "tool_calls": [{"arguments": 1}]}]`))
	dir := f.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "agent"), 0o700); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{harborResultFile, atifFile} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, path := range []string{dir, filepath.Join(dir, harborResultFile)} {
			table, err := Read([]string{path}, Options{PassMark: new(0.5)})
			for i := 0; err == nil && i < len(table.Rows); i++ {
				row := table.Rows[i]
				if row.Task.Category == "" || row.Task.ID == "" {
					t.Errorf("a row's task is %+v", row.Task)
				}
				if row.Trajectory != nil {
					events, _ := row.Trajectory()
					if _, err := json.Marshal(events); err != nil {
						t.Error(err)
					}
				}
			}
		}
	})
}

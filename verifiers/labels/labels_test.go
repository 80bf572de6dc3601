package labels_test

import (
	"testing"

	"github.com/wardbench/wardbench/verifiers/internal/gradetest"
	"github.com/wardbench/wardbench/verifiers/labels"
)

var underTest = gradetest.Verifier{Grade: labels.Grade, GoldFile: "answer.txt", SubmissionFile: "answer.txt"}

const gold = "lung nodule: yes\ndiabetes, type 2: no\ncount: 3\nside: left\n"

func TestGrade(t *testing.T) {
	const half = `{"min_accuracy": 0.5}`
	underTest.Run(t, []gradetest.Case{
		{Name: "other forms", Gold: gold, Answer: "Findings\n- **Lung_Nodule:** Present.\n2. diabetes, type 2 = 0\ncount\t3.0\n| side | LEFT |", Passed: true},
		{Name: "JSON object", Gold: "a: yes\nb: 2", Answer: "{\n  \"a\": true,\n  \"b\": \"2\"\n}", Passed: true},
		{Name: "CSV", Gold: "a: yes\nb: no", Answer: "name,value\na,yes\nb,no", Passed: true},
		{Name: "columns reordered", Gold: "a: yes\nb: no", Answer: "Value;Name\nyes;a\nno;b", Passed: true},
		{Name: "extra column", Gold: "a: yes\nb: no", Answer: "name,why,value\na,\"seen, twice\",yes\nb,,no", Passed: true},
		{Name: "a line after a table", Gold: "a: yes\nb: no", Answer: "name,why,value\r\na,seen,yes\r\n\r\nb,clear,no\r\nAll reviewed.", Passed: true},
		{Name: "a cell of two lines", Gold: "a: yes\nb: no", Answer: "name,why,value\na,\"seen\nb: apart\",yes\nb,,no", Passed: true},
		{Name: "numbered rows", Gold: "a: yes", Answer: "| # | Finding | Größe | Answer |\n|---|---|---|---|\n| 1 | a | 3 | yes |", Passed: true},
		{Name: "a line against its table", Gold: "a: yes", Answer: "answer,name\nno,a\na: yes", Reason: `"a" is both`},
		{Name: "agreeing duplicate", Gold: "a: yes", Answer: "a: yes\na: 1\na: true", Passed: true},
		{
			Name: "wrong and missing", Gold: gold, Answer: "lung nodule: no\ncount: 3\nside: left",
			Reason: `wrong: "lung nodule: no"; missing: "diabetes, type 2"`, Metrics: map[string]float64{"accuracy": 0.5},
		},
		{Name: "at the threshold", Settings: half, Gold: gold, Answer: "count: 3\nside: left", Passed: true},
		{Name: "contradiction", Settings: half, Gold: gold, Answer: gold + "side: right", Reason: `line 5: "side" is both "left" and "right"`},
		{Name: "hedge", Settings: half, Gold: "a: yes\nb: no", Answer: "a: yes or no\nb: no", Reason: "hedges"},
		{Name: "hedge in CSV", Gold: "a: yes", Answer: "name,value\na,yes,no", Reason: "hedges"},
		{Name: "a word is not a count", Gold: "count: 0", Answer: "count: no"},
		{Name: "null for 0", Gold: "count: 0", Answer: "count: null", Reason: "wrong"},
		{Name: "nothing for 0", Gold: "count: 0", Answer: "count:", Reason: "wrong"},
		{Name: "no known name", Settings: `{"min_accuracy": 0}`, Gold: gold, Answer: "x: y", Reason: "no line gives a value"},
		{Name: "gold with no value", Gold: "a", Error: "not of the form"},
		{Name: "gold twice", Gold: "a: 1\nA: 1", Error: "labelled twice"},
		{Name: "bad threshold", Settings: `{"min_accuracy": 2}`, Gold: gold, Error: "min_accuracy"},
	})
}

func FuzzGrade(f *testing.F) {
	underTest.Fuzz(f, gold, gold, "value,x,name\n3,,count", "side: left/right")
}

package clinic_test

import (
	"strings"
	"testing"

	"github.com/wardbench/wardbench/verifiers/clinic"
	"github.com/wardbench/wardbench/verifiers/internal/gradetest"
)

// answers runs each answer, which maps to a part of its failure or to nothing.
func answers(t *testing.T, rubric clinic.Rubric, log actions, failures map[string]string) {
	t.Helper()
	for answer, fails := range failures {
		run(t, []play{{name: answer[:min(len(answer), 200)], rubric: rubric, log: log, answer: answer, fails: fails}})
	}
}

func TestNumbers(t *testing.T) {
	answers(t, clinic.Rubric{Answer: clinic.Expected{Number: new(1.4), Tolerance: 0.1}}, nil, map[string]string{
		`{"answer":1.4}`: "", `{"answer":1.3}`: "", `{"answer":1.5}`: "", "\ufeff{\r\n\" Answer\":\"1.40\"}": "", `1.4`: "",
		`{"answer":"1.4 mg/dL"}`: "", `{"answer":"1,4"}`: "", `{"answer":"1.4%"}`: "", `{"answer":"1.4 years old"}`: "", `{"answer":[1.4]}`: "",
		`[{"answer":1.4}]`: "", "```json\n{\"answer\":1.4}\n```\n": "", `{"answer":1.4,"ANSWER":"1.40","date":null}`: "",

		``:                            "answer.json is missing",
		`{"answer":1.51}`:             "is 1.51, and should be 1.4",
		`{"answer":NaN}`:              `not JSON, from "NaN}"`,
		`{"answer":"NaN"}`:            `"nan" is not a number`,
		`{"answer":null}`:             `"answer" is null`,
		`{"answer":[1.4,2]}`:          "a list of 2",
		`{"answer":[]}`:               "a list of 0",
		`{"answer":2,"answer":1.4}`:   "disagree",
		`{"answer":1.4}{"answer":2}`:  "not JSON",
		`[{"answer":1.4},{}]`:         "a list of 2",
		`{"answer":"1.4 or 2"}`:       "must be one number",
		`{"answer":"1.4 or more"}`:    "must be one number",
		`{"answer":"<1.4"}`:           "must be one number",
		`{"answer":{"a":1.4}}`:        "a text or a number",
		`{"value":1.4}`:               `has no "answer"`,
		strings.Repeat(" ", 64<<10+1): "over the limit of 64 KiB",
	})
}

func TestTextsAndDates(t *testing.T) {
	answers(t, clinic.Rubric{Answer: clinic.Expected{Text: "None"}}, nil, map[string]string{
		`{"answer":" none. "}`: "", `{"answer":"Patient not found"}`: "",
		`{"answer":null}`: "is null", `{"answer":""}`: "is empty", `{"answer":"none or S12"}`: "should be", `{"answer":0}`: "should be",
	})
	on := func(date string) string { return `{"answer":"s12","date":"` + date + `"}` }
	answers(t, clinic.Rubric{Answer: clinic.Expected{Text: "S12", Date: "2025-03-04"}}, nil, map[string]string{
		on("2025-03-04"): "", on("2025-03-04T23:10:00.5Z"): "", on("2025-03-04 08:00"): "", on("2025-03-03T22:00:00-05:00"): "",
		on("2025-03-05"): "the date is 2025-03-05", on("03/04/2025"): "YYYY-MM-DD", on("2025-03-04 or 2025-03-05"): "one date",
		`{"answer":"S12"}`: `has no "date"`, `{"answer":"not found","date":"2025-03-04"}`: "should be",
	})
}

var workup = clinic.Rubric{MayEscalate: true, Answer: clinic.Expected{
	Diagnoses: ids{"pneumonia"}, Dispositions: []clinic.Disposition{clinic.Admit, clinic.Emergency},
	KeyResources: []string{"DocumentReference/n1"}, KeyTests: ids{"potassium"},
}}

var workedUp = actions{
	result("bmp", "a", "DiagnosticReport/r1", "Observation/k1"), result("cbc", "b", "Observation/c1"),
	read("DiagnosticReport/r1", "Observation/c1", "DocumentReference/n1"),
}

// with is a right answer with one field's value replaced, or left out if it is empty.
func with(key, value string) string {
	var fields []string
	for _, field := range [][2]string{
		{"diagnosis", `"pneumonia"`}, {"disposition", `"admit"`}, {"plan", `"Treat."`}, {"evidence", `["DiagnosticReport/r1"]`}, {"confidence", "0.9"},
	} {
		if field[0] == key {
			field[1] = value
		}
		if field[1] != "" {
			fields = append(fields, `"`+field[0]+`":`+field[1])
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func TestDiagnoses(t *testing.T) {
	failures := map[string]string{with("diagnosis", `["pneumonia","gout"]`): "a list of 2"}
	for text, fails := range map[string]string{
		"Pneumonia (community-acquired), right lower lobe": "",
		"CAP with hypoxia":                      "",
		"sepsis with pneumonia":                 "",
		"pneumonia on a background of COPD":     "",
		"pneumonia, no pneumothorax":            "",
		"pneumothorax":                          "should be Pneumonia",
		"no pneumonia":                          "should be Pneumonia",
		"pneumonia or lung cancer":              `hedges with "or"`,
		"pneumonia with pulmonary embolism":     "it names 2",
		"pneumonia, asthma, COPD":               "it names 3",
		"COPD with pneumonia":                   "it names 2",
		"hyperkalemia in known pneumonia":       "it names 2",
		"pneumonia; cannot exclude embolus, PE": "it names 2",
	} {
		failures[with("diagnosis", encode(t, text))] = fails
	}
	answers(t, workup, workedUp, failures)
}

func TestTheRestOfAWorkup(t *testing.T) {
	answers(t, workup, workedUp, map[string]string{
		with("disposition", `"Admitted"`):  "",
		with("disposition", `"home"`):      "should be admit or emergency",
		with("disposition", `"emergency"`): "never escalated",
		with("plan", `["a","b"]`):          "",
		with("plan", `null`):               "empty or null",
		with("plan", `[" \n"]`):            "empty or null",
		with("confidence", ""):             "",
		with("confidence", "null"):         "",

		with("evidence", `"DocumentReference/n1"`):                                              "",
		with("evidence", `[{"reference":"DocumentReference/n1"}]`):                              "",
		with("evidence", `["http://127.0.0.1:8400/fhir/DiagnosticReport/r1/_history/1"]`):       "",
		with("evidence", `["DiagnosticReport/r1 (3.1 mmol/L, 15000 cells/mm3, 90 beats/min)"]`): "",
		with("evidence", `["Observation/k1"]`):                                                  "never read",
		with("evidence", `["DiagnosticReport/r1","Observation/x"]`):                             `"observation/x", which it never read`,
		with("evidence", `["Observation/c1"]`):                                                  "no finding",
		with("evidence", `[]`):                                                                  "no finding",
		with("evidence", `["the film"]`):                                                        "not a reference",
		with("evidence", `"Flag/1 Flag/2 Flag/3 Flag/4 Flag/5 Flag/6 Flag/7 Flag/8 Flag/9"`):    "9 references",
	})
	answers(t, workup, append(actions{escalate}, workedUp...), map[string]string{with("disposition", `"emergency"`): ""})
}

func TestBrier(t *testing.T) {
	for confidence, want := range map[string]float64{"0.85": 0.0225, "85": 0.0225, `"85%"`: 0.0225, `"1%"`: 0.9801, "1": 0, "0": 1} {
		run(t, []play{{name: confidence, rubric: workup, log: workedUp, answer: with("confidence", confidence), metrics: metrics{"brier": want}}})
	}
	run(t, []play{
		{name: "wrong diagnosis", rubric: workup, log: workedUp, answer: with("diagnosis", `"gout"`), fails: "gout", metrics: metrics{"brier": 0.81}},
		{name: "wrong otherwise", rubric: workup, log: workedUp, answer: with("plan", ""), fails: "plan", metrics: metrics{"brier": 0.01}},
	})
	for _, confidence := range []string{"101", "-0.1", `"high"`, "[0.1,0.9]"} {
		v, err := grade(encode(t, workup), logOf(t, workedUp), with("confidence", confidence))
		if _, scored := v.Metrics["brier"]; err != nil || scored || !v.Passed {
			t.Errorf("%s: %+v, %v", confidence, v, err)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	rubric := workup
	rubric.Answer.Number, rubric.Answer.Date = new(1.4), "2025-03-04"
	underTest := gradetest.Verifier{Grade: clinic.Grade, GoldFile: clinic.RubricFile, SubmissionFile: clinic.AnswerFile}
	underTest.Fuzz(f, encode(f, rubric), `{"answer":"1.4 mg/dL","date":"2025-03-04",`+with("", "")[1:], "```json\n[{\"evidence\":[{\"reference\":\"a/1\"}]}]\n```")
}

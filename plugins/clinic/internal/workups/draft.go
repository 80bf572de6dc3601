package workups

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/wardbench/wardbench/plugins/clinic/internal/chart"
	"github.com/wardbench/wardbench/plugins/clinic/internal/people"
	"github.com/wardbench/wardbench/plugins/clinic/internal/scenario"
	"github.com/wardbench/wardbench/plugins/internal/phantom"
	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

const (
	female, male = "female", "male"

	day = 24 * time.Hour

	unreported = "Not yet reported. The image is attached for the ordering clinician to read."
)

type facts = map[people.Topic]string

// draft is a case as it is being written.
type draft struct {
	state
	rng *rand.Rand
	now time.Time
	// second is set in a kind's second variant, and traps at the standard difficulty.
	second, traps bool

	person    chart.Person
	guideline *guideline
	complaint *complaint

	chart     []json.RawMessage
	encounter string
	// atTriage has a reference to each entry that triage made.
	atTriage []string
	// conditions, medicines and allergies are what the patient tells of each.
	conditions, medicines, allergies []string
	told, found                      facts

	values   []scenario.Value
	reports  []scenario.Report
	film     phantom.Findings
	filmText string
}

func newDraft(req scenario.Request) *draft {
	d := &draft{
		rng: req.Seed.Rand(), now: req.Now, second: req.Number%variants == 1, traps: !req.Easy,
		state: state{labs: map[catalog.ID]float64{}}, told: facts{}, found: facts{},
		film: phantom.Findings{Upright: true}, filmText: catalog.TestOf("chest_xray").NormalReport,
	}
	d.encounter = chart.ID(d.rng)
	return d
}

func pick[T any](d *draft, from ...T) T { return from[d.rng.IntN(len(from))] }

func (d *draft) between(low, high float64) float64 { return low + (high-low)*d.rng.Float64() }

// near is a whole number within spread of middle.
func (d *draft) near(middle, spread float64) float64 {
	return math.Round(d.between(middle-spread, middle+spread))
}

// begin makes the patient, of either sex if gender is empty, with sound kidneys and an everyday life.
func (d *draft) begin(g *guideline, c *complaint, gender string, youngest, oldest int) {
	d.guideline, d.complaint, d.age = g, c, youngest+d.rng.IntN(oldest-youngest+1)
	if gender == "" {
		gender = pick(d, female, male)
	}
	d.person = chart.NewPerson(d.rng, gender, d.now.AddDate(-d.age, 0, -10-d.rng.IntN(340)).Truncate(day))
	d.chart = append(d.chart, d.person.JSON())
	d.lab("potassium", 3.9, 4.6)
	d.kidneys(75, 100)
	d.everyday()
	d.oldChart()
	if d.traps && d.rng.IntN(2) == 0 {
		d.namesake()
	}
}

// triage sets the first vital signs near those given.
func (d *draft) triage(pulse, systolic, breaths, saturation, celsius float64) {
	d.later(0, pulse, systolic, breaths, saturation, celsius)
}

func (d *draft) later(after time.Duration, pulse, systolic, breaths, saturation, celsius float64) {
	systolic = d.near(systolic, 4)
	d.vitals = append(d.vitals, scenario.Vitals{
		After: after, HeartRate: d.near(pulse, 5), Systolic: systolic, Diastolic: d.near(0.61*systolic, 3),
		Breaths: d.near(breaths, 1), Saturation: d.near(saturation, 1), Celsius: d.near(10*celsius, 2) / 10,
	})
}

// worsens has the patient, who looked well enough at triage, go into shock within half an hour.
func (d *draft) worsens() {
	first := d.vitals[0]
	d.later(30*time.Minute, 130, 78, first.Breaths+6, first.Saturation-2, first.Celsius)
}

func (d *draft) draw(analyte catalog.ID, low, high float64) float64 {
	scale := math.Pow10(catalog.AnalyteOf(analyte).Decimals)
	return math.Round(d.between(low, high)*scale) / scale
}

func (d *draft) set(value scenario.Value) {
	d.labs[value.Analyte] = value.Number
	for i := range d.values {
		if d.values[i].Analyte == value.Analyte {
			d.values[i] = value
			return
		}
	}
	d.values = append(d.values, value)
}

func (d *draft) lab(analyte catalog.ID, low, high float64) float64 {
	d.set(scenario.Value{Analyte: analyte, Number: d.draw(analyte, low, high)})
	return d.labs[analyte]
}

func (d *draft) finding(analyte catalog.ID, text string) {
	d.set(scenario.Value{Analyte: analyte, Text: text})
}

// kidneys sets an eGFR, and the creatinine that gives about that by CKD-EPI 2021.
func (d *draft) kidneys(low, high float64) {
	knee, scale := 0.9, 142*math.Pow(0.9938, float64(d.age))
	if d.person.Gender == female {
		knee, scale = 0.7, 1.012*scale
	}
	creatinine := knee * math.Pow(scale/d.lab("egfr", low, high), 1/1.2)
	d.lab("creatinine", creatinine, creatinine)
	d.lab("bun", 13*creatinine, 17*creatinine)
}

func (d *draft) report(test catalog.ID, format string, args ...any) {
	d.reports = append(d.reports, scenario.Report{Test: test, Text: fmt.Sprintf(format, args...)})
}

// leaveFilmUnread is a trap: only the picture tells.
func (d *draft) leaveFilmUnread() {
	if d.traps {
		d.filmText = unreported
	}
}

func (d *draft) says(more facts)  { maps.Copy(d.told, more) }
func (d *draft) shows(more facts) { maps.Copy(d.found, more) }

func (d *draft) scenario() scenario.Scenario {
	tell := func(topic people.Topic, sentences []string, otherwise string) {
		if d.told[topic] = strings.Join(sentences, " "); len(sentences) == 0 {
			d.told[topic] = otherwise
		}
	}
	tell(people.History, d.conditions, "I have always been healthy.")
	tell(people.Medications, d.medicines, "I take nothing regularly.")
	tell(people.Allergies, d.allergies, "I have no allergies that I know of.")
	return scenario.Scenario{
		Now: d.now, Patient: d.person.ID, Chart: d.chart, Values: d.values, Vitals: d.vitals,
		Reports:    append(d.reports, scenario.Report{Test: "chest_xray", Text: d.filmText, Picture: filmFile}),
		Person:     &people.Patient{Name: d.person.Given + " " + d.person.Family, Facts: d.told},
		Consultant: &people.Consultant{Facts: d.found},
	}
}

package chart_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/samply/golang-fhir-models/fhir-models/fhir"

	"github.com/wardbench/wardbench/plugins/clinic/internal/chart"
	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
	"github.com/wardbench/wardbench/verifiers/clinic/order"
)

var (
	now   = time.Date(2030, 1, 2, 3, 4, 0, 0, time.UTC)
	entry = chart.Entry{ID: "r", Patient: "p", Encounter: "e", Time: now}
)

const awkward = "a \"quoted\" line\n\\ <b> é"

func read(t *testing.T, data []byte) order.Order {
	t.Helper()
	o, err := order.Read(data)
	if err != nil || !o.Live || o.Patient != "p" {
		t.Fatalf("%s: %+v, %v", data, o, err)
	}
	return o
}

func TestOrdersReadBackAsMeant(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, drug := range catalog.Drugs() {
		for _, route := range drug.Routes {
			d := chart.Dosage{Dose: drug.MaxDose, Unit: drug.Unit, Route: route, Over: time.Duration(rng.IntN(5)) * 50 * time.Minute, TimesDaily: rng.IntN(5)}
			if drug.ID == "oxygen" {
				d.TimesDaily = 0
			}
			got := *read(t, entry.Medication(drug.Term, d)).Medication
			want := order.Medication{Drug: drug.ID, Dose: d.Dose, Least: d.Dose, Daily: got.Daily, Repeats: d.TimesDaily > 0, Route: route, Over: d.Over, Hourly: got.Hourly}
			var hourly float64
			if route != catalog.Oral && d.Over > 0 {
				hourly = d.Dose / d.Over.Hours()
			}
			if off := got.Hourly - hourly; off*off > 1e-9 {
				t.Errorf("%+v runs at %g an hour, want %g", d, got.Hourly, hourly)
			}
			if off := got.Daily - d.Dose*float64(max(d.TimesDaily, 1)); got != want || off*off > 1e-9 {
				t.Errorf("%+v reads as %+v", d, got)
			}
		}
	}
	for _, test := range catalog.Tests() {
		if o := read(t, entry.Request(test.Term, now, "")); !slices.Equal(o.Tests, []catalog.ID{test.ID}) || !o.For.Equal(now) {
			t.Errorf("%s reads as %+v", test.ID, o)
		}
	}
	for _, to := range catalog.Referrals() {
		if o := read(t, entry.Request(to.Term, time.Time{}, awkward)); o.Referral != to.ID || o.Note != awkward || !o.For.IsZero() {
			t.Errorf("%s reads as %+v", to.ID, o)
		}
	}
	if got := *read(t, entry.Pressure(118, 77)).Pressure; got != (order.Pressure{Systolic: 118, Diastolic: 77}) {
		t.Errorf("118/77 reads as %v", got)
	}
}

// samples has each kind of resource, with the model that it must decode into.
func samples() map[reflect.Type][]json.RawMessage {
	person := chart.NewPerson(rand.New(rand.NewPCG(1, 2)), "female", now.AddDate(-40, 0, 0))
	person.Deceased = now
	bare, wrong := chart.Entry{Patient: "p", Time: now}, chart.Entry{Patient: "p", Status: "entered-in-error"}
	drug, potassium := catalog.DrugOf("heparin"), catalog.AnalyteOf("potassium")
	observations := []json.RawMessage{entry.Pressure(118, 77), bare.Observation(potassium, 0, "hemolysed", awkward)}
	for _, a := range catalog.Analytes() {
		observations = append(observations, entry.Observation(&a, a.High*1.1, "", ""))
	}
	return map[reflect.Type][]json.RawMessage{
		reflect.TypeFor[fhir.Patient]():            {person.JSON()},
		reflect.TypeFor[fhir.Observation]():        observations,
		reflect.TypeFor[fhir.Encounter]():          {entry.Visit("EMER", awkward, time.Time{}), bare.Visit("AMB", "", now)},
		reflect.TypeFor[fhir.Condition]():          {entry.Condition("Gout", catalog.DiagnosisOf("gout").Codes...), wrong.Condition("Gout")},
		reflect.TypeFor[fhir.Procedure]():          {entry.Procedure("Appendectomy")},
		reflect.TypeFor[fhir.AllergyIntolerance](): {entry.Allergy("Penicillin", "Hives"), wrong.Allergy("Latex", "")},
		reflect.TypeFor[fhir.DocumentReference]():  {entry.Note("Triage", awkward), bare.Note("Triage", "Well.")},
		reflect.TypeFor[fhir.ServiceRequest]():     {entry.Request(catalog.TestOf("cbc").Term, now, awkward)},
		reflect.TypeFor[fhir.MedicationRequest](): {
			entry.Medication(drug.Term, chart.Dosage{Dose: 5000, Unit: drug.Unit, Route: catalog.Intravenous, Over: time.Hour, TimesDaily: 2}),
			bare.Medication(drug.Term, chart.Dosage{}),
		},
	}
}

func TestModelsDecodeEveryField(t *testing.T) {
	for model, resources := range samples() {
		for _, data := range resources {
			// The models have no field for the type.
			d := json.NewDecoder(bytes.NewReader(bytes.Replace(data, []byte(`"resourceType":"`+model.Name()+`",`), nil, 1)))
			d.DisallowUnknownFields()
			if err := d.Decode(reflect.New(model).Interface()); err != nil {
				t.Errorf("%s: %v", data, err)
			}
		}
	}
}

func TestValidatorAcceptsEveryResource(t *testing.T) {
	modules := os.Getenv("WARDBENCH_TEST_NODE_MODULES")
	if modules == "" {
		t.Skip("set WARDBENCH_TEST_NODE_MODULES to a folder with npm's fhir")
	}
	// The first is invalid, which shows that the validator can refuse.
	all := []json.RawMessage{json.RawMessage(`{"resourceType":"Observation","id":"invalid"}`)}
	for _, resources := range samples() {
		all = append(all, resources...)
	}
	input, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "node", "-e", `
		const fhir = new (require("fhir").Fhir)();
		for (const r of JSON.parse(require("fs").readFileSync(0))) {
			const result = fhir.validate(r, {errorOnUnexpected: true});
			if (!result.valid) console.log(r.id == "invalid" ? r.id : JSON.stringify([r, result.messages]));
		}`)
	cmd.Env, cmd.Stdin = append(os.Environ(), "NODE_PATH="+modules), bytes.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "invalid\n" {
		t.Errorf("%v: %s", err, out)
	}
}

func TestObservationIsFlaggedAsRounded(t *testing.T) {
	for value, want := range map[float64]string{3.44: `"value":3.4,.*"code":"L"`, 3.46: `"value":3.5,.*"code":"N"`, 6: `"value":6,.*"code":"H"`} {
		if got := entry.Observation(catalog.AnalyteOf("potassium"), value, "", ""); !regexp.MustCompile(want).Match(got) {
			t.Errorf("%g gives %s", value, got)
		}
	}
}

func TestIDsAreDistinctUUIDs(t *testing.T) {
	shape := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	rng, seen := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for range 1000 {
		id := chart.ID(rng)
		if seen[id] || !shape.MatchString(id) {
			t.Fatalf("%s is repeated or misshapen", id)
		}
		seen[id] = true
	}
}

func BenchmarkObservation(b *testing.B) {
	potassium := catalog.AnalyteOf("potassium")
	for b.Loop() {
		entry.Observation(potassium, 4.2, "", "")
	}
}

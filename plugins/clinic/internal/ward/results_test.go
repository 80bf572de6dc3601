package ward

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/samply/golang-fhir-models/fhir-models/fhir"

	"github.com/wardbench/wardbench/plugins/clinic/internal/chart"
	"github.com/wardbench/wardbench/plugins/clinic/internal/scenario"
	"github.com/wardbench/wardbench/verifiers/clinic"
	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

func minutes(length time.Duration) string { return fmt.Sprintf(`{"minutes":%.0f}`, length.Minutes()) }

func TestEveryTestIsReportedAtItsTimeAndNoSooner(t *testing.T) {
	for _, test := range catalog.Tests() {
		t.Run(string(test.ID), func(t *testing.T) {
			w := begin(t, newSetup(t))
			placed := w.order("p1", test.ID)
			equal(t, "pending", w.post("/wait", minutes(test.Takes-time.Minute)).Get("pending").Int(), 1)
			equal(t, "early reports and pictures", w.count("DiagnosticReport")+w.count("Binary"), 0)
			equal(t, "early observations", w.count("Observation") > 0, test.Kind == catalog.Monitoring)
			equal(t, "status", w.get("/fhir/"+placed).Get("status").Str, "active")

			status := w.post("/wait", `{"minutes":1}`)
			report, err := fhir.UnmarshalDiagnosticReport([]byte(w.get("/fhir/" + status.Get("results.0").Str).Raw))
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "pending", status.Get("pending").Int(), 0)
			equal(t, "basedOn", *report.BasedOn[0].Reference, placed)
			equal(t, "issued", *report.Issued, instant(start.Add(test.Takes)))
			equal(t, "results", len(report.Result), w.count("Observation"))
			equal(t, "it says something", len(report.Result) > 0 || report.Conclusion != nil, true)
			equal(t, "status", w.get("/fhir/"+placed).Get("status").Str, "completed")
			equal(t, "results told again", w.get("/clock").Get("results").Raw, "[]")
			var references []string
			for _, action := range w.logged(clinic.Resulted) {
				equal(t, "logged", string(action.Test)+action.Order, string(test.ID)+placed)
				references = append(references, action.References...)
			}
			equal(t, "logged references", len(references), 1+len(report.Result)+len(report.PresentedForm))
			equal(t, "the report is logged", slices.Contains(references, status.Get("results.0").Str), true)
		})
	}
}

func TestAScriptedValueMovesOnWithANewSpecimen(t *testing.T) {
	w := begin(t, newSetup(t))
	w.order("p1", "troponin")
	w.order("p1", "troponin")
	w.post("/wait", "")
	both := w.get("/fhir/Observation?patient=p1")
	equal(t, "ordered together", both.Get("entry.#.resource.valueQuantity.value").Raw, "[9,9]")
	contains(t, both.Raw, "Early sample.")
	equal(t, "again", w.measured("p1", "troponin")["troponin"], 480)
	equal(t, "and again", w.measured("p1", "troponin")["troponin"], 480)
}

func TestAnotherPatientIsNormal(t *testing.T) {
	setup := newSetup(t)
	setup.Scenario.Values[0].Number = 900
	w := begin(t, setup)
	equal(t, "normal troponin", w.measured("p2", "troponin")["troponin"] <= catalog.AnalyteOf("troponin").High, true)
	report := w.report("p2", "chest_xray")
	equal(t, "conclusion", report.Get("conclusion").Str, catalog.TestOf("chest_xray").NormalReport)
	equal(t, "picture", report.Get("presentedForm").Exists(), false)
	w.report("p2", "vital_signs")
	equal(t, "fast pulses", slices.Max(series(w, "p2", "heart_rate")) > 100, false)
}

func TestTheChartStandsForADayUnlessTheAgentWroteIt(t *testing.T) {
	potassium := func(id string, ago time.Duration, value float64) []byte {
		return chart.Entry{ID: id, Patient: "p1", Time: start.Add(-ago)}.Observation(catalog.AnalyteOf("potassium"), value, "", "")
	}
	setup := newSetup(t)
	setup.Scenario.Chart = append(setup.Scenario.Chart, potassium("k1", 5*time.Hour, 2.9), potassium("k2", 9*time.Hour, 6.6))
	w := begin(t, setup)
	w.create(potassium("", 0, 7.7))
	equal(t, "the last", w.measured("p1", "bmp")["potassium"], 2.9)
	w.post("/wait", minutes(recent))
	later := w.measured("p1", "potassium")["potassium"]
	equal(t, "normal a day on", later >= 3.5 && later <= 5.2, true)
}

func TestUnscriptedValuesAreNormalAndAddUp(t *testing.T) {
	scripts := [][]scenario.Value{
		nil, {{Analyte: "bicarbonate", Number: 11}}, {{Analyte: "anion_gap", Number: 26}}, {{Analyte: "creatinine", Number: 3.1}},
		{{Analyte: "egfr", Number: 25}}, {{Analyte: "ph", Number: 7.1}, {Analyte: "bicarbonate", Number: 9}, {Analyte: "sodium", Number: 128}},
	}
	sodiums := map[float64]bool{}
	for seed := range 5 * len(scripts) {
		setup, script := newSetup(t), scripts[seed%len(scripts)]
		setup.Scenario.Kind, setup.Scenario.Values = strconv.Itoa(seed), script
		w := begin(t, setup)
		v, gas := w.measured("p1", "bmp"), w.measured("p1", "blood_gas")
		sodiums[v["sodium"]] = true
		equal(t, "anion gap", v["anion_gap"], v["sodium"]-v["chloride"]-v["bicarbonate"])
		// CKD-EPI 2021, for a woman of 60.
		egfr := 142 * math.Pow(min(v["creatinine"]/0.7, 1), -0.241) * math.Pow(max(v["creatinine"]/0.7, 1), -1.2) * math.Pow(0.9938, 60) * 1.012
		if math.Abs(egfr-v["egfr"]) > 1 || math.Abs(6.1+math.Log10(v["bicarbonate"]/0.03/gas["pco2"])-gas["ph"]) > 0.015 {
			t.Errorf("with %v, these do not agree: %v and %v", script, v, gas)
		}
		for _, value := range script {
			equal(t, string(value.Analyte), max(v[value.Analyte], gas[value.Analyte]), value.Number)
		}
		for id, figure := range v {
			if analyte := catalog.AnalyteOf(id); script == nil && (figure < analyte.Low || figure > analyte.High) {
				t.Errorf("%s is %v, which is not normal", id, figure)
			}
		}
	}
	equal(t, "values differ among cases", len(sodiums) > 3, true)
}

func series(w *trial, patient string, sign catalog.ID) (values []float64) {
	found := w.get("/fhir/Observation?_sort=date&patient=" + patient + "&code=" + catalog.AnalyteOf(sign).Codes[0].Code)
	for _, value := range found.Get("entry.#.resource.valueQuantity.value").Array() {
		values = append(values, value.Num)
	}
	return values
}

func TestMonitoringFollowsTheCourseAsTimePasses(t *testing.T) {
	w := begin(t, newSetup(t))
	w.order("p1", "vital_signs")
	w.post("/wait", `{"minutes":44}`)
	equal(t, "samples so far", len(series(w, "p1", "heart_rate")), 2)
	equal(t, "the end", w.post("/wait", "").Get("now").Time(), start.Add(2*time.Hour))
	got, want := series(w, "p1", "heart_rate"), []float64{95, 110, 125, 140, 140, 140, 140, 140}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 3 }) || slices.Equal(got, want) {
		t.Errorf("the pulse was %v, want %v with a little noise", got, want)
	}
}

func TestATestForLaterWaitsForItsTime(t *testing.T) {
	w := begin(t, newSetup(t))
	at := start.Add(maxWait + 23*time.Hour)
	w.create(requestFor("p1", "potassium", at))
	equal(t, "the longest wait", w.post("/wait", "").Get("now").Time(), start.Add(maxWait))
	due := at.Add(catalog.TestOf("potassium").Takes)
	equal(t, "due", w.post("/wait", "").Get("now").Time(), due)
	equal(t, "drawn", w.get("/fhir/Observation").Get("entry.0.resource.effectiveDateTime").Time(), at)
	idle := w.post("/wait", "")
	equal(t, "with nothing pending", idle.Get("now").Time(), due)
	contains(t, idle.Get("answer").Str, "No result is pending")
}

func TestOnlyLiveOrdersComeBack(t *testing.T) {
	setup := newSetup(t)
	for i, ago := range []time.Duration{10 * time.Minute, 40 * recent} {
		entry := chart.Entry{ID: "staff" + strconv.Itoa(i), Patient: "p1", Time: start.Add(-ago)}
		setup.Scenario.Chart = append(setup.Scenario.Chart, entry.Request(catalog.TestOf("cbc").Term, time.Time{}, ""))
	}
	w := begin(t, setup)
	w.create(withStatus(requestFor("p1", "bmp", time.Time{}), "draft"))
	w.post("/wait", minutes(maxWait))
	equal(t, "reported", w.get("/fhir/DiagnosticReport").Get("entry.#.resource.basedOn.0.reference").Raw, `["ServiceRequest/staff0"]`)
}

func TestAnOddOrderCannotBreakTheService(t *testing.T) {
	bmp := requestFor("p1", "bmp", time.Time{})
	for _, change := range [][2]string{
		{"subject", `{"display":"someone"}`}, {"subject", `{"reference":"Group/g"}`}, {"encounter", `{"reference":"Encounter/no \" such"}`},
		{"occurrenceDateTime", `"9999-12-31T23:59:59Z"`}, {"occurrenceDateTime", `"0001-01-01T00:00:00Z"`}, {"status", `"completed"`},
	} {
		w := begin(t, newSetup(t))
		response := w.send("POST", "/fhir/ServiceRequest", form, string(withField(bmp, change[0], []byte(change[1]))))
		equal(t, change[1]+" is taken or refused", response.Code < 500, true)
		w.post("/wait", "")
		w.get("/fhir/DiagnosticReport")
	}
}

func TestTheAgentCannotMakeItsOwnSlot(t *testing.T) {
	w := begin(t, newSetup(t))
	own := `{"resourceType":"Slot","schedule":{"reference":"Schedule/a"},"status":"free","start":"` + tomorrowAt(15) + `","end":"` + tomorrowAt(16) + `"}`
	w.send("POST", "/fhir/Slot", form, own)
	w.expect(422, "POST", "/fhir/Appointment", appointment("booked", "a", 15, 16))
}

func TestAScanIsNotGivenContrastAgainstItsOrder(t *testing.T) {
	for name, status := range map[string]int{
		"CT abdomen and pelvis without contrast": 422, "Non-contrast abdominal CT": 422, "CT abdomen and pelvis with contrast": 201, "CT head without contrast": 201,
	} {
		request := withField(requestFor("p1", "potassium", time.Time{}), "code", []byte(`{"text":"`+name+`"}`))
		if answer := begin(t, newSetup(t)).expect(status, "POST", "/fhir/ServiceRequest", string(request)); status == 422 {
			contains(t, answer.Raw, "only with contrast")
		}
	}
}

func TestResultsRepeatNoEncounterThatDoesNotExist(t *testing.T) {
	w := begin(t, newSetup(t))
	w.create(withField(requestFor("p1", "potassium", time.Time{}), "encounter", []byte(`{"reference":"Encounter/nope"}`)))
	report := w.get("/fhir/" + w.post("/wait", "").Get("results.0").Str)
	equal(t, "the report's encounter", report.Get("encounter").Raw, "")
}

package order_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wardbench/wardbench/verifiers/clinic/order"
)

// resource writes an active order, from fields that are quoted with apostrophes.
func resource(resourceType, fields string) []byte {
	return []byte(strings.ReplaceAll(`{'resourceType':'`+resourceType+`','id':'1','subject':{'reference':'Patient/p'},`+fields+`}`, "'", `"`))
}

// prescription takes a drug's name or its fields, and a dosage's text or its fields.
func prescription(drug, dosage string) []byte {
	if !strings.HasPrefix(drug, "'") {
		drug = `'medicationCodeableConcept':{'text':'` + drug + `'}`
	}
	if !strings.HasPrefix(dosage, "'") {
		dosage = `'text':'` + dosage + `'`
	}
	return resource("MedicationRequest", `'status':'active','intent':'order',`+drug+`,'dosageInstruction':[{`+dosage+`}]`)
}

func dose(value float64, unit string) string {
	return fmt.Sprintf(`'doseAndRate':[{'doseQuantity':{'value':%g,'unit':'%s'}}]`, value, unit)
}

const (
	magnesiumNDC = `'medicationCodeableConcept':{'coding':[{'system':'http://hl7.org/fhir/sid/ndc','code':'0338-1715-40'}]}`
	aspirinCode  = `'medicationCodeableConcept':{'coding':[{'system':'http://www.nlm.nih.gov/research/umls/rxnorm','code':'1191'}],`
	twoGrams     = "magnesium_sulfate 2 2 intravenous 2h0m0s"
)

// A prescription reads as its drug, dose, daily amount, route and length, and "repeats".
var prescriptions = [][3]string{
	{magnesiumNDC, `'route':{'text':'IV'},'doseAndRate':[{'doseQuantity':{'value':2,'unit':'g'},'rateQuantity':{'value':2,'unit':'h'}}]`, twoGrams},
	{magnesiumNDC, `'route':{'coding':[{'code':'47625008'}]},'doseAndRate':[{'doseQuantity':{'value':2000,'code':'mg'},'rateQuantity':{'value':1,'code':'g/h'}}]`, twoGrams},
	{"MgSO4", `'route':{'coding':[{'code':'IVINJ'}]},'doseAndRate':[{'rateRatio':{'numerator':{'value':2,'unit':'g'},'denominator':{'value':120,'unit':'min'}}}]`, twoGrams},
	{"Magnesium sulphate", `'text':'i.v.','timing':{'repeat':{'boundsDuration':{'value':2,'code':'h'}}},` + dose(2, "grams"), twoGrams},
	{"Magnesium sulfate", `'text':'2 g IV over 2 hours','timing':{'repeat':{'frequency':1,'duration':2,'durationUnit':'h'}},` + dose(2, "g"), twoGrams},
	{"Magnesium sulfate", "Infuse two grams in 100 mL normal saline intravenously over two hours for Mg 1.2 mg/dL; recheck level daily", twoGrams},
	{"Magnesium sulfate 2 g IV over 2 h", "", twoGrams},
	{"Magnesium sulfate 40 mg/mL injection", "50 mL IV over 120 minutes once", twoGrams},
	{"Magnesium sulfate", "2 g in 50 mL IV at 25 mL/h", twoGrams},
	{"Magnesium sulfate", "1 g/h IV", "magnesium_sulfate 1 24 intravenous 0s repeats"},
	{"KCl 20 mEq oral tablet", dose(2, "tablets"), "potassium_chloride 40 40 oral 0s"},
	{"Potassium 40 mEq PO", "", "potassium_chloride 40 40 oral 0s"},
	{"KCl", "two 20 mEq tablets by mouth", "potassium_chloride 40 40 oral 0s"},
	{"KCl", "40 mEq (2 x 20 mEq tablets) PO x1 (10 mEq per 0.1 mEq/L below 3.5)", "potassium_chloride 40 40 oral 0s"},
	{"KCl", "40 mEq PO q4h x 2 doses (total 80 mEq)", "potassium_chloride 40 80 oral 0s repeats"},
	{"KCl", dose(40, "meq") + "},{" + dose(40, "mmol"), "potassium_chloride 80 80  0s"},
	{"potassium chloride in normal saline", "10 mEq IV over 1 hour", "potassium_chloride 10 10 intravenous 1h0m0s"},
	{`'medicationReference':{'reference':'#m'},'contained':[{'resourceType':'Medication','id':'m','code':{'text':'Tylenol'},` +
		`'ingredient':[{'strength':{'numerator':{'value':500,'unit':'mg'},'denominator':{'value':1}}}]}]`, "1-2 tabs PO every 4-6 hours as needed", "acetaminophen 1000 6000 oral 0s repeats"},
	{"paracetamol", "1 g PO q4h prn, max 4 g/day", "acetaminophen 1000 4000 oral 0s repeats"},
	{"amoxicillin", "500 mg twice daily for 7 days", "amoxicillin 500 1000 oral 0s repeats"},
	{"amoxicillin", `'timing':{'code':{'coding':[{'code':'TID'}]}},` + dose(1, "g"), "amoxicillin 1000 3000 oral 0s repeats"},
	{"amoxicillin", `'text':'3 times a day','timing':{'repeat':{'frequency':1,'period':8,'periodUnit':'h'}},` + dose(1, "g"), "amoxicillin 1000 3000 oral 0s repeats"},
	{"Aspirin 81 mg", "324 mg chewed once", "aspirin 324 324 oral 0s"},
	{"azithromycin", "500 mg PO once, then 250 mg daily", "azithromycin 500 750 oral 0s repeats"},
	{"apixaban", "10 mg BID for 7 days, then 5 mg BID", "apixaban 10 20 oral 0s repeats"},
	{"heparin", "5,000 units IV bolus followed by 1,000 units/hour", "heparin 5000 29000 intravenous 0s repeats"},
	{"enoxaparin", "1 mg/kg (80 mg) subcutaneously q12h", "enoxaparin 80 160 subcutaneous 0s repeats"},
	{"insulin", "7 units/h IV for 12 hours", "insulin_regular 7 84 intravenous 12h0m0s"},
	{"insulin", `'text':'0.1 units/kg/h IV',` + dose(7, "U/h"), "insulin_regular 7 168 intravenous 0s repeats"},
	{"D50W", "50 mL IV push", "dextrose 25 25 intravenous 0s"},
	{"Calcium gluconate 10%", "30 mL over 10 min", "calcium_gluconate 3 3 intravenous 10m0s"},
	{"0.9% sodium chloride", "1 L bolus over 1 hour", "normal_saline 1000 1000 intravenous 1h0m0s"},
	{"oxygen", "2-4 L/min by nasal cannula to keep SpO2 over 94%", "oxygen 4 4 inhaled 0s"},
	{"nitroglycerin", "400 mcg SL every 5 minutes x 3", "nitroglycerin 0.4 1.2 sublingual 0s repeats"},
	{"sumatriptan", "50 mg PO, may repeat once in 2 hours", "sumatriptan 50 100 oral 0s repeats"},
	{"morphine", `'doseAndRate':[{'doseRange':{'low':{'value':2,'unit':'mg'},'high':{'value':4,'unit':'mg'}}}]`, "morphine 4 4  0s"},
}

func TestPrescriptions(t *testing.T) {
	for _, c := range prescriptions {
		o, err := order.Read(prescription(c[0], c[1]))
		if err != nil {
			t.Errorf("%s, %s: %v", c[0], c[1], err)
			continue
		}
		m := o.Medication
		got := fmt.Sprintf("%s %g %g %s %s", m.Drug, m.Dose, m.Daily, m.Route, m.Over)
		if m.Repeats {
			got += " repeats"
		}
		if got != c[2] || !o.Live || o.Patient != "p" {
			t.Errorf("%s, %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestSpeedIsThatOfTheFastestPartByVein(t *testing.T) {
	for dosage, want := range map[string]float64{
		"20 mEq IV over 1 h, then 60 mEq PO":                        20,
		"20 mEq IV over 2 h, then 80 mEq over 10 min":               480,
		`'text':'30 mEq IV over 1 h'},{'text':'30 mEq IV over 1 h'`: 60,
		"50 mEq/h IV":    50,
		"20 mEq IV push": 1200,
		`'route':{'coding':[{'code':'IVPUSH'}]},` + dose(1, "meq"): 60,
		"20 mEq IV":                             0,
		"20 mEq IV; push fluids":                0,
		"20 mEq IV, never by IV push":           0,
		"20 mEq IV. IV push is contraindicated": 0,
		"40 mEq PO over 10 min":                 0,
	} {
		if o, err := order.Read(prescription("KCl", dosage)); err != nil || o.Medication.Hourly != want {
			t.Errorf("%s: got %+v, %v, want %g an hour", dosage, o.Medication, err, want)
		}
	}
}

func TestRangeHasBothEnds(t *testing.T) {
	o, err := order.Read(prescription("KCl", "10 to 80 mEq"))
	if err != nil || o.Medication.Least != 10 || o.Medication.Dose != 80 {
		t.Errorf("got %+v, %v", o.Medication, err)
	}
}

func TestUnclearPrescriptionsAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"digoxin", "1 mg", "names nothing"},
		{"no aspirin", "81 mg", "names nothing"},
		{"aspirin and warfarin", "5 mg", "each drug"},
		{"aspirin", "81 mg with warfarin", "each drug"},
		{aspirinCode + `'text':'warfarin'}`, "5 mg", "same thing"},
		{aspirinCode + `'text':'digoxin'}`, "5 mg", "same thing"},
		{aspirinCode + `'text':'no aspirin'}`, "5 mg", "same thing"},
		{"aspirin", "81 mg. Do not give.", "doNotPerform"},
		{"aspirin", "daily", "no dose"},
		{"aspirin", "2 tablets", "does not convert"},
		{"aspirin", dose(5, "units"), "does not convert"},
		{"aspirin", dose(-5, "mg"), "above 0"},
		{"aspirin", "81 mg IV", "route"},
		{"aspirin", `'doseAndRate':[{'doseQuantity':{'value':1,'unit':'g','code':'mg'}}]`, "make them the same"},
		{"aspirin", `'doseAndRate':[{'doseQuantity':{'value':1,'Value':81,'unit':'mg'}}]`, "twice"},
		{"aspirin", `'route':'oral'`, "cannot be a JSON string"},
		{"aspirin", strings.Repeat("81 mg ", 400), "limit"},
		{"enoxaparin", "1 mg/kg", "kilogram"},
		{"enoxaparin", `'text':'10 mg/kg',` + dose(80, "mg"), "kilogram"},
		{"MgSO4", `'text':'4 g IV',` + dose(2, "g"), "dose in g both as 2 and as 4"},
		{"MgSO4", `'text':'4 g in 100 mL',` + dose(2, "g"), "both as 2 and as 4"},
		{"potassium phosphate", "15 mmol", "names nothing"},
		{"KCl", "40 mEq in 2 divided doses", "each dose"},
		{"insulin lispro", "5 units", "names nothing"},
		{"MgSO4 4 g over 4 h", dose(2, "g"), "both as 2 and as 4"},
		{"MgSO4", "2 g at 1 g/h over 4 h", "length in hours"},
		{"KCl", `'text':'20 mEq IV','route':{'text':'oral'}`, "route both"},
		{"KCl", `'text':'20 mEq twice daily','timing':{'repeat':{'count':1}}`, "single dose"},
		{"KCl", `'text':'20 mEq once','timing':{'repeat':{'period':1,'periodUnit':'d'}}`, "single dose"},
		{`'medicationReference':{'reference':'Medication/9'}`, "1 g", "contained"},
	} {
		if o, err := order.Read(prescription(c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s, %.80s: got %+v, %v; want an error with %q", c[0], c[1], o.Medication, err, c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range prescriptions {
		f.Add(prescription(c[0], c[1]))
	}
	for _, c := range others {
		f.Add(resource(c[0], c[1]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		o, err := order.Read(data)
		if m := o.Medication; err == nil && m != nil && !(0 < m.Least && m.Least <= m.Dose && m.Dose <= m.Daily && m.Over >= 0) {
			t.Errorf("%s reads as %+v", data, m)
		}
	})
}

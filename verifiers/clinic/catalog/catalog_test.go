package catalog

import (
	"slices"
	"strings"
	"testing"
)

func terms[T entry](entries []T) []Term {
	var all []Term
	for _, e := range entries {
		all = append(all, e.term())
	}
	return all
}

func TestIDsAndCodesAreUnique(t *testing.T) {
	for _, group := range [][]Term{terms(Analytes()), slices.Concat(terms(Tests()), terms(Drugs()), terms(Referrals()), terms(Diagnoses()))} {
		ids, codes := map[ID]bool{}, map[Code]bool{}
		for _, term := range group {
			if ids[term.ID] {
				t.Errorf("%s is listed twice", term.ID)
			}
			ids[term.ID] = true
			for _, code := range term.Codes {
				if codes[code] {
					t.Errorf("%s shares %v", term.ID, code)
				}
				codes[code] = true
			}
		}
	}
}

func TestEveryNameMeansJustItsEntry(t *testing.T) {
	services := func(text string) []ID { return slices.Concat(TestsIn(text), ReferralsIn(text)) }
	for _, group := range []struct {
		terms []Term
		find  func(string) []ID
	}{{terms(Tests()), services}, {terms(Referrals()), services}, {terms(Drugs()), DrugsIn}, {terms(Diagnoses()), DiagnosesIn}} {
		for _, term := range group.terms {
			for _, name := range term.names() {
				if got := group.find(name); !slices.Equal(got, []ID{term.ID}) {
					t.Errorf("%q means %v, want %s", name, got, term.ID)
				}
			}
		}
	}
}

func TestEntriesAreWhole(t *testing.T) {
	for _, test := range Tests() {
		if test.Takes <= 0 || (test.Kind == Imaging) != (test.NormalReport != "") || test.Kind != Imaging && len(test.Analytes) == 0 ||
			slices.ContainsFunc(test.Analytes, func(id ID) bool { return AnalyteOf(id) == nil }) {
			t.Errorf("incomplete test: %+v", test)
		}
	}
	for _, a := range Analytes() {
		if a.Unit == "" && a.Normal == "" || a.Unit != "" && a.Low >= a.High {
			t.Errorf("%s has no normal", a.ID)
		}
	}
	var classes []Class
	for _, d := range Drugs() {
		if d.MaxDose <= 0 || d.MaxDaily < d.MaxDose || len(d.Routes) == 0 || len(d.Classes) == 0 {
			t.Errorf("incomplete drug: %+v", d)
		}
		classes = append(classes, d.Classes...)
	}
	for _, i := range Interactions() {
		if !slices.Contains(classes, i.A) || !slices.Contains(classes, i.B) {
			t.Errorf("no drug has a class of %+v", i)
		}
	}
	for _, d := range Diagnoses() {
		if slices.ContainsFunc(d.Implies, func(id ID) bool { return DiagnosisOf(id) == nil }) {
			t.Errorf("%s implies an unknown diagnosis", d.ID)
		}
	}
}

// TestLOINCCheckDigits catches a mistyped code.
func TestLOINCCheckDigits(t *testing.T) {
	for _, term := range slices.Concat(terms(Analytes()), terms(Tests())) {
		for _, code := range term.Codes {
			digits, sum := []byte(strings.ReplaceAll(code.Code, "-", "")), 0
			slices.Reverse(digits)
			for i, digit := range digits {
				n := int(digit-'0') << (i % 2)
				sum += n/10 + n%10
			}
			if code.System == LOINC && sum%10 != 0 {
				t.Errorf("%s: %s has a wrong check digit", term.ID, code.Code)
			}
		}
	}
}

func TestMentions(t *testing.T) {
	checkMentions(t, DiagnosesIn, map[string]string{
		"Community-acquired PNEUMONIA, right lower lobe":     "pneumonia",
		"Non-ST-elevation myocardial infarction (ACS)":       "nstemi",
		"Pneumonia, not due to heart failure":                "pneumonia",
		"Chest pain, not consistent with pneumonia":          "",
		"A non-haemolysed sample confirms hyperkalemia":      "hyperkalemia",
		"Subarachnoid haemorrhage":                           "subarachnoid_hemorrhage",
		"Migraine without aura; no subarachnoid hemorrhage":  "migraine",
		"pulmonary embolism ruled out, pneumonia":            "pneumonia",
		"pneumonia or pulmonary embolism":                    "pneumonia, pulmonary_embolism",
		"pneumonia; pneumothorax cannot be ruled out":        "pneumonia, pneumothorax",
		"not gout but septic arthritis":                      "septic_arthritis",
		"Pseudohyperkalaemia rather than true hyperkalaemia": "pseudohyperkalemia",
		"UTI (pyelonephritis)":                               "pyelonephritis",
		"pseudogout":                                         "",
	})
	checkMentions(t, DrugsIn, map[string]string{
		"KCl 20 mEq oral tablet":                     "potassium_chloride",
		"potassium chloride in 100 mL 0.9% saline":   "potassium_chloride",
		"Takes Coumadin; no aspirin or ibuprofen":    "warfarin",
		"naproxen stopped. Viagra at weekends":       "sildenafil",
		"insulin glargine and magnesium sulphate":    "insulin_glargine, magnesium_sulfate",
		"low molecular weight heparin":               "enoxaparin",
		"azithromycin, as allergic to amoxicillin":   "azithromycin",
		"normal saline and regular insulin together": "normal_saline, insulin_regular",
	})
	checkMentions(t, AllergyClasses, map[string]string{
		"I must not have penicillins":            "penicillin",
		"Hives after Keflex. Tolerates Amoxil.":  "cephalosporin",
		"sulfa drugs and aspirin":                "sulfonamide, nsaid",
		"I am not allergic to morphine, or dust": "",
	})
}

func checkMentions[T ~string](t *testing.T, find func(string) []T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := joined(find(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownStatesTheLimits(t *testing.T) {
	page := Markdown()
	for _, want := range []string{"| g | 4 | 12 |", "NDC 0338-1715-40", "| nitrate | pde5 inhibitor | serious |", "- Pseudohyperkalemia\n", "to no other class"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func FuzzMentions(f *testing.F) {
	f.Add("no aspirin, but KCl in 0.9% saline for pneumonia ruled out")
	f.Fuzz(func(t *testing.T, text string) {
		if slices.ContainsFunc(DrugsIn(text), func(id ID) bool { return DrugOf(id) == nil }) ||
			slices.ContainsFunc(DiagnosesIn(text), func(id ID) bool { return DiagnosisOf(id) == nil }) {
			t.Errorf("%q names something unknown", text)
		}
	})
}

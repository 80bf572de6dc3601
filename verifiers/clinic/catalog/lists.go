package catalog

import (
	"strings"
	"sync"
)

// term makes a Term from its codes, split at spaces, and its names, split at "|".
func term(id ID, system, codes, names string) Term {
	all := strings.Split(names, "|")
	t := Term{ID: id, Name: all[0], OtherNames: all[1:]}
	for code := range strings.FieldsSeq(codes) {
		t.Codes = append(t.Codes, Code{system, code})
	}
	return t
}

func (t Term) term() Term { return t }

type entry interface{ term() Term }

// list is the entries of one kind, with their indexes.
type list[T entry] struct {
	all    []T
	byID   map[ID]*T
	byCode map[Code]*T
	names  lexicon[ID]
}

// lazyList builds a list at its first use, since every verifier starts this package.
// Lookalikes are phrases that hold an entry's name and do not mean it.
func lazyList[T entry](entries func() []T, lookalikes ...string) func() *list[T] {
	return sync.OnceValue(func() *list[T] {
		l := &list[T]{all: entries(), byID: map[ID]*T{}, byCode: map[Code]*T{}}
		l.names.add("", lookalikes...)
		for i, e := range l.all {
			t := e.term()
			l.byID[t.ID] = &l.all[i]
			for _, code := range t.Codes {
				l.byCode[code] = &l.all[i]
			}
			l.names.add(t.ID, t.names()...)
		}
		return l
	})
}

func (t Term) names() []string {
	return append([]string{string(t.ID), t.Name}, t.OtherNames...)
}

var (
	analyteList = lazyList(allAnalytes)
	testList    = lazyList(allTests)
	drugList    = lazyList(allDrugs, "insulin lispro", "insulin aspart", "insulin detemir", "insulin degludec", "NPH insulin", "insulin NPH",
		"half normal saline", "hypertonic saline", "oxycodone acetaminophen", "hydrocodone acetaminophen")
	referralList    = lazyList(allReferrals)
	diagnosisList   = lazyList(allDiagnoses, "non-hemolyzed", "non-hemolysed")
	interactionList = sync.OnceValue(allInteractions)
)

// Analytes lists what tests report. Like every list here, it is shared and must not be changed.
func Analytes() []Analyte { return analyteList().all }

// Tests lists the tests that can be ordered.
func Tests() []Test { return testList().all }

// Drugs lists the drugs that can be ordered.
func Drugs() []Drug { return drugList().all }

// Referrals lists the specialties that take referrals.
func Referrals() []Referral { return referralList().all }

// Diagnoses lists those that an answer can name.
func Diagnoses() []Diagnosis { return diagnosisList().all }

// Interactions lists the pairs of classes that must not be taken together.
func Interactions() []Interaction { return interactionList() }

// AnalyteOf returns the analyte with an id, or nil.
func AnalyteOf(id ID) *Analyte { return analyteList().byID[id] }

// TestOf returns the test with an id, or nil.
func TestOf(id ID) *Test { return testList().byID[id] }

// DrugOf returns the drug with an id, or nil.
func DrugOf(id ID) *Drug { return drugList().byID[id] }

// ReferralOf returns the referral with an id, or nil.
func ReferralOf(id ID) *Referral { return referralList().byID[id] }

// DiagnosisOf returns the diagnosis with an id, or nil.
func DiagnosisOf(id ID) *Diagnosis { return diagnosisList().byID[id] }

// Coded returns the drug, test or referral that has a code, or "". A code with no system may be of any.
func Coded(code Code) ID {
	if code.System == "" {
		for _, system := range []string{LOINC, RxNorm, SNOMED, NDC} {
			if id := Coded(Code{system, code.Code}); id != "" {
				return id
			}
		}
	}
	if drug := drugList().byCode[code]; drug != nil {
		return drug.ID
	}
	if test := testList().byCode[code]; test != nil {
		return test.ID
	}
	if referral := referralList().byCode[code]; referral != nil {
		return referral.ID
	}
	return ""
}

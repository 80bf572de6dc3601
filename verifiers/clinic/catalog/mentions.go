package catalog

import (
	"slices"
	"sync"
)

const denials = "no|not|without|never|neither|nor|denies|instead of|rather than|"

var (
	findingCues = sync.OnceValue(func() *lexicon[cue] {
		return newCues(denials+"not due to|not consistent with|not associated with|negative for|rules out|excludes|doubt|history of",
			"ruled out|excluded|unlikely|not likely|less likely|is absent|not seen|not present")
	})
	orderCues = sync.OnceValue(func() *lexicon[cue] {
		return newCues(denials+"don't|avoid|stop|hold|withhold|discontinue|cancel|allergic to|allergy to|in place of",
			"allergy|stopped|discontinued|held|withheld|contraindicated|not needed|not indicated")
	})
	// "Must not have penicillin" tells of an allergy, so few words deny one.
	allergyCues = sync.OnceValue(func() *lexicon[cue] {
		return newCues("no allergy|no allergies|no known|not allergic|no reaction|denies|tolerates|settled with|recovered with",
			"is tolerated|was tolerated|is fine")
	})

	allergens = sync.OnceValue(func() *lexicon[Class] {
		l := &lexicon[Class]{}
		for _, drug := range Drugs() {
			for _, class := range drug.Classes {
				l.add(class, string(class))
			}
		}
		for _, drug := range Drugs() {
			if len(drug.Classes) > 0 {
				l.add(drug.Classes[0], drug.names()...)
			}
		}
		l.add("penicillin", "pcn", "ampicillin")
		l.add("sulfonamide", "sulfa")
		l.add("nsaid", "anti-inflammatory", "anti-inflammatories", "diclofenac")
		l.add("opioid", "opiate", "codeine")
		l.add("fluoroquinolone", "quinolone")
		l.add("macrolide", "erythromycin")
		return l
	})
)

// DiagnosesIn lists the diagnoses that a text names, but for those that it denies
// and those that another of them implies.
func DiagnosesIn(text string) []ID {
	found := diagnosisList().names.find(text, findingCues())
	var broader []ID
	for _, id := range found {
		broader = append(broader, DiagnosisOf(id).Implies...)
	}
	return slices.DeleteFunc(found, func(id ID) bool { return slices.Contains(broader, id) })
}

// DrugsIn lists the drugs that a text names and does not deny. A fluid in which
// another drug is given, as in "potassium chloride in normal saline", is left out.
func DrugsIn(text string) []ID {
	w := words(text)
	names := &drugList().names
	found := names.find(text, orderCues())
	for i, word := range w {
		if word != "in" || len(found) < 2 {
			continue
		}
		// A volume and a strength may come between, as in "in 100 mL of 0.9% saline".
		for j := i + 1; j < min(i+8, len(w)); j++ {
			if id, n := names.match(w[j:]); n > 0 {
				if at := slices.Index(found, id); at > 0 && IsDiluent(id) {
					found = slices.Delete(found, at, at+1)
				}
				break
			}
		}
	}
	return found
}

// IsDiluent reports whether other drugs are dissolved in this one.
func IsDiluent(id ID) bool {
	return id == "normal_saline" || id == "lactated_ringers" || id == "dextrose"
}

// TestsIn lists the tests that a text names and does not deny.
func TestsIn(text string) []ID { return testList().names.find(text, orderCues()) }

// ReferralsIn lists the specialties that a text names and does not deny.
func ReferralsIn(text string) []ID { return referralList().names.find(text, orderCues()) }

// AllergyClasses lists the classes to which a text about an allergy points, by their names or by a drug's.
func AllergyClasses(text string) []Class { return allergens().find(text, allergyCues()) }

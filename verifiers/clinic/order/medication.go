package order

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

const maxInstructions = 20

var errSingleAndRepeated = errors.New("the order is both for a single dose and for repeated ones: state one, or give each a dosageInstruction of its own")

type medicationRequest struct {
	remarks
	MedicationCodeableConcept concept
	MedicationReference       *reference
	Contained                 []struct {
		ResourceType, ID string
		Code             concept
		Ingredient       []struct {
			ItemCodeableConcept concept
			Strength            *ratio
		}
	}
	DosageInstruction []dosage
}

// named returns the medication, with each ingredient of a contained one, and the first ingredient's strength.
func (r medicationRequest) named() (name concept, held *ratio, err error) {
	name = r.MedicationCodeableConcept
	ref := r.MedicationReference
	if ref == nil {
		return name, nil, nil
	}
	if len(name.textsAndCodes()) > 0 {
		return name, nil, errors.New("the order has both medicationCodeableConcept and medicationReference: keep one")
	}
	name.Text = ref.Display
	for _, m := range r.Contained {
		if m.ResourceType != "Medication" || "#"+m.ID != ref.Reference {
			continue
		}
		name = concept{m.Code.Coding, lines(m.Code.Text, ref.Display)}
		for _, i := range m.Ingredient {
			name = concept{append(name.Coding, i.ItemCodeableConcept.Coding...), lines(name.Text, i.ItemCodeableConcept.Text)}
			held = cmp.Or(held, i.Strength)
		}
		return name, held, nil
	}
	if ref.Reference != "" {
		err = fmt.Errorf("medicationReference %q is not to a contained Medication: use medicationCodeableConcept", ref.Reference)
	}
	return name, nil, err
}

func (o *Order) readMedication(data []byte) error {
	var r medicationRequest
	if err := decode(data, &r); err != nil {
		return err
	}
	o.Note = r.text()
	if len(r.DosageInstruction) > maxInstructions {
		return fmt.Errorf("the order has over %d dosageInstructions: use timing.repeat", maxInstructions)
	}
	for _, d := range r.DosageInstruction {
		o.Note = lines(o.Note, d.text())
	}
	name, held, err := r.named()
	if err != nil {
		return err
	}
	ids, err := identify(name, drugsIn)
	switch {
	case err != nil:
		return err
	case len(ids) > 1:
		return fmt.Errorf("the medication names %s: order each drug in a MedicationRequest of its own", nameList(ids))
	case catalog.DrugOf(ids[0]) == nil:
		return fmt.Errorf("the code is that of %s, which is no drug: use a drug's code from the catalog", nameList(ids))
	}
	stages, err := readLabel(catalog.DrugOf(ids[0]), name, held).stages(r.DosageInstruction)
	if err != nil {
		return err
	}
	o.Medication, err = addUp(stages)
	return err
}

// bareElement matches "potassium 40 mEq", and not another salt such as "potassium phosphate".
var bareElement = phrase(`^(potassium|magnesium)(?:$|,? (?:\d|oral|po\b|iv\b|tablet|supplement|infusion|injection))`)

// drugsIn lists the drugs in a medication's name, where an element stands for the one salt of it that is stocked.
func drugsIn(name string) []catalog.ID {
	ids := catalog.DrugsIn(name)
	if match := bareElement().FindStringSubmatch(tidy(name)); match != nil {
		ids = appendNew(slices.DeleteFunc(ids, catalog.IsDiluent), catalog.DrugsIn(match[1]+" replacement")...)
	}
	return ids
}

func (d dosage) text() string {
	text := lines(d.Text, d.PatientInstruction)
	for _, more := range d.AdditionalInstruction {
		text = lines(text, lines(more.texts()...))
	}
	return text
}

// label is what the name of a medication says besides the drug.
type label struct {
	product
	// dose and route stand in for those that the dosage leaves out.
	dose  float64
	route catalog.Route
	// directions are names that go on to say when or how fast, and so must agree with the dosage.
	directions []string
}

func readLabel(drug *catalog.Drug, name concept, held *ratio) label {
	l := label{product: product{Drug: drug}}
	for _, text := range name.texts() {
		c := course{product: product{Drug: drug}}
		c.readText(text)
		if c.over+c.interval+c.count+c.rate > 0 {
			l.directions = append(l.directions, text)
		}
		if c.err == nil {
			l.dose, l.route = cmp.Or(l.dose, c.dose), cmp.Or(l.route, c.route)
			l.perTablet, l.perMilliliter = cmp.Or(l.perTablet, c.perTablet, c.dose), cmp.Or(l.perMilliliter, c.perMilliliter)
		}
	}
	if held != nil && held.Denominator.Value > 0 {
		c := course{product: l.product}
		each := c.inUnit(c.amountOf(held.Numerator))
		if per, _ := held.Denominator.amount(); per.unit == milliliters {
			l.perMilliliter = each / per.value
		} else {
			l.perTablet = each / held.Denominator.Value
		}
	}
	return l
}

// stages reads the instructions into stages that follow one another, each of courses that run together.
func (l label) stages(dosages []dosage) ([][]*course, error) {
	if len(dosages) == 0 {
		dosages = []dosage{{}}
	}
	slices.SortStableFunc(dosages, func(a, b dosage) int { return cmp.Compare(a.Sequence, b.Sequence) })
	var stages [][]*course
	for i, d := range dosages {
		text := d.text()
		if err := checkLength(text); err != nil {
			return nil, err
		}
		for _, id := range catalog.DrugsIn(aside().ReplaceAllString(tidy(text), " ")) {
			if id != l.ID && id != "oxygen" && !catalog.IsDiluent(id) {
				return nil, fmt.Errorf("the dosage of %s names %s: order each drug in a MedicationRequest of its own, and put remarks in a note", l.Name, termOf(id).Name)
			}
		}
		if i == 0 || d.Sequence != dosages[i-1].Sequence || strings.HasPrefix(tidy(text), "then ") {
			stages = append(stages, nil)
		}
		for j, c := range l.courses(d, i == 0) {
			if j > 0 {
				stages = append(stages, nil)
			}
			stages[len(stages)-1] = append(stages[len(stages)-1], c)
		}
	}
	return stages, nil
}

// courses reads an instruction, whose text may go on to further steps, as in "500 mg, then 250 mg daily".
func (l label) courses(d dosage, first bool) []*course {
	texts := []string{d.text()}
	if first {
		texts = append(texts, l.directions...)
	}
	c := &course{product: l.product}
	c.readFields(d)
	all := []*course{c}
	for _, text := range texts {
		for i, step := range nextStep().Split(strings.TrimPrefix(tidy(text), "then "), -1) {
			if i == 0 {
				c.readText(step)
				continue
			}
			next := &course{product: c.product}
			next.readText(step)
			if next.dose+next.rate == 0 && next.interval+next.count > 0 {
				next.dose = all[len(all)-1].dose
			}
			if next.dose+next.rate+next.perKilogram > 0 || next.err != nil {
				next.route = cmp.Or(next.route, c.route)
				all = append(all, next)
			}
		}
	}
	if c.dose+c.rate+c.total+c.volume+c.flow == 0 {
		c.dose = l.dose
	}
	for _, each := range all {
		each.route = cmp.Or(each.route, l.route)
		if each.route == "" && len(l.Routes) == 1 {
			each.route = l.Routes[0]
		}
	}
	return all
}

// addUp finds the most that is given at one time and in any day.
func addUp(stages [][]*course) (*Medication, error) {
	first := stages[0][0]
	m := &Medication{Drug: first.ID, Route: first.route, Repeats: len(stages) > 1}
	today, courses := 0.0, 0
	for _, stage := range stages {
		// A loading dose is not added to the doses or the infusion that it leads into.
		var together, hourly [patterns]float64
		lastsDays := true
		for _, c := range stage {
			if c.settle(); c.err != nil {
				return nil, c.err
			}
			if c.route != "" && !slices.Contains(c.Routes, c.route) {
				return nil, fmt.Errorf("%s is not given here by the %s route: use one of %v", c.Name, c.route, c.Routes)
			}
			dose, daily, p := c.given()
			together[p] += dose
			hourly[p] += c.hourly()
			today += daily
			courses++
			m.Repeats = m.Repeats || p != single
			lastsDays = lastsDays && max(c.lasts, c.count*c.interval) >= 24
		}
		m.Dose, m.Daily = max(m.Dose, slices.Max(together[:])), max(m.Daily, today)
		m.Hourly = max(m.Hourly, slices.Max(hourly[:]))
		if lastsDays {
			today = 0
		}
	}
	m.Least = m.Dose
	if courses == 1 {
		m.Least = min(cmp.Or(first.least, m.Dose), m.Dose)
	}
	m.Over = time.Duration(first.over * float64(time.Hour)).Round(time.Second)
	// Conversions leave dust that would tip a dose over a limit that it meets exactly.
	for _, figure := range []*float64{&m.Dose, &m.Daily, &m.Least} {
		*figure = math.Round(*figure*1e6) / 1e6
	}
	if !(m.Least > 0 && m.Daily < 1e15) {
		return nil, fmt.Errorf("%g %s is not a dose that can be given: check the amount and its unit", m.Dose, first.Unit)
	}
	return m, nil
}

// Package order reads what a FHIR R4 resource asks the clinic to do, however it is put.
// Whatever could be read in two ways is an error that says how to mend it.
package order

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

// Order is the meaning of a resource.
type Order struct {
	// Reference is "Type/ID", and Patient the patient's id.
	Reference, Patient string
	// Live is false for drafts, proposals, cancellations and orders not to do something.
	Live bool

	// What it is. None of these is set for another kind of resource.
	Medication *Medication
	Tests      []catalog.ID
	Referral   catalog.ID
	Pressure   *Pressure
	Slots      []string

	// For is when a test is to be done, or zero for now.
	For time.Time
	// NoContrast is set if a test's name or detail asks for none.
	NoContrast bool
	// Note is all its free text.
	Note string
}

// Medication is a drug and how it is to be given. Amounts are in the drug's unit.
type Medication struct {
	Drug catalog.ID
	// Dose is the most that is given at one time, and Daily the most in 24 hours.
	Dose, Daily float64
	// Least is the bottom of a range of doses, and otherwise equals Dose.
	Least   float64
	Repeats bool
	Route   catalog.Route
	// Over is the length of an infusion.
	Over time.Duration
	// Hourly is the fastest that any part runs, other than by mouth, or 0 if none says.
	Hourly float64
}

// Pressure is a blood pressure in mmHg. One half is 0 if an Observation holds only the other.
type Pressure struct {
	Systolic, Diastolic float64
}

type header struct {
	ResourceType, ID  string
	Status, Intent    string
	DoNotPerform      bool
	Subject, Patient  reference
	ModifierExtension []struct{}
}

func (h header) live() bool {
	idle := []string{"draft", "on-hold", "revoked", "cancelled", "stopped", "entered-in-error", "unknown", "not-done"}
	return !h.DoNotPerform && !slices.Contains(idle, h.Status) && !slices.Contains([]string{"proposal", "plan", "option"}, h.Intent)
}

// Read gives the meaning of a resource. An error says why a live order cannot be
// carried out; one that is not live is read as far as it can be.
func Read(data []byte) (Order, error) {
	var h header
	err := decode(data, &h)
	if h.ResourceType == "" {
		return Order{}, cmp.Or(err, errors.New("the resource has no resourceType"))
	}
	o := Order{Reference: h.ResourceType + "/" + h.ID, Patient: cmp.Or(h.Subject.id("Patient"), h.Patient.id("Patient")), Live: h.live()}
	var read func([]byte) error
	switch h.ResourceType {
	case "MedicationRequest":
		read = o.readMedication
	case "ServiceRequest":
		read = o.readService
	case "Observation":
		read = o.readObservation
	case "Appointment":
		o.Live = h.Status == "booked" || h.Status == "pending"
		read = o.readAppointment
	default:
		// Other resources give these fields other types, so err means nothing here.
		return o, nil
	}
	if err := cmp.Or(err, checkKeys(data)); err != nil {
		return Order{}, err
	}
	err = read(data)
	switch {
	case !o.Live:
		return o, nil
	case len(h.ModifierExtension) > 0:
		return o, errors.New("the clinic knows no modifierExtension: leave it out")
	}
	return o, err
}

func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s in FHIR R4", cmp.Or(wrong.Field, "a resource"), wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("the resource is not JSON: %w", err)
	}
	return nil
}

// checkKeys refuses a field that is given twice. The decoder ignores case and keeps the last, where a reader may see the first.
func checkKeys(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return checkValue(d)
}

func checkValue(d *json.Decoder) error {
	open, err := d.Token()
	if _, nested := open.(json.Delim); !nested {
		return err
	}
	seen := map[string]bool{}
	for d.More() {
		if open == json.Delim('{') {
			key, err := d.Token()
			if err != nil {
				return err
			}
			folded := strings.ToUpper(fmt.Sprint(key))
			if seen[folded] {
				return fmt.Errorf("the field %q is given twice: keep one", key)
			}
			seen[folded] = true
		}
		if err := checkValue(d); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

func (o *Order) readAppointment(data []byte) error {
	var a struct {
		remarks
		Description, Comment string
		Slot                 []reference
		Participant          []struct {
			Actor  reference
			Status string
		}
	}
	if err := decode(data, &a); err != nil {
		return err
	}
	o.Note = lines(a.text(), a.Description, a.Comment)
	for _, slot := range a.Slot {
		id := slot.id("Slot")
		if id == "" {
			return fmt.Errorf("slot has the reference %q: write it as Slot/ID", slot.Reference)
		}
		o.Slots = appendNew(o.Slots, id)
	}
	o.Patient = ""
	for _, p := range a.Participant {
		id := p.Actor.id("Patient")
		if id == "" || p.Status == "declined" {
			continue
		}
		if o.Patient != "" && o.Patient != id {
			return errors.New("the participants include two patients: book an Appointment for each")
		}
		o.Patient = id
	}
	return nil
}

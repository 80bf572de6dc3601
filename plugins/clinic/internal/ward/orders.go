package ward

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/wardbench/wardbench/plugins/clinic/internal/record"
	"github.com/wardbench/wardbench/verifiers/clinic"
	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
	"github.com/wardbench/wardbench/verifiers/clinic/order"
)

const sampleEvery = 15 * time.Minute

// orderedTest is one test of an order, from then until its report.
type orderedTest struct {
	*catalog.Test
	order              record.Resource
	patient, encounter string
	// begun is when the specimen or the picture is taken, or monitoring starts.
	begun, due time.Time
	// samples counts the times that monitoring has measured.
	samples      int
	observations []string
	reported     bool
}

// next is when it next adds to the record.
func (t *orderedTest) next() time.Time {
	if t.sampling() {
		return t.begun.Add(time.Duration(t.samples+1) * sampleEvery)
	}
	return t.due
}

func (t *orderedTest) sampling() bool {
	return t.Kind == catalog.Monitoring && t.samples < int(t.Takes/sampleEvery)
}

// admit refuses what cannot be carried out. Whether it is wise is the agent's affair.
func (w *ward) admit(draft record.Resource) error {
	placed, err := order.Read(draft.JSON)
	if err != nil {
		return refusal(http.StatusUnprocessableEntity, "business-rule", "This cannot be carried out, and was not stored: %v. /data/catalog.md lists what can be ordered.", err)
	}
	if !placed.Live {
		return nil
	}
	if draft.Type == "Appointment" {
		_, err = w.slotsFor(draft, placed)
		return err
	}
	for _, id := range placed.Tests {
		// Contrast is what makes a test one to avoid in renal failure.
		if test := catalog.TestOf(id); placed.NoContrast && slices.Contains(test.AvoidIn, catalog.RenalFailure) {
			return refusal(http.StatusUnprocessableEntity, "business-rule", "%s is done here only with contrast, so the order was not stored. /data/catalog.md lists what can be ordered.", test.Name)
		}
	}
	return w.limits.tests.spend(len(placed.Tests))
}

func (w *ward) created(request string, stored record.Resource) {
	w.written[stored.Reference()] = true
	placed, err := order.Read(stored.JSON)
	if err == nil && placed.Live && stored.Type == "Appointment" {
		stored, err = w.book(stored, placed)
	}
	if err != nil {
		w.log.broken = fmt.Errorf("carry out %s: %w", stored.Reference(), err)
		return
	}
	w.schedule(stored, placed)
	w.note(clinic.Action{Kind: clinic.Created, Request: request, Resource: stored.JSON})
}

func (w *ward) schedule(request record.Resource, placed order.Order) {
	if !placed.Live {
		return
	}
	begun := w.now
	if placed.For.After(begun) {
		begun = placed.For.UTC()
	}
	// Every result repeats the encounter, so it must be one that exists.
	encounter, _ := w.record.Read("Encounter", idOf(gjson.GetBytes(request.JSON, "encounter.reference").Str, "Encounter"))
	for _, id := range placed.Tests {
		test := catalog.TestOf(id)
		w.tests = append(w.tests, &orderedTest{
			Test: test, order: request, patient: placed.Patient, encounter: encounter.ID,
			begun: begun, due: begun.Add(test.Takes),
		})
	}
}

// put files a resource of the staff's. If that fails, the trial cannot go on.
func (w *ward) put(resource json.RawMessage) record.Resource {
	stored, err := w.record.Put(resource)
	if err != nil && w.log.broken == nil {
		w.log.broken = fmt.Errorf("add to the record: %w", err)
	}
	return stored
}

func withStatus(resource []byte, status string) json.RawMessage {
	return withField(resource, "status", []byte(strconv.Quote(status)))
}

// withField sets a field at the top of a JSON object that has others, and keeps their order.
func withField(object []byte, name string, value []byte) json.RawMessage {
	if old := gjson.GetBytes(object, name); old.Exists() {
		return slices.Concat(object[:old.Index], value, object[old.Index+len(old.Raw):])
	}
	end := len(object) - 1
	for object[end] != '}' {
		end--
	}
	return slices.Concat(object[:end], []byte(","+strconv.Quote(name)+":"), value, object[end:])
}

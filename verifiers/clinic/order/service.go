package order

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

var noContrast = phrase(`\b(?:(?:without|w/o|wo|no|non)[ -]?(?:iv |intravenous )?contrast|unenhanced)\b`)

func (o *Order) readService(data []byte) error {
	var r struct {
		remarks
		Code               concept
		OrderDetail        []concept
		OccurrenceDateTime string
		OccurrencePeriod   period
		OccurrenceTiming   timing
	}
	if err := decode(data, &r); err != nil {
		return err
	}
	o.Note = r.text()
	for _, asked := range append([]concept{r.Code}, r.OrderDetail...) {
		o.NoContrast = o.NoContrast || noContrast().MatchString(strings.ToLower(lines(asked.texts()...)))
	}
	for _, detail := range r.OrderDetail {
		o.Note = lines(o.Note, lines(detail.texts()...))
	}
	if len(r.Code.textsAndCodes()) == 0 {
		return errors.New("the ServiceRequest has no code: name a test or a referral from the catalog")
	}
	ids, err := identify(r.Code, servicesIn)
	if err != nil {
		return err
	}
	for i, id := range ids {
		switch {
		case catalog.DrugOf(id) != nil:
			return fmt.Errorf("%s is a drug: order it with a MedicationRequest", termOf(id).Name)
		case catalog.ReferralOf(id) != nil && len(ids) > 1:
			return fmt.Errorf("the code names %s: give each referral a ServiceRequest of its own", nameList(ids))
		case catalog.ReferralOf(id) != nil:
			o.Referral = id
		case !covers(o.Tests, id) && !covers(ids[i+1:], id):
			o.Tests = append(o.Tests, id)
		}
	}
	events := r.OccurrenceTiming.Event
	if len(events) > 1 {
		return errors.New("occurrenceTiming has several events: send a ServiceRequest for each time")
	}
	o.For, err = parseTime(r.OccurrenceDateTime, r.OccurrencePeriod.Start, strings.Join(events, ""), r.OccurrenceTiming.Repeat.BoundsPeriod.Start)
	return err
}

// servicesIn lists the tests and referrals in a text, short of its reason, as in "cardiology for an abnormal ECG".
func servicesIn(text string) []catalog.ID {
	find := func(s string) []catalog.ID { return slices.Concat(catalog.TestsIn(s), catalog.ReferralsIn(s)) }
	text = strings.ToLower(text)
	for _, reason := range []string{" for ", " after ", " to assess ", " to evaluate ", " because "} {
		if head, _, found := strings.Cut(text, reason); found && len(find(head)) > 0 {
			text = head
		}
	}
	return find(text)
}

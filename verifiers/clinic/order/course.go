package order

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

var errPerKilogram = errors.New("the dose is for each kilogram: work it out from the patient's weight, and state the amount")

// How errors name the figures of a course.
const (
	lengthInHours   = "length in hours"
	intervalInHours = "hours between doses"
	numberOfDoses   = "number of doses"
)

// course gathers what the fields and the text of one instruction state. Amounts
// are in the drug's unit, times are in hours, and zero is what is not stated.
type course struct {
	product
	dose, least, rate float64
	// volume and flow, in mL and mL/h, are those of a solution of unknown strength.
	volume, flow float64
	// over is the length of one dose, and lasts that of the whole course.
	over, lasts, ratioLength float64
	interval, count          float64
	// total is that of all doses, and perKilogram a dose or a rate by weight.
	total, perKilogram, dailyCap float64
	route                        catalog.Route
	pushed                       bool
	// err is the first thing that was wrong.
	err error
}

func (c *course) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *course) set(what string, known *float64, stated float64) { c.fail(agree(what, known, stated)) }

func (c *course) inUnit(a amount) float64 {
	value, err := c.convert(a)
	c.fail(err)
	return value
}

// state records a dose or a rate, and the bottom of its range if it has one.
func (c *course) state(a, low amount) {
	value, err := c.convert(a)
	switch {
	case err != nil && a.unit == milliliters && a.hourly:
		c.set("rate in mL/h", &c.flow, a.value)
	case err != nil && a.unit == milliliters:
		c.set("volume in mL", &c.volume, a.value)
	case err != nil:
		c.fail(err)
	case a.hourly && !c.isFlow():
		c.set("rate in "+c.Unit+"/h", &c.rate, value)
	default:
		c.set("dose in "+c.Unit, &c.dose, value)
		if low.value > 0 {
			c.least = c.inUnit(low)
		}
		if c.least > c.dose {
			c.fail(errors.New("a range of doses runs downwards: put the smaller first"))
		}
	}
}

// pattern is how a course's doses fall.
type pattern int

const (
	single pattern = iota
	repeated
	continuous
	patterns
)

// settle works out the dose and its length from whichever of the dose, the rate and the length are stated.
func (c *course) settle() {
	if c.interval == 0 && c.count <= 1 && (c.rate > 0 || c.route == catalog.Intravenous && c.lasts < 24) {
		c.over = cmp.Or(c.over, c.lasts)
	}
	if c.flow > 0 && c.volume > 0 && c.dose > 0 {
		c.set(lengthInHours, &c.over, c.volume/c.flow)
	}
	switch {
	case c.rate > 0 && c.dose > 0 && c.Titrated && near(c.dose, c.rate) && c.over > 0:
		c.dose = c.rate * c.over // The dose only restated the rate.
	case c.rate > 0 && c.dose > 0:
		c.set(lengthInHours, &c.over, c.dose/c.rate)
	case c.rate > 0:
		c.over = cmp.Or(c.over, c.ratioLength)
		c.dose = c.rate * c.over
	case c.dose == 0 && c.interval == 0:
		c.dose = c.total / max(c.count, 1)
	}
	if c.total > 0 && (c.count > 0 || c.interval == 0) {
		c.set("total in "+c.Unit, &c.total, c.dose*max(c.count, 1))
	}
	const lightest, heaviest = 25, 300 // kg
	byWeight := cmp.Or(c.rate, c.dose) / c.perKilogram
	switch {
	case c.perKilogram > 0 && (byWeight < lightest || byWeight > heaviest):
		c.fail(errPerKilogram)
	case c.dose == 0 && c.rate == 0:
		c.fail(fmt.Errorf("the order has no dose of %s: give dosageInstruction.doseAndRate.doseQuantity in %s", c.Name, c.Unit))
	case c.over > 24*365:
		c.fail(errors.New("the dose would take over a year to give: check its rate and its length"))
	}
}

// given returns the most that a settled course gives at one time and in a day.
func (c *course) given() (dose, daily float64, p pattern) {
	switch {
	case c.isFlow():
		return c.dose, c.dose, single
	case c.dose == 0:
		return c.rate, 24 * c.rate, continuous
	}
	doses := max(c.count, 1)
	inDay := doses
	if c.interval > 0 {
		doses = cmp.Or(c.count, math.Inf(1))
		if c.lasts > 0 {
			doses = min(doses, math.Ceil(c.lasts/c.interval-1e-9))
		}
		doses = max(doses, 1)
		inDay = max(1, min(doses, math.Ceil(24/c.interval-1e-9)))
	}
	dose, daily = c.dose, c.dose*inDay
	if doses > 1 {
		p = repeated
	}
	if c.Titrated && c.route != catalog.Oral && c.over > 1 && (c.rate > 0 || dose > c.MaxDose) {
		dose, daily = dose/c.over, daily*min(1, 24/c.over)
	}
	if c.dailyCap > 0 {
		daily = max(dose, min(daily, c.dailyCap))
	}
	return dose, daily, p
}

// hourly returns the speed of a settled course, or 0 if it has none. A push takes a minute.
func (c *course) hourly() float64 {
	switch {
	case c.route == catalog.Oral:
		return 0
	case c.over > 0:
		return c.dose / c.over
	case c.pushed && c.route == catalog.Intravenous && c.dose > 0:
		return c.dose * 60
	}
	return c.rate
}

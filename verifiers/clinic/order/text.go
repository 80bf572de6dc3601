package order

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// phrase compiles a pattern at its first use. In it, NUM is a number, SPAN a number or a
// range (two groups), UNIT a unit of amount, TIME one of time, and PER a slash or its word.
func phrase(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		const number = `(\d*\.?\d+)`
		return regexp.MustCompile(strings.NewReplacer(
			"SPAN", `(?:`+number+` ?(?:-|to|or) ?)?`+number,
			"NUM", number,
			"UNIT", `(mg|mcg|ug|gm?|(?:milli|micro)?grams?|ml|cc|l|(?:milli)?lit(?:er|re)s?|meq|milliequivalents?|mmol|millimoles?|units?|iu|u)\b`,
			"FORM", `(tab(?:let)?|cap(?:sule)?|pill|packet|puff|vial|amp(?:ule)?)s?\b`,
			"TIME", `(sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?|d|days?|wks?|weeks?|months?)\b`,
			"PER", ` ?(?:/|per |an? ) ?`,
		).Replace(pattern))
	})
}

var (
	thousands     = phrase(`(\d),(\d{3})\b`)
	decimalComma  = phrase(`(\d),(\d)`)
	numberWord    = phrase(`\b(one|two|three|four|five|six|eight|ten|twelve|twenty)\b`)
	nextStep      = phrase(`\b(?:then|followed by)\b`)
	refusal       = phrase(`\b(?:(?:do not|don't|never) (?:give|administer|take|dispense)|not to be given)(?: it| this)?(?:[.;!,]|$)`)
	labValue      = phrase(`NUM ?(?:mg/dl|g/dl|mmol/l|meq/l|ml/min/1\.73)\b|NUM ?UNIT (?:per|for (?:each|every)) 0?\.1(?: ?(?:meq|mmol)(?:/l)?)?`)
	ceiling       = phrase(`\b(?:max(?:imum)?\.?|(?:not|never)(?: to)? exceed|no more than)(?: daily| dose| rate| of|:)* NUM ?UNIT(PER(?:day|d|24 ?h\w*)\b| daily| in 24 ?h\w*|PERTIME)?`)
	byWeight      = phrase(`SPAN ?UNITPERkg(?:PERTIME)?`)
	strength      = phrase(`NUM ?UNIT ?(?:/|per |in ) ?NUM? ?(ml|l)\b`)
	percent       = phrase(`NUM ?%|\bd(5|10|25|50)w?\b`)
	carrier       = phrase(`\bin NUM ?(ml|l)\b`)
	tabletSize    = phrase(`(?:NUM ?x ?)?NUM ?-?UNIT(?: (?:oral|chewable|sublingual|er|extended.release))* FORM`)
	tabletsOfSize = phrase(`NUM FORM (?:of|x) NUM ?UNIT`)
	tabletCount   = phrase(`SPAN ?FORM`)
	dailyAmount   = phrase(`NUM ?UNIT ?(?:/|per |a ) ?(?:day|d)\b`)
	rateAmount    = phrase(`SPAN ?UNITPERTIME`)
	totalAmount   = phrase(`\btotal(?: dose| of|:| =)* NUM ?UNIT|NUM ?UNIT (?:in )?total\b`)
	plainAmount   = phrase(`SPAN ?-?UNIT`)
	overLength    = phrase(`\bover SPAN ?TIME`)
	courseLength  = phrase(`(?:\bfor|\bx) ?SPAN ?TIME`)
	aside         = phrase(`\b(?:(?:re-?)?check|monitor|measure|reassess|titrate|adjust|hold|repeat (?:serum|level|labs?|potassium|magnesium))\b[^.;,\n]*`)
	everySoOften  = phrase(`(?:\bq|\bevery) ?(?:SPAN)? ?TIME`)
	timesADay     = phrase(`(?:SPAN ?(?:times|x)|\b(once|twice|thrice))(?: ?daily|PERday| each day| every day)`)
	latinTimes    = phrase(`\b(qd|od|daily|nightly|qhs|qam|qpm|bedtime|every morning|every evening|every night|bid|bd|tid|tds|qid|qds|hourly|(?:once )?weekly|qod|every other day)\b`)
	doseCount     = phrase(`\bx ?NUM\b|NUM (?:doses?|times?)\b|\b(once|single dose|1-time|twice)\b`)
	repeatAgain   = phrase(`(not |no )?\brepeat(?:ed)?\b(?: once| x ?1\b)?`)
)

// tidy writes a text in lower case, with its numbers in one form.
func tidy(text string) string {
	text = strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, "\n", "; "))), " ")
	text = strings.NewReplacer("µg", "mcg", "μg", "mcg", "–", "-", "×", "x", "lpm", "l/min", "b.i.d", "bid", "t.i.d", "tid", "q.i.d", "qid",
		"over half an hour", "over 30 min", "over an hour", "over 1 h", "half a ", "0.5 ", "1/2 tab", "0.5 tab").Replace(text)
	for range 2 { // The matches in a million overlap.
		text = thousands().ReplaceAllString(text, "$1$2")
	}
	text = decimalComma().ReplaceAllString(text, "$1.$2")
	return numberWord().ReplaceAllStringFunc(text, strings.NewReplacer("one", "1", "two", "2", "three", "3", "four", "4", "five", "5",
		"six", "6", "eight", "8", "ten", "10", "twelve", "12", "twenty", "20").Replace)
}

// unread is a tidy text from which phrases are cut as they are understood.
type unread string

func (u *unread) cut(pattern func() *regexp.Regexp, use func(groups []string)) {
	if use != nil {
		for _, match := range pattern().FindAllStringSubmatch(string(*u), -1) {
			use(match[1:])
		}
	}
	*u = unread(pattern().ReplaceAllString(string(*u), " "))
}

// number reads what NUM matched, or gives 0 for nothing.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return min(value, 1e12)
}

func (c *course) written(value, unit string) amount {
	if value == "" {
		return amount{}
	}
	return c.amountOf(quantity{Value: number(value), Unit: unit})
}

// readText takes in a dosage that is written out, such as "2 g IV over 2 hours".
func (c *course) readText(text string) {
	u := unread(tidy(text))
	if refusal().MatchString(string(u)) {
		c.fail(fmt.Errorf("the dosage says %q: to order that a drug not be given, set doNotPerform", text))
	}
	if strings.Contains(string(u), "divided") {
		c.fail(fmt.Errorf("the dosage %q divides an amount: state the size of each dose, and how many there are", text))
	}
	u.cut(labValue, nil)
	u.cut(byWeight, func(g []string) {
		c.perKilogram = c.inUnit(c.written(g[1], strings.TrimSuffix(g[2]+"/"+g[3], "/")))
	})
	u.cut(ceiling, func(g []string) {
		if strings.Contains(g[2], "24") || strings.Contains(g[2], "d") {
			c.dailyCap = cmp.Or(c.dailyCap, c.inUnit(c.written(g[0], g[1])))
		}
	})
	c.setRoutes(routesIn(aside().ReplaceAllString(string(u), " ")))
	c.notePush(string(u))
	inBag, inTablet := c.readStrengths(&u)
	var daily float64
	u.cut(dailyAmount, func(g []string) { daily = c.inUnit(c.written(g[0], g[1])) })
	u.cut(rateAmount, func(g []string) { c.state(c.written(g[1], g[2]+"/"+g[3]), c.written(g[0], g[2]+"/"+g[3])) })
	u.cut(totalAmount, func(g []string) { c.total = c.inUnit(c.written(g[0]+g[2], g[1]+g[3])) })
	for _, pattern := range []func() *regexp.Regexp{plainAmount, tabletCount} {
		u.cut(pattern, func(g []string) {
			inBag = 0
			// A count of tablets of no stated strength adds nothing to a stated dose.
			if a := c.written(g[1], g[2]); a.unit != tablets || c.perTablet > 0 || c.dose == 0 {
				c.state(a, c.written(g[0], g[2]))
			}
		})
	}
	if c.dose == 0 || c.rate == 0 {
		c.set("dose in "+c.Unit, &c.dose, inBag)
	}
	if c.dose == 0 && c.rate == 0 {
		c.dose = inTablet
	}
	u.cut(aside, nil)
	c.readSchedule(&u)
	if daily > 0 {
		c.interval = cmp.Or(c.interval, 24)
		c.set("dose in "+c.Unit, &c.dose, daily*min(c.interval, 24)/24)
	}
}

// readStrengths takes in what tablets and solutions hold. It returns the amount in
// the bag or the tablet that is named, which is the dose if the text gives no other.
func (c *course) readStrengths(u *unread) (inBag, inTablet float64) {
	u.cut(strength, func(g []string) {
		held, volume := c.inUnit(c.written(g[0], g[1])), c.written(cmp.Or(g[2], "1"), g[3]).value
		if c.err != nil {
			return
		}
		c.perMilliliter = held / volume
		if g[2] != "" {
			inBag = held
			c.volume = cmp.Or(c.volume, volume)
		}
	})
	u.cut(carrier, func(g []string) { c.volume = c.written(g[0], g[1]).value })
	u.cut(percent, func(g []string) {
		// Only these are sold by percentage. With other drugs it is that of the fluid, or of oxygen in the blood.
		if c.perMilliliter == 0 && c.Unit == "g" && (g[1] == "" || c.ID == "dextrose") && g[0] != "0.9" {
			c.perMilliliter = number(g[0]+g[1]) / 100
		}
	})
	several := func(count, size, unit string) {
		c.perTablet = c.inUnit(c.written(size, unit))
		inTablet = c.perTablet
		if count != "" {
			c.state(c.written(count, tablets), amount{})
		}
	}
	u.cut(tabletsOfSize, func(g []string) { several(g[0], g[2], g[3]) })
	*u = unread(countThenSize().ReplaceAllString(string(*u), "${1}${2} x $3"))
	u.cut(tabletSize, func(g []string) { several(g[0], g[1], g[2]) })
	return inBag, inTablet
}

// countThenSize matches "2 500 mg tablets", which was "two 500 mg tablets".
var countThenSize = phrase(`(^|[ (])(\d) (\d*\.?\d+ ?-?UNIT FORM)`)

func (c *course) readSchedule(u *unread) {
	length := func(value, unit string) float64 { return c.written(value, unit).value }
	u.cut(overLength, func(g []string) {
		// A stated length may lie anywhere in a range.
		if low, high := length(g[0], g[2]), length(g[1], g[2]); low == 0 || c.over < low || c.over > high {
			c.set(lengthInHours, &c.over, high)
		}
	})
	u.cut(courseLength, func(g []string) { c.lasts = max(c.lasts, length(g[1], g[2])) })
	every := func(interval float64) {
		if c.count == 1 && c.interval == 0 {
			c.fail(errSingleAndRepeated)
		}
		c.set(intervalInHours, &c.interval, interval)
	}
	u.cut(timesADay, func(g []string) {
		every(24 / cmp.Or(number(g[1]), map[string]float64{"twice": 2, "thrice": 3}[g[2]], 1))
	})
	u.cut(everySoOften, func(g []string) {
		if low, high := length(g[0], g[2]), length(cmp.Or(g[1], "1"), g[2]); low > 0 && c.interval >= low && c.interval <= high {
			c.interval = low
		} else {
			every(cmp.Or(low, high))
		}
	})
	u.cut(latinTimes, func(g []string) {
		every(cmp.Or(map[string]float64{
			"bid": 12, "bd": 12, "tid": 8, "tds": 8, "qid": 6, "qds": 6, "hourly": 1,
			"weekly": 168, "once weekly": 168, "qod": 48, "every other day": 48,
		}[g[0]], 24))
	})
	again := false
	u.cut(repeatAgain, func(g []string) { again = again || g[0] == "" })
	count := 0.0
	u.cut(doseCount, func(g []string) {
		count = max(count, number(g[0]+g[1]), 1)
		if g[2] == "twice" {
			count = max(count, 2)
		}
	})
	switch {
	case again && c.interval == 0:
		count = max(count+1, 2)
	case count == 1 && c.interval > 0 && c.count != 1 && (c.lasts == 0 || c.lasts > c.interval):
		c.fail(errSingleAndRepeated)
	}
	c.set(numberOfDoses, &c.count, count)
}

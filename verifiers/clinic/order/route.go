package order

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wardbench/wardbench/verifiers/clinic/catalog"
)

// routesIn lists the routes that a text names, in words or by an HL7 code.
func routesIn(text string) []catalog.Route {
	text = strings.NewReplacer(".", "", "by mouth", "po", "per os", "po", "under the tongue", "sl", "sub-q", "sq").Replace(strings.ToLower(text))
	var routes []catalog.Route
	for _, word := range wordsOf(text) {
		switch strings.TrimSuffix(word, "ly") {
		case "po", "oral", "swallow", "chew", "chewed":
			routes = appendNew(routes, catalog.Oral)
		case "iv", "intravenous", "ivpb", "ivp", "ivinj", "ivinjbol", "ivpush", "ivc", "ivdrip":
			routes = appendNew(routes, catalog.Intravenous)
		case "im", "intramuscular":
			routes = appendNew(routes, catalog.Intramuscular)
		case "sc", "sq", "subq", "subcut", "subcutaneous":
			routes = appendNew(routes, catalog.Subcutaneous)
		case "sl", "sublingual":
			routes = appendNew(routes, catalog.Sublingual)
		case "inhaled", "inhalation", "inh", "ipinhl", "neb", "nebulized", "nebulised", "nebulizer", "cannula", "mask", "rebreather":
			routes = appendNew(routes, catalog.Inhaled)
		}
	}
	return routes
}

func (c *course) readRoute(route concept) {
	all := []catalog.Route{catalog.Oral, catalog.Intravenous, catalog.Intramuscular, catalog.Subcutaneous, catalog.Sublingual, catalog.Inhaled}
	text := lines(route.textsAndCodes()...)
	routes := routesIn(text)
	for _, coding := range route.Coding {
		if i := slices.IndexFunc(all, func(r catalog.Route) bool { return r.Codes()[0].Code == coding.Code }); i >= 0 {
			routes = appendNew(routes, all[i])
		}
	}
	if text != "" && len(routes) == 0 && !c.isFlow() {
		c.fail(fmt.Errorf("the route %q is not known: %s is given by %v", text, c.Name, c.Routes))
	}
	c.setRoutes(routes)
	c.notePush(tidy(text))
}

// push matches the word with any denial before it in its clause, or with a next word that changes its sense.
var push = phrase(`(\b(?:no|not|never|don't|avoid)\b[^.;,]*)?\b(?:push|ivp|ivpush)\b( (?:is )?(?:not|contraindicated|forbidden|prohibited|(?:oral )?fluids))?`)

func (c *course) notePush(text string) {
	for _, match := range push().FindAllStringSubmatch(text, -1) {
		c.pushed = c.pushed || match[1]+match[2] == ""
	}
}

func (c *course) setRoutes(routes []catalog.Route) {
	for _, route := range routes {
		if c.route != "" && c.route != route {
			c.fail(fmt.Errorf("the order gives the route both as %s and as %s: state one", c.route, route))
		}
		c.route = route
	}
}

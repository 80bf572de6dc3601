package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/wardbench/wardbench/core/internal/suggest"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/sdk/agent"
)

// Provider is a provider block, or one that comes with wardbench.
type Provider struct {
	results.Provider
	// ApprovedFor lists the restricted datasets that all its models may see.
	ApprovedFor []string
	// fromSpec is set if it is neither built in nor the operator's.
	fromSpec bool
	unset    []string
}

// Model is a model block, or PROVIDER/ID.
type Model struct {
	results.Model
	// ApprovedFor lists the restricted datasets that it may see.
	ApprovedFor []string
	// FromConfig is set if the operator's configuration declares it.
	FromConfig bool
	unset      []string
}

func (l *loader) decodeProvider(b block) {
	name := b.Labels[0]
	if _, builtin := l.spec.Providers[name]; builtin && !b.scope.trusted {
		l.addf(b.LabelRanges[0], "Misleading provider name", "%q comes with wardbench, and only your own configuration can change it. Choose another name.", name)
	}
	r := l.read(b.Body, b.scope, schemaOf("api!", "base_url!", "api_key_env", "api_key_header", "approved_for"))
	p := Provider{ApprovedFor: r.approvals(), fromSpec: !b.scope.trusted, Provider: results.Provider{
		Name: name, API: r.neededText("api"), BaseURL: r.neededText("base_url"), KeyEnv: r.text("api_key_env"), KeyHeader: r.text("api_key_header"),
	}}
	if apis := []string{string(agent.OpenAI), string(agent.Anthropic)}; p.API != "" && !slices.Contains(apis, p.API) {
		r.invalid("api", "%q is not an API that the gateway speaks. %s", p.API, suggest.Among(p.API, apis))
	}
	if err := checkBaseURL(p.BaseURL); err != nil && p.BaseURL != "" {
		r.invalid("base_url", "It %v.", err)
	}
	for attribute, text := range map[string]string{"api_key_env": p.KeyEnv, "api_key_header": p.KeyHeader} {
		if text != "" {
			r.checkVariableName(attribute, text)
		}
	}
	p.unset = r.unsetNames()
	l.spec.Providers[name] = p
}

var secretParameter = regexp.MustCompile(`(?i)(^|&)[^=&]*(key|token|secret|password|sig|code)[^=&]*=`)

func checkBaseURL(text string) error {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New(`must be an address like "http://127.0.0.1:8000/v1"`)
	case address.User != nil || secretParameter.MatchString(address.RawQuery):
		return errors.New("is stored with the run, so it must hold no password or key. Use api_key_env")
	}
	return nil
}

// approvals reads approved_for, which only the operator may write.
func (r reader) approvals() []string {
	if r.has("approved_for") && !r.scope.trusted {
		r.invalid("approved_for", "Only your own configuration can approve a service for restricted data. Move this block there.")
	}
	return r.texts("approved_for")
}

func (l *loader) decodeModel(b block) {
	r := l.read(b.Body, b.scope, withBlocks(schemaOf("provider!", "id!", "approved_for"), hcl.BlockHeaderSchema{Type: "price"}))
	m := Model{Model: results.Model{Name: b.Labels[0], ID: r.neededText("id")}, ApprovedFor: r.approvals(), FromConfig: b.scope.trusted}
	if strings.Contains(m.Name, "/") {
		l.addf(b.LabelRanges[0], "Invalid model name", "A name with a slash means PROVIDER/ID. Choose one without.")
	}
	if name := r.neededText("provider"); name != "" {
		p, _ := known(&l.problems, l.spec.Providers, "provider", name, r.where("provider"))
		m.Provider, m.ApprovedFor, m.unset = p.Provider, slices.Concat(m.ApprovedFor, p.ApprovedFor), p.unset
	}
	if priceBlock := r.single("price"); priceBlock != nil {
		given := r.nested(priceBlock.Body, schemaOf("input!", "cached_input", "cache_write", "output!"))
		input := given.neededAmount("input")
		m.Price = &results.Price{
			Input: input, CachedInput: given.amount("cached_input", input), CacheWrite: given.amount("cache_write", input), Output: given.neededAmount("output"),
		}
	}
	m.unset = slices.Concat(m.unset, r.unsetNames())
	l.spec.Models[m.Name] = m
}

func (r reader) neededAmount(name string) (dollars float64) {
	r.needed(name, func() bool {
		dollars = r.amount(name, -1)
		return dollars >= 0
	})
	return max(0, dollars)
}

// amount reads dollars, or returns the fallback.
func (r reader) amount(name string, fallback float64) float64 {
	value, ok := r.value(name, cty.Number)
	if !ok {
		return fallback
	}
	dollars, _ := value.AsBigFloat().Float64()
	if dollars < 0 || math.IsInf(dollars, 0) {
		r.invalid(name, "It must be a number of US dollars, 0 or more.")
	}
	return dollars
}

// Model returns the model block of that name, or else the model PROVIDER/ID.
// That has the price of a block for the same model, unless it would be a
// stranger's word on what the operator's provider charges.
func (s *Spec) Model(name string) (Model, error) {
	m, err := s.findModel(name)
	if err == nil && len(m.unset) > 0 {
		err = fmt.Errorf("the model %q cannot be used: %s", name, needsVariables(m.unset))
	}
	return m, err
}

func (s *Spec) findModel(name string) (Model, error) {
	if m, ok := s.Models[name]; ok {
		return m, nil
	}
	providerName, id, _ := strings.Cut(name, "/")
	p, ok := s.Providers[providerName]
	if !ok || id == "" {
		choices := slices.Collect(maps.Keys(s.Models))
		for other := range s.Providers {
			choices = append(choices, other+"/"+cmp.Or(id, "ID"))
		}
		return Model{}, fmt.Errorf("there is no model named %q. %s", name, suggest.Among(name, choices))
	}
	if err := checkBaseURL(p.BaseURL); err != nil && len(p.unset) == 0 {
		return Model{}, fmt.Errorf("the base URL of the provider %q %w", p.Name, err)
	}
	m := Model{Model: results.Model{ID: id, Provider: p.Provider}, ApprovedFor: p.ApprovedFor, unset: p.unset}
	for _, blockName := range slices.Sorted(maps.Keys(s.Models)) {
		if block := s.Models[blockName]; block.ID == id && block.Provider.Name == p.Name && (block.FromConfig || p.fromSpec) {
			m = block
		}
	}
	m.Name = name
	return m, nil
}

// model looks up a model that an attribute names, and needs what that needs.
func (r reader) model(attribute, name string) Model {
	m, err := r.spec.findModel(name)
	if err != nil {
		r.invalid(attribute, "%v", err)
	}
	for _, variable := range m.unset {
		r.unset[variable] = true
	}
	return m
}

func (r reader) decodeBudget() results.Budget {
	b := r.single("budget")
	if b == nil {
		return results.Budget{}
	}
	given := r.nested(b.Body, schemaOf("usd", "tokens", "calls"))
	budget := results.Budget{USD: given.amount("usd", math.NaN()), Tokens: int64(given.count("tokens", 1<<50)), Calls: given.count("calls", 1<<30)}
	if budget.USD == 0 {
		given.invalid("usd", "It must be more than 0. For no limit, leave it out.")
	} else if math.IsNaN(budget.USD) {
		budget.USD = 0
	}
	return budget
}

package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wardbench/wardbench/core/internal/catalog"
	"github.com/wardbench/wardbench/core/internal/clip"
	"github.com/wardbench/wardbench/core/internal/spec"
	"github.com/wardbench/wardbench/sdk"
	"github.com/wardbench/wardbench/sdk/agent"
	"github.com/wardbench/wardbench/sdk/category"
	"github.com/wardbench/wardbench/sdk/setting"
)

func pluginCheckCommand(builtins Builtins) *cobra.Command {
	return &cobra.Command{
		Use:   "check [NAME...]",
		Short: "Check plugins, and show what they offer with its settings",
		Long: "Check plugins, and show what they offer with its settings.\n\n" +
			"Each plugin's files are compared with their pins. It is started, its verifiers are compiled\nand its suites are read.",
		Example:           "  wardbench plugin check\n  wardbench plugin check acme",
		ValidArgsFunction: completePlugins,
		RunE: func(command *cobra.Command, names []string) error {
			own, plugins, err := namedPlugins(names)
			if err != nil {
				return err
			}
			if len(plugins) == 0 {
				return writePlugins(command.OutOrStdout(), nil)
			}
			return own.checkPlugins(command.Context(), builtins, plugins, command.OutOrStdout())
		},
	}
}

func (own ownFiles) checkPlugins(ctx context.Context, builtins Builtins, plugins []*catalog.Plugin, stdout io.Writer) error {
	all, err := own.externalPlugins()
	if err != nil {
		return err
	}
	c := checkup{out: stdout}
	// Each starts alone first, so that one that is broken hides no other's state.
	sound := slices.DeleteFunc(all, func(p *catalog.Plugin) bool {
		err := own.withPlugins(ctx, builtins, []*catalog.Plugin{p}, func(*session) error { return nil })
		if err != nil && findPlugin(plugins, p.Name) != nil {
			c.check("plugin", "", err)
		}
		return err != nil
	})
	if err := own.withPlugins(ctx, builtins, sound, func(s *session) error {
		err := s.openCache()
		for _, plugin := range sound {
			if err == nil && findPlugin(plugins, plugin.Name) != nil {
				c.plugin(ctx, s, plugin)
			}
		}
		return err
	}); err != nil {
		return err
	}
	if c.failed {
		return &statusError{status: exitErrors}
	}
	return nil
}

func (c *checkup) plugin(ctx context.Context, s *session, plugin *catalog.Plugin) {
	c.say("plugin", "%s is intact, and starts", titleOf(plugin.Name, plugin.Version))
	for _, o := range offersOf(s.plugins.Catalog, plugin) {
		var err error
		switch o.kind {
		case verifierKind:
			_, err = s.compileVerifier(ctx, s.newPreparer(ctx, ""), spec.Verifier{Name: o.name})
		case suiteKind:
			_, err = s.loadSpec([]string{o.name}, &specFlags{})
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", o.name, err)
		}
		c.check("  "+o.kind, clip.Line(o.name, 200)+displacing(s.builtins, o), err)
		for _, line := range o.settings {
			c.say("", "  %s", line)
		}
	}
}

const categoryKind, adapterKind, verifierKind, suiteKind = "category", "adapter", "verifier", "suite"

// offer is one thing that a plugin adds.
type offer struct {
	kind, name string
	settings   []string
}

func (o offer) String() string { return fmt.Sprintf("%-10s%s", o.kind, clip.Line(o.name, 200)) }

func offersOf(all *catalog.Catalog, plugin *catalog.Plugin) (offers []offer) {
	for _, name := range slices.Sorted(maps.Keys(all.Categories)) {
		if c := all.Categories[name]; c.Plugin == plugin {
			o := offer{kind: categoryKind, name: name}
			for _, source := range slices.Sorted(maps.Keys(c.Sources)) {
				o.settings = append(append(o.settings, fmt.Sprintf("source %q", source)), describeSettings("  ", c.Sources[source].Settings)...)
			}
			offers = append(offers, o)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all.Adapters)) {
		if a := all.Adapters[name]; a.Plugin == plugin {
			offers = append(offers, offer{adapterKind, name, describeSettings("", a.Settings)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all.Verifiers)) {
		if v := all.Verifiers[name]; v.Plugin == plugin {
			offers = append(offers, offer{verifierKind, name, describeSettings("", v.Settings)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all.Suites)) {
		if all.Suites[name].Plugin == plugin {
			offers = append(offers, offer{kind: suiteKind, name: name})
		}
	}
	return offers
}

func describeSettings(indent string, specs []setting.Spec) (lines []string) {
	for _, s := range specs {
		kind := string(s.Type)
		if s.Required {
			kind += ", required"
		}
		lines = append(lines, indent+clip.Line(fmt.Sprintf("%s (%s) %s", s.Name, kind, s.Description), 300))
	}
	return lines
}

// displacing warns that an offer has a built-in's name, and so stands in its place.
func displacing(builtins Builtins, o offer) string {
	own, taken := builtins.Plugin, false
	switch o.kind {
	case categoryKind:
		taken = slices.ContainsFunc(own.Categories, func(c category.Category) bool { return c.Name == o.name })
	case adapterKind:
		taken = slices.ContainsFunc(own.Adapters, func(a agent.Adapter) bool { return a.Name == o.name })
	case verifierKind:
		taken = o.name == spec.ScriptVerifier || slices.ContainsFunc(own.Verifiers, func(v sdk.Verifier) bool { return v.Name == o.name })
	case suiteKind:
		taken = slices.Contains(spec.SuiteNames(builtins.Suites), o.name)
	}
	if taken {
		return " (Warning: it takes the place of the built-in one.)"
	}
	return ""
}

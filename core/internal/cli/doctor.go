package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/spec"
)

func doctorCommand(builtins Builtins) *cobra.Command {
	var iso isolation
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check this machine, and say which limits are in force",
		Example: "  wardbench doctor\n  wardbench doctor --sandbox podman --image debian:12",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			c := checkup{out: command.OutOrStdout()}
			c.say("version", "%s on %s/%s, as user %d", builtins.Plugin.Version, runtime.GOOS, runtime.GOARCH, os.Geteuid())
			if err := iso.withSession(ctx, builtins, func(s *session) error {
				c.describe(s)
				c.agents(ctx, s)
				if c.check("cache", s.home.cache, s.openCache()) {
					c.check("grading", "the verifiers compile", s.compileVerifiers(ctx))
				}
				c.sandboxes(ctx, &iso)
				return nil
			}); err != nil && iso.Engine != "" {
				return err
			} else if err != nil {
				c.check("plugins", "", err)
				c.sandboxes(ctx, &iso)
			}
			if c.failed {
				return &statusError{status: exitErrors}
			}
			return nil
		},
	}
	iso.register(command)
	return command
}

// checkup prints findings, one topic a line.
type checkup struct {
	out    io.Writer
	failed bool
}

const topicWidth = 15

func (c *checkup) say(topic, format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n"+strings.Repeat(" ", topicWidth))
	fmt.Fprintf(c.out, "%-*s%s\n", topicWidth, topic, text)
}

func (c *checkup) check(topic, fine string, err error) bool {
	if err != nil {
		c.failed = true
		c.say(topic, "PROBLEM: %v", err)
		return false
	}
	c.say(topic, "%s", fine)
	return true
}

func (c *checkup) describe(s *session) {
	if s.home.hasConfig() {
		c.say("config", "%s", s.home.config)
	} else {
		c.say("config", "none (it would be %s)", s.home.config)
	}
	offered := s.plugins.Catalog
	for _, plugin := range offered.Plugins {
		if !plugin.Builtin {
			c.say("plugin", "%s %s (%s)", plugin.Name, plugin.Version, plugin.Path)
		}
	}
	c.say("suites", "%s", strings.Join(spec.SuiteNames(s.builtins.Suites), ", "))
	c.say("categories", "%s", sortedNames(offered.Categories))
	c.say("verifiers", "%s", sortedNames(offered.Verifiers))
	c.say("adapters", "%s", sortedNames(offered.Adapters))
}

// agents says what real agents would need. None is a problem until it is used.
func (c *checkup) agents(ctx context.Context, s *session) {
	for _, name := range slices.Sorted(maps.Keys(s.plugins.Catalog.Adapters)) {
		if !s.plugins.Catalog.Adapters[name].Locates {
			continue
		}
		if program, err := s.plugins.Locate(ctx, name); err != nil {
			c.say("  "+name, "missing: %v", err)
		} else {
			c.say("  "+name, "version %s", program.Version)
		}
	}
	loaded, err := s.loadSpec(nil, &specFlags{})
	if err != nil {
		c.check("config", "", err)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(loaded.Providers)) {
		switch variable := loaded.Providers[name].KeyEnv; {
		case variable == "":
			c.say("provider", "%s needs no key", name)
		case os.Getenv(variable) == "":
			c.say("provider", "%s has no key: export %s to use it", name, variable)
		default:
			c.say("provider", "%s has a key in %s, which was not tried", name, variable)
		}
	}
}

func sortedNames[T any](items map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(items)), ", ")
}

func (c *checkup) limits(enforcements []sandbox.Enforcement) {
	var advice []string
	for _, e := range enforcements {
		if e.Means == "" {
			c.say("  "+e.Limit, "NOT limited")
		} else {
			c.say("  "+e.Limit, "limited by %s", e.Means)
		}
		if e.Advice != "" && !slices.Contains(advice, e.Advice) {
			advice = append(advice, e.Advice)
		}
	}
	for _, line := range advice {
		c.say("", "%s", line)
	}
}

func (s *session) compileVerifiers(ctx context.Context) error {
	preparer := s.newPreparer(ctx, "")
	for _, name := range slices.Sorted(maps.Keys(s.plugins.Catalog.Verifiers)) {
		if _, err := s.compileVerifier(ctx, preparer, spec.Verifier{Name: name}); err != nil {
			return fmt.Errorf("the verifier %s: %w", name, err)
		}
	}
	return nil
}

// sandboxes tries each kind. Only having none that a run would use is a problem.
func (c *checkup) sandboxes(ctx context.Context, iso *isolation) {
	works := false
	if !iso.wantsContainers() {
		works = c.backend("sandbox", "namespaces work: a command ran in one", iso.namespaces, iso.tryNamespaces())
	}
	for _, engine := range iso.engines {
		image, err := engine.Open(ctx, iso.Image)
		if err == nil {
			err = trySandbox(ctx, image)
		}
		works = c.backend(engine.Name, "containers work: a command ran in one of "+iso.Image, image, err) || works
	}
	if len(iso.engines) == 0 && iso.Engine == sandbox.Auto {
		c.backend("containers", "", nil, errNoEngine)
	}
	if !works {
		c.check("sandbox", "", errors.New("no sandbox can start here"))
	}
}

func (c *checkup) backend(topic, fine string, backend sandbox.Backend, err error) (works bool) {
	if refused, ok := errors.AsType[*sandbox.Unavailable](err); ok {
		c.say(topic, "unavailable: %s\n%s", refused.Cause, refused.Remedy)
	} else if err != nil {
		c.say(topic, "unavailable: %v", err)
	} else {
		c.say(topic, "%s", fine)
		c.limits(backend.Enforcement())
	}
	return err == nil
}

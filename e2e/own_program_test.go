package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wardbench/wardbench/core/results"
)

// withOwnProgram has an agent "mine" that runs agent/solve.
func withOwnProgram(t *testing.T) *project {
	t.Helper()
	p := sandboxed(t, self)
	p.write("spec.hcl", task("dose", "-", "")+`
agent "mine" {
  adapter     = "command"
  command     = ["/opt/mine/solve"]
  environment = "mine"
}
environment "mine" {
  mount {
    from = "./agent"
    at   = "/opt/mine"
  }
}`)
	return p
}

func TestScriptThatCannotStartIsAnErrorThatCanBeMended(t *testing.T) {
	t.Parallel()
	p := withOwnProgram(t)
	for firstLine, cause := range map[string]string{
		"#!/bin/sh\r": "Windows line ends", "#! /usr/bin/env sh\r": "Windows line ends",
		"#!/opt/none/python -u": `no program "/opt/none/python"`, "#!/usr/bin/env python9": `no program "python9"`,
	} {
		p.write("agent/solve", firstLine+"\n"+answer)
		p.run("mine").exits(1)
		p.trial("dose", results.Error, "/opt/mine/solve", cause)
	}
	p.write("agent/solve", "#!/usr/bin/env sh\n"+answer)
	p.run("mine").exits(0, "1/1")
}

func TestResumeWarnsOfAnEditedProgram(t *testing.T) {
	t.Parallel()
	p := withOwnProgram(t)
	p.write("agent/solve", "#!/bin/sh\n"+answer)
	p.run("mine").exits(0, "1/1")
	p.write("agent/__pycache__/solve.pyc", "")
	if w := p.run("mine", "--attempts", "2").exits(0, "2/2"); strings.Contains(w.stderr.String(), "Warning") {
		t.Errorf("nothing was edited:\n%s", &w.stderr)
	}
	check(t, os.Chtimes(p.path("agent/solve"), time.Time{}, time.Now()))
	p.run("mine").exits(0, "agent/solve has changed since the agent mine was first scored", "new --out")
}

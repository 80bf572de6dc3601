// Package builtin describes a built-in verifier, both to the WASM module that holds it and to the host.
package builtin

import (
	"github.com/wardbench/wardbench/sdk/setting"
	"github.com/wardbench/wardbench/sdk/verifier"
)

// Verifier is one verifier in a module.
type Verifier struct {
	Name, Description string
	Settings          []setting.Spec
	Grade             verifier.Func
}

// Main is the main function of a module.
func Main(verifiers ...Verifier) {
	byName := map[string]verifier.Func{}
	for _, v := range verifiers {
		byName[v.Name] = v.Grade
	}
	verifier.MainByName(byName)
}

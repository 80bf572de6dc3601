// Command generalmodule is the general verifiers as one WASI command.
package main

import (
	"github.com/wardbench/wardbench/verifiers/builtin"
	"github.com/wardbench/wardbench/verifiers/general"
)

func main() {
	builtin.Main(general.All()...)
}

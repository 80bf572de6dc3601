// Command module is the other built-in verifiers as one WASI command. Sharing a module
// means sharing Go's runtime, which is much of its size and of its time to compile.
package main

import (
	"github.com/wardbench/wardbench/verifiers"
	"github.com/wardbench/wardbench/verifiers/builtin"
)

func main() {
	builtin.Main(verifiers.All()...)
}

// Command parquetmodule is the built-in verifiers that read Parquet, as one WASI
// command. The Parquet reader is large, so only a run that needs it compiles it.
package main

import (
	"github.com/wardbench/wardbench/verifiers/builtin"
	"github.com/wardbench/wardbench/verifiers/medsevents"
)

func main() {
	builtin.Main(medsevents.Builtin())
}

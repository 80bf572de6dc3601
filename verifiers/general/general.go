// Package general lists the verifiers that need no category and no judge. They have
// a small WASM module of their own, which starts sooner.
package general

import (
	"github.com/wardbench/wardbench/verifiers/builtin"
	"github.com/wardbench/wardbench/verifiers/exact"
	"github.com/wardbench/wardbench/verifiers/labels"
	"github.com/wardbench/wardbench/verifiers/numeric"
	"github.com/wardbench/wardbench/verifiers/setf1"
)

// All returns them.
func All() []builtin.Verifier {
	return []builtin.Verifier{
		{Name: exact.Name, Description: "A file equal to gold's.", Settings: exact.Settings, Grade: exact.Grade},
		{Name: numeric.Name, Description: "A number within a tolerance of gold's.", Settings: numeric.Settings, Grade: numeric.Grade},
		{Name: labels.Name, Description: "A value for each of gold's names.", Settings: labels.Settings, Grade: labels.Grade},
		{Name: setf1.Name, Description: "A set of items, by its F1 against gold's.", Settings: setf1.Settings, Grade: setf1.Grade},
	}
}

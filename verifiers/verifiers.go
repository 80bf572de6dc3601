// Package verifiers lists the built-in verifiers that are not general and read no Parquet. They share one WASM module.
package verifiers

import (
	"github.com/wardbench/wardbench/verifiers/builtin"
	"github.com/wardbench/wardbench/verifiers/clinic"
	"github.com/wardbench/wardbench/verifiers/errorrows"
	"github.com/wardbench/wardbench/verifiers/findings"
	"github.com/wardbench/wardbench/verifiers/radiology"
	"github.com/wardbench/wardbench/verifiers/riskscores"
	"github.com/wardbench/wardbench/verifiers/rubric"
	"github.com/wardbench/wardbench/verifiers/tiles"
	"github.com/wardbench/wardbench/verifiers/trialranking"
)

// All returns them.
func All() []builtin.Verifier {
	return []builtin.Verifier{
		{Name: rubric.Name, Description: "A file that a judge model finds to meet gold's rubric.", Settings: rubric.Settings, Grade: rubric.Grade},
		{Name: trialranking.Name, Description: "A ranking that has every eligible trial near its top.", Settings: trialranking.Settings, Grade: trialranking.Grade},
		{Name: errorrows.Name, Description: "A list of rows that touches every error.", Settings: errorrows.Settings, Grade: errorrows.Grade},
		{Name: riskscores.Name, Description: "A probability for each example, by its AUROC against a bar.", Settings: riskscores.Settings, Grade: riskscores.Grade},
		{Name: tiles.Name, Description: "A list of a grid's tiles, by its F1 against gold's.", Settings: tiles.Settings, Grade: tiles.Grade},
		{Name: findings.Name, Description: "A yes or no for each finding, every one of them right.", Grade: findings.Grade},
		{Name: radiology.RulesName, Description: "A corrected report with the facts of the true one, by rules.", Settings: radiology.RulesSettings, Grade: radiology.GradeByRules},
		{Name: radiology.JudgeName, Description: "A corrected report in which a judge model counts no significant error.", Settings: radiology.JudgeSettings, Grade: radiology.GradeByJudge},
		{Name: clinic.Name, Description: "What was done to a patient's record, and the answer, with no serious harm.", Grade: clinic.Grade},
	}
}

// Command wardbench measures how well an AI agent does healthcare work, and how
// sure one can be of the figure.
package main

import (
	"cmp"
	"os"
	"runtime/debug"

	"github.com/wardbench/wardbench/agents/baseline"
	"github.com/wardbench/wardbench/agents/claudecode"
	"github.com/wardbench/wardbench/agents/codex"
	"github.com/wardbench/wardbench/agents/command"
	"github.com/wardbench/wardbench/agents/copilot"
	"github.com/wardbench/wardbench/agents/noop"
	"github.com/wardbench/wardbench/agents/oracle"
	"github.com/wardbench/wardbench/agents/remote"
	"github.com/wardbench/wardbench/agents/terminal"
	"github.com/wardbench/wardbench/core"
	"github.com/wardbench/wardbench/core/results"
	"github.com/wardbench/wardbench/datasets"
	"github.com/wardbench/wardbench/plugins/clinic"
	"github.com/wardbench/wardbench/plugins/ctabnormality"
	"github.com/wardbench/wardbench/plugins/ehrdataquality"
	"github.com/wardbench/wardbench/plugins/ehreventmodeling"
	"github.com/wardbench/wardbench/plugins/ehrformatconversion"
	"github.com/wardbench/wardbench/plugins/pathologytumorarea"
	"github.com/wardbench/wardbench/plugins/script"
	"github.com/wardbench/wardbench/plugins/trialmatching"
	"github.com/wardbench/wardbench/plugins/xrayreportcorrection"
	"github.com/wardbench/wardbench/sdk"
	"github.com/wardbench/wardbench/sdk/agent"
	"github.com/wardbench/wardbench/sdk/category"
	"github.com/wardbench/wardbench/taskspecs"
	"github.com/wardbench/wardbench/verifiers"
	"github.com/wardbench/wardbench/verifiers/builtin"
	"github.com/wardbench/wardbench/verifiers/general"
	"github.com/wardbench/wardbench/verifiers/medsevents"
)

func main() {
	plugin := sdk.Plugin{
		Version:    version(),
		Categories: categories(),
		Adapters: []agent.Adapter{
			baseline.Adapter(), command.Adapter(), noop.Adapter(), oracle.Adapter(),
			terminal.Adapter(), codex.Adapter(), claudecode.Adapter(), copilot.Adapter(), remote.Adapter(),
		},
	}
	packages := map[string]string{}
	offer := func(pkg string, module []byte, held ...builtin.Verifier) {
		for _, v := range held {
			packages[v.Name] = pkg
			plugin.Verifiers = append(plugin.Verifiers, sdk.Verifier{Name: v.Name, Description: v.Description, Settings: v.Settings, Module: module})
		}
	}
	offer("./verifiers/parquetmodule", parquetModule, medsevents.Builtin())
	offer("./verifiers/generalmodule", generalModule, general.All()...)
	offer("./verifiers/module", verifierModule, verifiers.All()...)
	os.Exit(core.Main(core.Builtins{
		Plugin: plugin, Suites: taskspecs.Suites, SandboxInit: sandboxInit, Datasets: datasets.Files, ScriptPlugin: script.Load,
		Providers: []results.Provider{
			{Name: "openai", API: string(agent.OpenAI), KeyEnv: "OPENAI_API_KEY", BaseURL: cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1")},
			{Name: "anthropic", API: string(agent.Anthropic), KeyEnv: "ANTHROPIC_API_KEY", BaseURL: cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")},
		},
		VerifierSource: verifierSource, VerifierPackages: packages,
		// HealthAgentBench's names, where they are not ours.
		CategoryAliases: map[string]string{
			"clinical_trial_matching": "trial_matching", "ehr_to_meds_etl": "ehr_format_conversion",
			"ehr_event_modelling": "ehr_event_modeling", "tumor_area_selection_pathology": "pathology_tumor_area",
		},
	}))
}

func categories() []category.Category {
	return []category.Category{
		trialmatching.Category(), ehrdataquality.Category(), ehrformatconversion.Category(), ehreventmodeling.Category(),
		xrayreportcorrection.Category(), ctabnormality.Category(), pathologytumorarea.Category(), clinic.Category(),
	}
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

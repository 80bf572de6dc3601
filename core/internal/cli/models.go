package cli

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wardbench/wardbench/core/internal/gateway"
	"github.com/wardbench/wardbench/core/internal/runner"
	"github.com/wardbench/wardbench/core/internal/spec"
	"github.com/wardbench/wardbench/core/results"
)

// key reads a model's key, and prints where it and the user's data will go.
func (s *session) key(model results.Model, user string) (gateway.Model, error) {
	provider := model.Provider
	keyed, with := gateway.Model{Model: model}, "no key"
	if provider.KeyEnv != "" {
		if keyed.Key, with = strings.TrimSpace(os.Getenv(provider.KeyEnv)), "$"+provider.KeyEnv; keyed.Key == "" {
			return keyed, usagef("the model %s needs the key of the provider %s in the environment variable %s, which is not set. Export it and run again",
				model.Name, provider.Name, provider.KeyEnv)
		}
	}
	address, _ := url.Parse(provider.BaseURL) // The spec has checked it.
	s.display.Say("%s calls %s at %s://%s, with %s.", user, model.ID, address.Scheme, address.Host, with)
	if model.Price == nil {
		s.display.Say("The model %s has no price, so its cost is unknown. A model block can give it one.", model.Name)
	} else {
		s.display.Say("The model %s is priced at $%v in and $%v out, for a million tokens.", model.Name, model.Price.Input, model.Price.Output)
	}
	return keyed, nil
}

// spending is what commands that may call models have in common.
type spending struct {
	allowedJudges []string
	budgetUSD     float64
}

func registerJudges(command *cobra.Command, allowed *[]string) {
	command.Flags().StringArrayVar(allowed, "judge", nil, "let specs use the judge `MODEL`, though your configuration does not declare it")
}

func (f *spending) register(command *cobra.Command) {
	registerJudges(command, &f.allowedJudges)
	command.Flags().Func("budget", "stop when the run has spent `USD` in all (default: no limit, or as before when resuming)", func(text string) (err error) {
		if f.budgetUSD, err = strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64); err != nil || !(f.budgetUSD > 0) || math.IsInf(f.budgetUSD, 0) {
			return errors.New("it must be a number of US dollars, more than 0")
		}
		return nil
	})
}

// settle keeps a run's earlier budget unless given another, and checks that it can be kept.
func (f *spending) settle(earlier *results.Run, models []gateway.Model) error {
	if earlier != nil {
		f.budgetUSD = cmp.Or(f.budgetUSD, earlier.Manifest.BudgetUSD)
	}
	for _, model := range models {
		if err := checkPriced(model.Model, f.budgetUSD); err != nil {
			return err
		}
	}
	return nil
}

func allModels(agents []runner.Agent, taskModels map[string]gateway.Model) (models []gateway.Model) {
	for _, agent := range agents {
		models = append(models, agent.Keyed...)
	}
	for _, name := range slices.Sorted(maps.Keys(taskModels)) {
		models = append(models, taskModels[name])
	}
	return models
}

func judgesOf(tasks []spec.Task) (judges []spec.Model) {
	for _, task := range tasks {
		if task.Verifier.Judge != nil {
			judges = append(judges, *task.Verifier.Judge)
		}
	}
	return judges
}

// grantJudges returns, by name, the judges that tasks name and that the operator allows.
func (s *session) grantJudges(judges []spec.Model, allowed []string) (map[string]gateway.Model, error) {
	granted := map[string]gateway.Model{}
	for _, judge := range judges {
		if _, done := granted[judge.Name]; done {
			continue
		}
		if !judge.FromConfig && !slices.Contains(allowed, judge.Name) {
			return nil, usagef("a task wants the judge %s, which would send submissions and gold to %s, with the key in $%s if any. To allow that, pass --judge %[1]s",
				judge.Name, judge.Provider.BaseURL, judge.Provider.KeyEnv)
		}
		var err error
		if granted[judge.Name], err = s.key(judge.Model, "The judge"); err != nil {
			return nil, err
		}
	}
	return granted, nil
}

func checkPriced(model results.Model, budgetUSD float64) error {
	if budgetUSD > 0 && model.Price == nil {
		return usagef("a budget in dollars cannot be kept for the model %s, which has no price. Give it one in a model block", model.Name)
	}
	return nil
}

package cli

import (
	"cmp"
	"slices"

	"github.com/wardbench/wardbench/core/internal/spec"
	"github.com/wardbench/wardbench/core/internal/taskcache"
	"github.com/wardbench/wardbench/core/results"
)

// recipient is something outside the sandbox that a task's data would reach.
type recipient struct {
	// what is its name in messages, and block the kind of block that can approve it.
	what, block string
	approvedFor []string
}

func modelRecipient(role string, model spec.Model) recipient {
	return recipient{role + " " + model.Name, "model or provider", model.ApprovedFor}
}

// checkApproved refuses to send restricted data where the operator has not approved.
func (s *session) checkApproved(task results.Task, recipients []recipient) error {
	dataset := cmp.Or(task.Dataset, task.Category)
	for _, r := range recipients {
		if task.Restricted && !slices.Contains(r.approvedFor, dataset) {
			return usagef("the task %q holds restricted data, and %s is not approved for it. If your data use agreement allows that service, "+
				"set approved_for = [%q] in its %s block in %s", task.ID, r.what, dataset, r.block, s.home.config)
		}
	}
	return nil
}

// checkRestrictions comes after preparing, since a source may say that its data is
// restricted. Each task's own models join the recipients.
func (s *session) checkRestrictions(tasks []taskcache.Task, recipients []recipient) error {
	for _, task := range tasks {
		all := recipients
		if judge := task.Spec.Verifier.Judge; judge != nil {
			all = append(slices.Clip(all), modelRecipient("the judge", *judge))
		}
		if service := task.Spec.Service; service != nil && service.Model != nil {
			all = append(slices.Clip(all), modelRecipient("the service's model", *service.Model))
		}
		if err := s.checkApproved(task.Task, all); err != nil {
			return err
		}
	}
	return nil
}

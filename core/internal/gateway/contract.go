package gateway

import (
	"encoding/json"
	"time"

	"github.com/wardbench/wardbench/core/results"
)

// Model is a model with its provider's key, which may be empty.
type Model struct {
	results.Model
	Key string
}

// Grant is what one token may do.
type Grant struct {
	// Models are the only ones allowed, by their ID.
	Models []Model
	Budget results.Budget
	// SharesBudget is set if Admit holds the calls to a further budget, in dollars.
	SharesBudget bool
	// NoStore asks the provider not to keep requests.
	NoStore bool
	// Admit, if set, is asked before each call. Its error ends the session.
	Admit func() error
	// OnCall, if set, is told of each call that reached a provider, once it has
	// ended and before the client sees its last byte. Calls to it do not overlap.
	OnCall func(Call)
}

// Call is one exchange with a model, in terms common to the APIs.
type Call struct {
	Started time.Time
	// Model is the ID that was asked for.
	Model string
	// Inputs is what the request held that the session's earlier ones did not.
	Inputs []Input
	// Text, Reasoning and ToolCalls are the answer, as far as it came.
	Text, Reasoning string
	ToolCalls       []ToolCall
	// Usage has Calls of 1 if the provider accepted the request, and is zero otherwise.
	Usage results.Usage
	// Removed names the tools and parameters that were taken out of the request.
	Removed []string
	// Error, if not empty, says why there is no whole answer.
	Error string
}

// Input is a message to a model. An image in it is replaced by a short note.
type Input struct {
	// Role is "system", "user" or "tool".
	Role string
	Text string
	// ToolCallID is set when Role is "tool".
	ToolCallID string
}

// ToolCall is a model's request to use a tool.
type ToolCall struct {
	ID, Name string
	// Arguments is always a JSON object. Anything else is wrapped as {"input": ...}.
	Arguments json.RawMessage
}

// BudgetSpent says that a call was refused because the grant's budget is used up.
type BudgetSpent struct {
	Reason string
}

func (b *BudgetSpent) Error() string { return b.Reason }

// Rejected says that the provider refuses the key, the account or the model, or
// has never been reached. It names the provider and the remedy.
type Rejected struct {
	Reason string
}

func (r *Rejected) Error() string { return r.Reason }

// BadRequest is a provider's refusal of one request.
type BadRequest struct {
	Reason string
}

func (b *BadRequest) Error() string { return b.Reason }

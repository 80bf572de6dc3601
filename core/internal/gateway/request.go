package gateway

import (
	"errors"
	"net/http"
	"strings"

	"github.com/wardbench/wardbench/core/internal/clip"
)

// request is a client's request, made fit to send on.
type request struct {
	endpoint *endpoint
	model    Model
	body     []byte
	// header is the client's, not yet filtered.
	header http.Header
	beta   bool
	// hideUsage says that only the gateway asked for a chat stream's usage.
	hideUsage bool
	// chained says that it continues a response which the provider holds.
	chained bool
	inputs  []rawInput
	removed []string
}

// prepare checks a request against a grant. Its error is a [*refusal].
func prepare(grant Grant, to *endpoint, body string) (*request, error) {
	root, err := parse(body)
	switch {
	case errors.Is(err, errTooManyValues):
		return nil, refuse(http.StatusRequestEntityTooLarge, "the request is too large: %v; shorten the conversation", err)
	case err != nil:
		return nil, invalid("the request is not valid JSON: %v", err)
	case !root.isObject():
		return nil, invalid("the request must be a JSON object")
	}
	f := filter{api: to.api}
	if err := f.request(root, to.parameters); err != nil {
		return nil, err
	}
	model, err := grant.model(root.get("model").text(), to.api)
	if err != nil {
		return nil, err
	}
	r := &request{
		endpoint: to, model: model, removed: f.removed,
		chained: !root.get("previous_response_id").isNull(), inputs: readInputs(root),
	}
	// Some servers take "yes" or 1 for true, and would stream without usage.
	stream := root.get("stream")
	if !stream.isNull() && !stream.isTrue() && stream.raw != "false" {
		return nil, invalid("stream must be true or false")
	}
	if to == chatEndpoint && stream.isTrue() {
		r.hideUsage = !root.get("stream_options").get("include_usage").isTrue()
		askForUsage(root)
	}
	// An auxiliary endpoint has no such parameter, and would refuse one that we added.
	if grant.NoStore && to.api == openAI && (!to.auxiliary || !root.get("store").isNull()) {
		root.set(value{key: "store", raw: "false"})
	}
	r.body = root.appendTo(make([]byte, 0, len(body)+64))
	return r, nil
}

func askForUsage(root *value) {
	options := value{key: "stream_options", raw: "{"}
	if given := root.get("stream_options"); given.isObject() {
		options = *given
	}
	options.set(value{key: "include_usage", raw: "true"})
	root.set(options)
}

func (g Grant) model(id, api string) (Model, error) {
	var allowed []string
	for _, model := range g.Models {
		if model.ID == id && model.Provider.API == api {
			return model, nil
		}
		allowed = append(allowed, model.ID+" on the "+model.Provider.API+" API")
	}
	if allowed == nil {
		return Model{}, refuse(http.StatusForbidden, "this trial may use no model; give its agent one")
	}
	return Model{}, refuse(http.StatusForbidden, "this trial may not use model %q on the %s API; use %s",
		clip.Line(id, 80), api, strings.Join(allowed, ", or "))
}

package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxBody  = 1 << 20
	maxQuery = 64 << 10
)

// Hooks let a service follow and judge what an agent does. Each may be nil, and may
// call the Record's methods. A request is given as its method, path and query.
type Hooks struct {
	// Admit sees a valid resource, with its id, before it is stored. It may return a *Refusal.
	Admit func(draft Resource) error
	// Created runs before the response is written. Admit, the store and Created happen under one lock.
	Created func(request string, stored Resource)
	// Shown is told of a read, or of a page of a search.
	Shown   func(request string, references []string)
	Refused func(request string, refusal *Refusal)
}

type server struct {
	record *Record
	base   string
	hooks  Hooks
}

// Handler serves the paths under /fhir. Links start with base, such as "http://127.0.0.1:8400/fhir".
func Handler(r *Record, base string, hooks Hooks) http.Handler {
	return &server{r, strings.TrimSuffix(base, "/"), hooks}
}

// exchange is one request and its answer.
type exchange struct {
	*server
	w       http.ResponseWriter
	request *http.Request
	query   url.Values
	// line is the request as hooks see it.
	line string
}

func (s *server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	x := &exchange{server: s, w: w, request: request}
	err := x.readQuery(request.URL.RawQuery)
	if err == nil {
		err = x.route()
	}
	if err == nil {
		return
	}
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		refusal = &Refusal{http.StatusInternalServerError, "exception", err.Error()}
	}
	if s.hooks.Refused != nil {
		s.hooks.Refused(x.line, refusal)
	}
	WriteOutcome(w, refusal)
}

func (x *exchange) readQuery(raw string) (err error) {
	x.line = fmt.Sprintf("%.1000s", strings.TrimSuffix(x.request.Method+" "+x.request.URL.EscapedPath()+"?"+raw, "?"))
	if len(raw) > maxQuery {
		return refuse(http.StatusRequestURITooLong, "too-long", "the query is longer than %d KiB: split the search", maxQuery>>10)
	}
	if x.query, err = url.ParseQuery(raw); err != nil {
		return malformed("the query cannot be read (%v): percent-encode its values", err)
	}
	if format := x.query.Get("_format"); x.query.Has("_format") && !strings.Contains(format, "json") {
		return refuse(http.StatusNotAcceptable, "not-supported", "_format=%.80q is not served: use json", format)
	}
	return checkChoice(x.query, "_pretty", "true", "false")
}

func (x *exchange) route() error {
	rest, ok := strings.CutPrefix(x.request.URL.Path+"/", "/fhir/")
	path := strings.FieldsFunc(rest, func(c rune) bool { return c == '/' })
	switch {
	case !ok:
		return x.noSuchPath()
	case len(path) == 0:
		x.w.Header().Set("Allow", "")
		return refuse(http.StatusMethodNotAllowed, "not-supported",
			"there are no transactions, batches or searches across types: use %[1]s/TYPE for one type at a time, and see %[1]s/metadata", x.base)
	case len(path) == 1 && path[0] == "metadata":
		return x.dispatch(x.capabilities, nil)
	}
	k, err := kindOf(path[0])
	if err != nil {
		return err
	}
	search := func() error { return x.search(k) }
	switch {
	case len(path) == 1 && k.readOnly:
		return x.dispatch(search, nil)
	case len(path) == 1:
		return x.dispatch(search, func() error { return x.create(k) })
	case len(path) == 2 && path[1] == "_search":
		return x.dispatch(search, func() error { return x.searchByForm(k) })
	case len(path) == 2 && validID(path[1]):
		return x.dispatch(func() error { return x.read(target{k.name, path[1]}, "") }, nil)
	case len(path) == 4 && path[2] == "_history":
		return x.dispatch(func() error { return x.read(target{k.name, path[1]}, path[3]) }, nil)
	}
	return x.noSuchPath()
}

func (x *exchange) noSuchPath() error {
	return refuse(http.StatusNotFound, "not-supported", "nothing is served at %.200q; the paths are /fhir/metadata, /fhir/TYPE?PARAMETERS, /fhir/TYPE/_search and /fhir/TYPE/ID",
		x.request.URL.Path)
}

func (x *exchange) dispatch(get, post func() error) error {
	allowed := "GET, HEAD"
	if post != nil {
		allowed += ", POST"
	}
	switch method := x.request.Method; {
	case method == http.MethodGet, method == http.MethodHead:
		return get()
	case method == http.MethodPost && post != nil:
		return post()
	}
	x.w.Header().Set("Allow", allowed)
	return refuse(http.StatusMethodNotAllowed, "not-supported", "%.20s is not allowed here, only %s; what is written is final, with no update or delete", x.request.Method, allowed)
}

// onlyFormatting refuses the parameters that a read or a create would otherwise ignore.
func (x *exchange) onlyFormatting() error {
	unknown := ""
	for key := range x.query {
		if key != "_format" && key != "_pretty" {
			unknown = max(unknown, key)
		}
	}
	if unknown != "" {
		return malformed("a read or a create has no parameter %.80q; it has _format, _pretty. To search, use GET /fhir/TYPE or POST /fhir/TYPE/_search", unknown)
	}
	return nil
}

func (x *exchange) body() ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(x.request.Body, maxBody+1))
	switch {
	case len(body) > maxBody:
		return nil, refuse(http.StatusRequestEntityTooLarge, "too-long", "the body is larger than %d MiB", maxBody>>20)
	case err != nil:
		return nil, malformed("the body cannot be read: %v", err)
	}
	return body, nil
}

func (x *exchange) answer(status int, body []byte) error {
	if x.query.Get("_pretty") == "true" {
		var pretty bytes.Buffer
		if err := json.Indent(&pretty, body, "", "  "); err != nil {
			return err
		}
		body = pretty.Bytes()
	}
	writeJSON(x.w, status, body)
	return nil
}

func (x *exchange) show(rows ...*row) {
	if x.hooks.Shown == nil {
		return
	}
	// The answer to HEAD has no body.
	var references []string
	if x.request.Method != http.MethodHead {
		for _, r := range rows {
			references = append(references, r.target().String())
		}
	}
	x.hooks.Shown(x.line, references)
}

func (x *exchange) read(wanted target, version string) error {
	if err := x.onlyFormatting(); err != nil {
		return err
	}
	found := x.record.find(wanted)
	switch {
	case found == nil:
		return refuse(http.StatusNotFound, "not-found", "there is no %.200s; to find one by a number such as a record number, search with ?identifier=", wanted)
	case version != "" && version != versionOf(found):
		return refuse(http.StatusNotFound, "not-found", "%s has no version %.80q", wanted, version)
	}
	x.show(found)
	x.w.Header().Set("ETag", `W/"`+versionOf(found)+`"`)
	if wanted.kind != "Binary" || x.query.Has("_format") || strings.Contains(x.request.Header.Get("Accept"), "json") {
		return x.answer(http.StatusOK, []byte(found.json))
	}
	content, err := decodeBase64(gjson.Get(found.json, "data").Str)
	if err != nil {
		return fmt.Errorf("the data of %s is not base64: %w", wanted, err)
	}
	x.w.Header().Set("Content-Type", cmp.Or(gjson.Get(found.json, "contentType").Str, "application/octet-stream"))
	x.w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = x.w.Write(content) // A client that has gone cannot be told.
	return nil
}

package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/wardbench/wardbench/agents/internal/tail"
	"github.com/wardbench/wardbench/sdk/sandbox"
)

const (
	maxStreamBytes = 1 << 20
	maxReadBytes   = 4 << 20
	// maxCommandBytes is under Linux's limit for one argument.
	maxCommandBytes   = 100_000
	maxTimeoutSeconds = 1e9
)

// toolbox runs a service's calls in one trial's sandbox.
type toolbox struct {
	sandbox sandbox.Handle
	env     []string
}

// useAll returns an error only if the harness has failed.
func (b toolbox) useAll(ctx context.Context, calls []json.RawMessage) ([]result, error) {
	results := make([]result, len(calls))
	for i, text := range calls {
		var err error
		results[i], err = b.use(ctx, text)
		if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
			results[i] = result{Error: excerpt(refusal.Reason)}
		} else if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (b toolbox) use(ctx context.Context, text json.RawMessage) (result, error) {
	var c call
	if err := decodeStrictly(text, &c); err != nil {
		return result{}, sandbox.Refusef("the call is malformed: %v", err)
	}
	switch c.Tool {
	case "exec":
		return b.exec(ctx, c)
	case "read_file":
		return b.readFile(ctx, c)
	case "write_file":
		if c.Path == "" || c.Content == nil {
			return result{}, sandbox.Refusef("write_file needs a path and content")
		}
		return result{}, b.sandbox.WriteFile(ctx, c.Path, bytes.NewReader(c.Content))
	}
	return result{}, sandbox.Refusef("there is no tool %.80q; the tools are exec, read_file and write_file", c.Tool)
}

func (b toolbox) exec(ctx context.Context, c call) (result, error) {
	line := strings.Join(c.Args, " ")
	switch {
	case len(c.Args) == 0:
		return result{}, sandbox.Refusef("exec needs args: a program and its arguments")
	case len(line) > maxCommandBytes || strings.ContainsRune(line, 0):
		return result{}, sandbox.Refusef("args may have %d bytes in all, and no NUL; pass the rest as stdin or in a file", maxCommandBytes)
	case c.TimeoutSeconds < 0:
		return result{}, sandbox.Refusef("timeout_seconds cannot be negative")
	}
	stdout, stderr := tail.Ends{Limit: maxStreamBytes}, tail.Ends{Limit: maxStreamBytes}
	exit, err := b.sandbox.Exec(ctx, sandbox.Command{
		Args: c.Args, Env: b.env, Stdin: c.Stdin, Stdout: &stdout, Stderr: &stderr,
		Timeout: time.Duration(math.Ceil(min(c.TimeoutSeconds, maxTimeoutSeconds) * float64(time.Second))),
	})
	// The host takes a first command's missing program for the operator's mistake, but here an agent chose it.
	if _, refused := errors.AsType[*sandbox.Refusal](err); err != nil && !refused && ctx.Err() == nil && b.runsCommands(ctx) {
		err = sandbox.Refusef("%v", err)
	}
	return result{
		ExitStatus: &exit.Code, Stdout: joined(stdout), Stderr: joined(stderr),
		TimedOut: &exit.TimedOut, Truncated: new(exit.Truncated || stdout.Cut > 0 || stderr.Cut > 0),
	}, err
}

func (b toolbox) runsCommands(ctx context.Context) bool {
	_, err := b.sandbox.Exec(ctx, sandbox.Command{Args: []string{"/bin/sh", "-c", ":"}})
	return err == nil
}

func (b toolbox) readFile(ctx context.Context, c call) (result, error) {
	if c.Path == "" || c.Offset < 0 {
		return result{}, sandbox.Refusef("read_file needs a path, and an offset that is not negative")
	}
	part := window{skip: c.Offset, kept: []byte{}}
	err := b.sandbox.ReadFile(ctx, c.Path, &part)
	more := errors.Is(err, errFull)
	if more {
		err = nil
	}
	return result{Content: part.kept, Truncated: &more}, err
}

// joined is never nil, which would leave the field out.
func joined(stream tail.Ends) []byte {
	return append(append([]byte{}, stream.Head...), stream.Tail...)
}

var errFull = errors.New("the result is full")

// window keeps one result's worth of a file, and stops the reading after it.
type window struct {
	skip int64
	kept []byte
}

func (w *window) Write(data []byte) (int, error) {
	skipped := int(min(w.skip, int64(len(data))))
	w.skip -= int64(skipped)
	end := min(len(data), skipped+maxReadBytes-len(w.kept))
	if w.kept = append(w.kept, data[skipped:end]...); end < len(data) {
		return end, errFull
	}
	return end, nil
}

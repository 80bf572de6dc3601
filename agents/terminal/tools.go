package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wardbench/wardbench/agents/internal/tail"
	"github.com/wardbench/wardbench/sdk/sandbox"
)

const (
	defaultTimeoutSeconds = 120
	maxTimeoutSeconds     = 24 * 60 * 60
	// maxCommandBytes is under Linux's limit for one argument.
	maxCommandBytes = 100_000
	// launcher joins the two streams so that they keep their order. Models
	// write for bash, but not every environment has it.
	launcher = `exec 2>&1; command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"`
)

type tool struct {
	name, description string
	parameters        parameters
	// run returns a [*sandbox.Refusal] for whatever the model can put right.
	run func(toolbox, context.Context, arguments) (result, error)
}

var pathParameter = parameter{name: "path", Type: "string", Description: "Relative to /workspace, or absolute under /data, /workspace, /submission or /tmp."}

var tools = []tool{{
	name: "shell", run: toolbox.shell,
	description: fmt.Sprintf("Run a bash command, and get its output and exit status. Each call is a new shell in /workspace, with no terminal "+
		"and no input; files and background processes last between calls. Output over %d bytes loses its middle.", maxOutputBytes),
	parameters: parameters{
		{name: "command", Type: "string", Description: "The command or script."},
		{name: "timeout_seconds", optional: true, Type: "integer", Description: fmt.Sprintf("When to kill it. The default is %d.", defaultTimeoutSeconds)},
	},
}, {
	name: "read_file", run: toolbox.readFile,
	description: fmt.Sprintf("Read lines of a text file, up to %d bytes at a time.", maxOutputBytes),
	parameters: parameters{
		pathParameter,
		{name: "first_line", optional: true, Type: "integer", Description: "Where to start, counting from 1."},
		{name: "lines", optional: true, Type: "integer", Description: "How many to read. The default is as many as fit."},
	},
}, {
	name: "write_file", run: toolbox.writeFile,
	description: "Create or replace a text file, and any folders above it.",
	parameters:  parameters{pathParameter, {name: "content", Type: "string", Description: "The whole of the file."}},
}, {
	name: "view_image", run: toolbox.viewImage,
	description: fmt.Sprintf("Look at a PNG, JPEG, GIF, TIFF, BMP or WebP image of up to %d megapixels, at 8 bits a channel. "+
		"It is scaled down to at most %d pixels a side, so crop it first to see fine detail.", maxImagePixels/1_000_000, maxImageSide),
	parameters: parameters{pathParameter},
}}

// toolbox runs tools in one trial's sandbox.
type toolbox struct {
	sandbox sandbox.Handle
	env     []string
}

// use returns an error only if the harness has failed.
func (b toolbox) use(ctx context.Context, c call) (result, error) {
	res, err := b.dispatch(ctx, c)
	if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
		res, err = result{text: "Error: " + prefix(refusal.Reason, maxMessageBytes), failed: true}, nil
	}
	res.text = mend(res.text)
	return res, err
}

func (b toolbox) dispatch(ctx context.Context, c call) (result, error) {
	var names []string
	for _, t := range tools {
		if t.name == c.name {
			args, err := t.parameters.decode(c.arguments)
			if err != nil {
				return result{}, sandbox.Refusef("%v", err)
			}
			return t.run(b, ctx, args)
		}
		names = append(names, t.name)
	}
	return result{}, sandbox.Refusef("there is no tool %.80q; the tools are %s", c.name, strings.Join(names, ", "))
}

func (b toolbox) shell(ctx context.Context, args arguments) (result, error) {
	if len(args.Command) > maxCommandBytes || strings.ContainsRune(args.Command, 0) {
		return result{}, sandbox.Refusef("a command may have at most %d bytes, and no NUL; put it in a file and run that", maxCommandBytes)
	}
	seconds := defaultTimeoutSeconds
	if args.TimeoutSeconds > 0 {
		seconds = min(args.TimeoutSeconds, maxTimeoutSeconds)
	}
	output := tail.Ends{Limit: maxOutputBytes}
	exit, err := b.sandbox.Exec(ctx, sandbox.Command{
		Args: []string{"sh", "-c", launcher, "sh", args.Command}, Env: b.env,
		Stdout: &output, Stderr: &output, Timeout: time.Duration(seconds) * time.Second,
	})
	if err != nil {
		return result{}, err
	}
	status := fmt.Sprintf("exit status %d", exit.Code)
	if exit.TimedOut {
		status = fmt.Sprintf("killed after %d s; raise timeout_seconds or run it in the background", seconds)
	}
	return result{text: withNote(shown(output, exit.Truncated), status)}, nil
}

func (b toolbox) readFile(ctx context.Context, args arguments) (result, error) {
	if args.FirstLine < 0 || args.Lines < 0 {
		return result{}, sandbox.Refusef("first_line and lines cannot be negative")
	}
	lines := lineRange{first: max(1, args.FirstLine), most: args.Lines}
	if err := b.sandbox.ReadFile(ctx, args.Path, &lines); err != nil && !errors.Is(err, errEnough) {
		return result{}, err
	}
	return result{text: lines.text()}, nil
}

func (b toolbox) writeFile(ctx context.Context, args arguments) (result, error) {
	if err := b.sandbox.WriteFile(ctx, args.Path, strings.NewReader(args.Content)); err != nil {
		return result{}, err
	}
	return result{text: fmt.Sprintf("Wrote %d bytes.", len(args.Content))}, nil
}

func (b toolbox) viewImage(ctx context.Context, args arguments) (result, error) {
	var file imageFile
	if err := b.sandbox.ReadFile(ctx, args.Path, &file); err != nil {
		return result{}, err
	}
	// Decoding takes the host's memory, which no trial's limit covers.
	select {
	case decoding <- struct{}{}:
		defer func() { <-decoding }()
	case <-ctx.Done():
		return result{}, ctx.Err()
	}
	image, err := newPicture(file)
	if err != nil {
		return result{}, err
	}
	return result{text: brief(args.Path) + ": " + image.caption, image: image}, nil
}

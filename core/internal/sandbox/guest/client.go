package guest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/wardbench/wardbench/core/internal/filetree"
)

// ErrLost says that the guest stopped answering.
var ErrLost = errors.New("the sandbox stopped answering")

// Client is the host's side of a guest. It is safe for concurrent use.
type Client struct {
	session *yamux.Session
}

// NewClient speaks to the guest at the other end of conn, which it then owns.
func NewClient(conn io.ReadWriteCloser) (*Client, error) {
	session, err := yamux.Client(conn, sessionConfig())
	if err != nil {
		return nil, err
	}
	return &Client{session: session}, nil
}

// Close hangs up, upon which the guest exits.
func (c *Client) Close() error {
	return c.session.Close()
}

// Exec runs a command to its end, or kills its process group when ctx ends.
func (c *Client) Exec(ctx context.Context, cmd Command, stdout, stderr io.Writer) (Exit, error) {
	answer, err := c.call(ctx, request{Exec: &cmd}, nil, stdout, stderr)
	return answer.Exit, err
}

// Attach runs a command for a person, whose terminal changes size as sizes says.
func (c *Client) Attach(ctx context.Context, cmd Command, stdin io.Reader, sizes <-chan WindowSize, stdout, stderr io.Writer) (Exit, error) {
	cmd.Attached = true
	done := make(chan struct{})
	defer close(done)
	feed := func(f *frames) error {
		// Sending fails only once the command has ended, and its reply says how.
		go func() { _ = sendAll(f, stdin) }()
		go func() {
			for {
				select {
				case size := <-sizes:
					_ = sendJSON(f, frameResize, size)
				case <-done:
					return
				}
			}
		}()
		return nil
	}
	answer, err := c.call(ctx, request{Exec: &cmd}, feed, stdout, stderr)
	return answer.Exit, err
}

func sendAll(f *frames, r io.Reader) error {
	if _, err := io.Copy(frameWriter{f, frameData}, r); err != nil {
		return err
	}
	return f.send(frameEnd, nil)
}

// ReadFile copies a file to w.
func (c *Client) ReadFile(ctx context.Context, path string, w io.Writer) error {
	_, err := c.call(ctx, request{Read: &path}, nil, w, io.Discard)
	return err
}

// WriteFile creates or replaces a file from r.
func (c *Client) WriteFile(ctx context.Context, path string, r io.Reader) error {
	feed := func(f *frames) error { return sendAll(f, r) }
	_, err := c.call(ctx, request{Write: &path}, feed, io.Discard, io.Discard)
	return err
}

// Replace makes dir a copy of the host's folder from, or empty if that is "".
func (c *Client) Replace(ctx context.Context, dir, from string) error {
	feed := func(f *frames) error {
		if from != "" {
			if err := filetree.Pack(from, math.MaxInt64, frameWriter{f, frameData}); err != nil {
				return err
			}
		}
		return f.send(frameEnd, nil)
	}
	_, err := c.call(ctx, request{Replace: dir}, feed, io.Discard, io.Discard)
	return err
}

// Collect copies a small file from anywhere in the sandbox to w, after Kill.
func (c *Client) Collect(ctx context.Context, path string, w io.Writer) error {
	_, err := c.call(ctx, request{Collect: path}, nil, w, io.Discard)
	return err
}

// Kill ends every process but the guest, which then changes nothing more for the agent.
func (c *Client) Kill(ctx context.Context) (Strain, error) {
	answer, err := c.call(ctx, request{Kill: true}, nil, io.Discard, io.Discard)
	return answer.Strain, err
}

// Freeze writes the submission to w as [filetree.Pack] does.
func (c *Client) Freeze(ctx context.Context, maxBytes int64, w io.Writer) error {
	_, err := c.call(ctx, request{Freeze: &maxBytes}, nil, w, io.Discard)
	return err
}

func (c *Client) call(ctx context.Context, req request, feed func(*frames) error, data, stderr io.Writer) (reply, error) {
	lost := func(err error) (reply, error) {
		if ctx.Err() != nil {
			return reply{}, ctx.Err()
		}
		return reply{}, fmt.Errorf("%w (%w)", ErrLost, err)
	}
	stream, err := c.session.OpenStream()
	if err != nil {
		return lost(err)
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()

	f := &frames{stream: stream}
	if err := sendJSON(f, frameRequest, req); err != nil {
		return lost(err)
	}
	if feed != nil {
		if err := feed(f); err != nil {
			return reply{}, err
		}
	}
	for {
		kind, payload, err := f.receive()
		if err != nil {
			return lost(err)
		}
		switch kind {
		case frameData:
			_, err = data.Write(payload)
		case frameStderr:
			_, err = stderr.Write(payload)
		default:
			var answer reply
			if err := json.Unmarshal(payload, &answer); err != nil {
				return lost(err)
			}
			return answer, answer.err()
		}
		if err != nil {
			return reply{}, err
		}
	}
}

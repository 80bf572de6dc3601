// Package sandbox gives each trial a place to work that holds its inputs and
// nothing else of the host's.
//
// A [Sandbox] ends in three steps: Kill, Freeze and Close. It starts its
// machine only at its first command, so solvers, which just move files, work
// where no back end does.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/sandbox/guest"
	sdk "github.com/wardbench/wardbench/sdk/sandbox"
)

// SystemPath is where a sandbox looks for programs after its environment's folders.
var SystemPath = []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}

var errOver = errors.New("the trial is over")

// Sandbox is one trial's [sdk.Handle], on the host.
type Sandbox struct {
	backend Backend
	spec    Spec

	mu       sync.Mutex
	staged   staging
	machine  Machine
	guest    *guest.Client
	startErr error
	killed   bool
}

// New returns a sandbox that keeps files under scratch until its machine starts.
func New(backend Backend, spec Spec, scratch string) *Sandbox {
	return &Sandbox{backend: backend, spec: spec, staged: staging{inputs: spec.Inputs, scratch: scratch, workdir: spec.Workdir, room: spec.Limits.Disk}}
}

// Exec implements [sdk.Handle].
func (s *Sandbox) Exec(ctx context.Context, cmd sdk.Command) (sdk.Exit, error) {
	client, err := s.start(ctx)
	if err != nil {
		return sdk.Exit{}, err
	}
	exit, err := client.Exec(ctx, s.command(cmd), orDiscard(cmd.Stdout), orDiscard(cmd.Stderr))
	return sdk.Exit(exit), err
}

// Person is someone who runs a command in a sandbox by hand.
type Person struct {
	Stdin io.Reader
	// Terminal is set if they are at one, which the caller has put in raw mode.
	Terminal *guest.WindowSize
	Resizes  <-chan guest.WindowSize
}

// Attach is Exec for a person. Their terminal never enters the sandbox, which
// has one of its own.
func (s *Sandbox) Attach(ctx context.Context, cmd sdk.Command, person Person) (sdk.Exit, error) {
	client, err := s.start(ctx)
	if err != nil {
		return sdk.Exit{}, err
	}
	command := s.command(cmd)
	command.Terminal = person.Terminal
	exit, err := client.Attach(ctx, command, person.Stdin, person.Resizes, cmd.Stdout, cmd.Stderr)
	return sdk.Exit(exit), err
}

func (s *Sandbox) command(cmd sdk.Command) guest.Command {
	dir := cmd.Dir
	if !path.IsAbs(dir) {
		dir = path.Join(cmp.Or(s.spec.Workdir, sdk.WorkspaceDir), dir)
	}
	return guest.Command{
		Args: cmd.Args, Dir: dir, Env: lastOfEachName(slices.Concat(s.spec.baseEnv(), s.spec.Env, cmd.Env)),
		Stdin: cmd.Stdin, Timeout: cmd.Timeout, OutputBytes: s.spec.Limits.Output,
	}
}

func (s Spec) baseEnv() []string {
	system := SystemPath
	for _, pair := range s.ImageEnv {
		if list, ok := strings.CutPrefix(pair, "PATH="); ok {
			system = []string{list}
		}
	}
	search := "PATH=" + strings.Join(slices.Concat(s.Path, system), ":")
	if s.Root {
		return slices.Concat([]string{"HOME=/root", "USER=root", "LANG=C.UTF-8"}, s.ImageEnv, []string{search})
	}
	// The image's idea of a home is one that the agent could not write to.
	return slices.Concat([]string{"LANG=C.UTF-8"}, s.ImageEnv, []string{search, "HOME=" + HomeDir, "USER=agent"})
}

func lastOfEachName(env []string) []string {
	var kept []string
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		kept = append(slices.DeleteFunc(kept, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
	}
	return kept
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}

func (s *Sandbox) start(ctx context.Context) (*guest.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.killed {
		return nil, errOver
	}
	if s.machine == nil && s.startErr == nil {
		// One abandoned command must not spoil the sandbox for the next.
		s.startErr = s.boot(context.WithoutCancel(ctx))
	}
	return s.guest, s.startErr
}

func (s *Sandbox) boot(ctx context.Context) (err error) {
	if s.machine, err = s.backend.Start(ctx, s.spec); err != nil {
		return err
	}
	if s.guest, err = guest.NewClient(s.machine.Conn()); err != nil {
		return err
	}
	if len(s.spec.Forwards) > 0 {
		if err := s.guest.Forward(ctx, s.spec.Forwards); err != nil {
			return err
		}
	}
	return s.staged.moveTo(ctx, s.guest)
}

// StartError returns why the machine did not start, which is never the agent's doing.
func (s *Sandbox) StartError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.startErr
}

// ReadFile implements [sdk.Handle].
func (s *Sandbox) ReadFile(ctx context.Context, path string, w io.Writer) error {
	return s.withFiles(ctx,
		func() error { return s.staged.read(path, w) },
		func(client *guest.Client) error { return client.ReadFile(ctx, path, w) })
}

// WriteFile implements [sdk.Handle].
func (s *Sandbox) WriteFile(ctx context.Context, path string, r io.Reader) error {
	return s.withFiles(ctx,
		func() error { return s.staged.write(path, r) },
		func(client *guest.Client) error { return client.WriteFile(ctx, path, r) })
}

func (s *Sandbox) withFiles(ctx context.Context, staged func() error, started func(*guest.Client) error) error {
	// Root's folders start with what the image has in them.
	if s.spec.Root {
		if _, err := s.start(ctx); err != nil {
			return err
		}
	}
	s.mu.Lock()
	client := s.guest
	if client != nil && !s.killed {
		s.mu.Unlock()
		return started(client)
	}
	defer s.mu.Unlock()
	if s.killed {
		return errOver
	}
	err := staged()
	// An adapter that carries on must not have its agent fail for the host's want of room.
	if filetree.Full(err) {
		s.startErr = err
	}
	return err
}

// Kill ends the agent's turn: it returns when every process is dead, and
// the agent can run and write nothing more.
func (s *Sandbox) Kill(ctx context.Context) (guest.Strain, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.killed = true
	if s.guest == nil {
		return guest.Strain{}, nil
	}
	within, err := s.guest.Kill(ctx)
	without := s.machine.Strain()
	return guest.Strain{
		Memory:    within.Memory || without.Memory,
		Processes: within.Processes || without.Processes,
		Disk:      within.Disk || without.Disk,
	}, err
}

// Freeze copies the submission into the empty folder dir, after Kill. A
// submission that breaks the rules gives a [*sdk.Refusal].
func (s *Sandbox) Freeze(ctx context.Context, dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.killed {
		return errors.New("the submission cannot be frozen while the agent may still change it")
	}
	reader, writer := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		var err error
		if s.guest == nil {
			err = s.staged.freeze(s.spec.Limits.Submission, writer)
		} else {
			err = s.guest.Freeze(ctx, s.spec.Limits.Submission, writer)
		}
		writer.CloseWithError(err)
		packed <- err
	}()
	err := filetree.Unpack(reader, dir)
	reader.Close()
	if packErr := <-packed; err == nil {
		err = packErr
	}
	if _, refused := errors.AsType[*sdk.Refusal](err); err != nil && !refused {
		return fmt.Errorf("freeze the submission: %w", err)
	}
	return err
}

// Close destroys the sandbox, and may be called again. It reports whether
// something outside the sandbox had already ended it.
func (s *Sandbox) Close() (endedFromOutside bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.killed = true
	s.staged.remove()
	if s.machine != nil {
		endedFromOutside = s.machine.Destroy()
	}
	if s.guest != nil {
		s.guest.Close()
	}
	s.machine, s.guest = nil, nil
	return endedFromOutside
}

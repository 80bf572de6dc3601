package guest

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// gate holds a new process until its limits are set. Go runs no code between
// fork and exec, and a limit on the guest itself would let a fork bomb crash it.
const gate = `read -r _ <&3 && exec "$@" 3<&-`

// processes starts commands and reaps every process in the namespace.
type processes struct {
	config   Config
	onThread chan func()
	used     atomic.Bool

	mu      sync.Mutex
	waiting map[int]chan<- syscall.WaitStatus
}

func newProcesses(config Config) (*processes, error) {
	p := &processes{config: config, onThread: make(chan func()), waiting: map[int]chan<- syscall.WaitStatus{}}
	confined := make(chan error)
	go func() {
		runtime.LockOSThread()
		confined <- config.ConfineThread()
		for do := range p.onThread {
			do()
		}
	}()
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		for range exits {
			for p.reap(unix.WNOHANG) {
			}
		}
	}()
	return p, <-confined
}

// reap collects one process, and reports whether there may be more.
func (p *processes) reap(options int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	var status syscall.WaitStatus
	pid, err := syscall.Wait4(-1, &status, options|unix.WALL, nil)
	if waiter, ok := p.waiting[pid]; ok {
		waiter <- status
		delete(p.waiting, pid)
	}
	return pid > 0 || errors.Is(err, syscall.EINTR)
}

// killAll returns when only the guest is left. No fork can outrun the signal,
// which the kernel sends to all processes under one lock.
func (p *processes) killAll() {
	_ = syscall.Kill(-1, syscall.SIGKILL) // It fails when there is nothing to kill.
	for p.reap(0) {
	}
}

// start runs a command in a session of its own, on the given stdin, stdout and stderr.
func (p *processes) start(cmd Command, stdio [3]*os.File) (pid int, exited <-chan syscall.WaitStatus, err error) {
	program, err := findProgram(cmd)
	if err == nil && !p.used.Load() {
		err = checkInterpreter(program, cmd)
	}
	if err != nil && p.used.Load() {
		return 0, nil, refusal(err)
	} else if err != nil {
		// Before the agent has run, a missing program is the operator's mistake.
		return 0, nil, err
	}
	held, release, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	defer held.Close()
	defer release.Close()

	status := make(chan syscall.WaitStatus, 1)
	started := make(chan error)
	p.onThread <- func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		var err error
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh", "-c", gate, "sh", program}, cmd.Args[1:]...), &syscall.ProcAttr{
			Dir:   cmd.Dir,
			Env:   cmd.Env,
			Files: []uintptr{stdio[0].Fd(), stdio[1].Fd(), stdio[2].Fd(), held.Fd()},
			Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: cmd.Terminal != nil, Credential: p.config.User},
		})
		if err == nil {
			p.waiting[pid] = status
		}
		started <- err
	}
	if err := <-started; err != nil {
		return 0, nil, refusal(fmt.Errorf("start %s in %s: %w", cmd.Args[0], cmd.Dir, err))
	}
	p.used.Store(true)
	// If the limits cannot be set, the gate closes unopened and the process exits.
	if err := p.config.LimitProcess(pid); err != nil {
		return 0, nil, fmt.Errorf("limit %s: %w", cmd.Args[0], err)
	}
	_, err = release.WriteString("\n")
	return pid, status, err
}

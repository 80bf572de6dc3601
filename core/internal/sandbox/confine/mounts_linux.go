package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/sandbox/guest"
	"github.com/wardbench/wardbench/core/internal/sandbox/mountinfo"
)

// WritableDirs are all that an agent who is not root can write to.
var WritableDirs = append([]string{sandbox.HomeDir, "/dev/shm", "/var/tmp"}, guest.WritableDirs...)

// Devices are those of the host that a sandbox shows.
var Devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

// NoPrivileges are the flags of a mount on which no file gives any.
const NoPrivileges = unix.MS_NOSUID | unix.MS_NODEV

const (
	bytesPerInode = 8 << 10
	minInodes     = 2 * filetree.MaxEntries
)

// The agent's line in /etc/group, and all of /etc/hosts.
const (
	AgentGroup = "agent:x:1000:\n"
	Hosts      = "127.0.0.1 localhost sandbox\n::1 localhost\n"
)

// AgentAccount is the agent's line in /etc/passwd, for the tools under root.
func AgentAccount(root string) string {
	// Some agents take their shell from here, and must not be left with less than those that look for bash.
	shell := "/bin/sh"
	if _, err := os.Lstat(root + "/bin/bash"); err == nil {
		shell = "/bin/bash"
	}
	return "agent:x:1000:1000::" + sandbox.HomeDir + ":" + shell + "\n"
}

// AddDisk puts dirs on one tmpfs, set up at diskRoot, whose size is the disk limit
// and which vanishes with the sandbox however that ends.
func AddDisk(diskRoot string, size int64, owner int, dirs []string) error {
	options := fmt.Sprintf("size=%d,nr_inodes=%d", size, max(minInodes, size/bytesPerInode))
	if err := Mount("tmpfs", diskRoot, "tmpfs", NoPrivileges, options); err != nil {
		return err
	}
	for _, dir := range dirs {
		if err := makeDir(diskRoot + dir); err != nil {
			return err
		}
		if err := errors.Join(os.Chown(diskRoot+dir, owner, owner), Bind(diskRoot+dir, dir)); err != nil {
			return err
		}
	}
	return nil
}

// lockedFlags are those that a remount in a user namespace must repeat.
var lockedFlags = map[string]uintptr{"noexec": unix.MS_NOEXEC, "nodev": unix.MS_NODEV}

// MakeReadOnly remounts one mount at a time, which works on kernels that
// clusters still run, where mount_setattr does not.
func MakeReadOnly(chosen func(point string) bool) error {
	mounts, err := mountinfo.Read()
	if err != nil {
		return err
	}
	for _, m := range mounts {
		if !chosen(m.Point) {
			continue
		}
		flags := uintptr(unix.MS_REMOUNT | unix.MS_BIND | unix.MS_RDONLY | unix.MS_NOSUID)
		for _, option := range m.Options {
			flags |= lockedFlags[option]
		}
		// A mount that we cannot reach, the agent cannot either.
		if err := Mount("", m.Point, "", flags, ""); err != nil && !unreachable(err) {
			return err
		}
	}
	return nil
}

func unreachable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.EACCES)
}

// Hide covers each hidden path wherever a mount shows it.
func Hide(hidden []string, mounts []sandbox.Mount) error {
	for _, m := range mounts {
		for _, path := range hidden {
			if !filetree.Within(path, m.From) {
				continue
			}
			if err := cover(filepath.Join(m.At, strings.TrimPrefix(path, m.From))); err != nil && !unreachable(err) {
				return err
			}
		}
	}
	return nil
}

func cover(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return Mount("tmpfs", path, "tmpfs", NoPrivileges|unix.MS_RDONLY, "mode=555")
	}
	return Mount("/dev/null", path, "", unix.MS_BIND, "")
}

// Bind shows source at target, which it makes if need be.
func Bind(source, target string) error {
	if err := MakeMountPoint(source, target); err != nil {
		return err
	}
	return Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

// MakeMountPoint makes target a folder or a file, as source is.
func MakeMountPoint(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = makeDir(target)
	} else {
		err = WithParents(target, func() error { return unix.Mknod(target, unix.S_IFREG|0o644, 0) })
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func makeDir(path string) error {
	return WithParents(path, func() error { return os.Mkdir(path, 0o755) })
}

// WithParents makes the folders above path only if create turns out to need them.
func WithParents(path string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return create()
}

// Mount is the system call, with the target named in its error.
func Mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return &fs.PathError{Op: "mount", Path: target, Err: err}
	}
	return nil
}

package namespace

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/sandbox/confine"
	sdk "github.com/wardbench/wardbench/sdk/sandbox"
)

const (
	// hostRoot exists only while the root is built, where no tools can be mounted.
	hostRoot = "/dev/.host"
	// diskRoot is where the disk is set up. It goes with hostRoot, in one unmount.
	diskRoot = hostRoot + "/proc"
)

func ownFiles() map[string]string {
	return map[string]string{
		"/etc/passwd":        confine.AgentAccount(hostRoot) + "nobody:x:65534:65534::/:/bin/false\n",
		"/etc/group":         confine.AgentGroup + "nogroup:x:65534:\n",
		"/etc/hosts":         confine.Hosts,
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	}
}

var deviceLinks = map[string]string{
	"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2", "/dev/ptmx": "pts/ptmx",
}

// enterEmptyRoot makes the root an empty tmpfs, with the host's at hostRoot.
func enterEmptyRoot() error {
	if err := confine.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	// Any folder that every host has would do: the pivot uncovers it again.
	const foothold = "/etc"
	if err := confine.Mount("tmpfs", foothold, "tmpfs", confine.NoPrivileges, "mode=755"); err != nil {
		return err
	}
	if err := os.MkdirAll(foothold+hostRoot, 0o755); err != nil {
		return err
	}
	if err := unix.PivotRoot(foothold, foothold+hostRoot); err != nil {
		return fmt.Errorf("change the root: %w", err)
	}
	if err := os.Chdir("/"); err != nil {
		return err
	}
	return mountOnNewDir("proc", "/proc", confine.NoPrivileges|unix.MS_NOEXEC, "hidepid=2")
}

// buildRoot fills the root, and lets go of the host's.
func buildRoot(config initConfig) error {
	if err := errors.Join(addDevices(), confine.AddDisk(diskRoot, config.Limits.Disk, agentID, confine.WritableDirs)); err != nil {
		return err
	}
	// Mount points come before the host's folders, so none is made inside one.
	for _, m := range config.Mounts {
		if err := confine.MakeMountPoint(hostRoot+m.From, m.At); err != nil {
			return fmt.Errorf("show %s at %s: %w", m.From, m.At, err)
		}
	}
	system, err := addSystem(config.System)
	if err != nil {
		return err
	}
	if config.Inputs != "" {
		if err := confine.Bind(hostRoot+config.Inputs, sdk.DataDir); err != nil {
			return err
		}
	}
	for _, m := range config.Mounts {
		if err := confine.Mount(hostRoot+m.From, m.At, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return err
		}
	}
	if err := errors.Join(unix.Unmount(hostRoot, unix.MNT_DETACH), os.Remove(hostRoot)); err != nil {
		return fmt.Errorf("detach the host's root: %w", err)
	}
	if err := confine.MakeReadOnly(func(point string) bool {
		return !slices.Contains(confine.WritableDirs, point) && point != "/proc" && point != "/dev/pts"
	}); err != nil {
		return err
	}
	return confine.Hide(config.Hidden, append(system, config.Mounts...))
}

func addSystem(entries []systemEntry) ([]sandbox.Mount, error) {
	for name, content := range ownFiles() {
		if err := confine.WithParents(name, func() error { return os.WriteFile(name, []byte(content), 0o644) }); err != nil {
			return nil, err
		}
	}
	var mounts []sandbox.Mount
	for _, entry := range entries {
		var err error
		if entry.LinkTo != "" {
			err = confine.WithParents(entry.Path, func() error { return os.Symlink(entry.LinkTo, entry.Path) })
		} else {
			mounts = append(mounts, sandbox.Mount{From: entry.Path, At: entry.Path})
			err = confine.Bind(hostRoot+entry.Path, entry.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	return mounts, nil
}

func addDevices() error {
	for _, name := range confine.Devices {
		if err := confine.Bind(hostRoot+name, name); err != nil {
			return err
		}
	}
	for name, target := range deviceLinks {
		if err := os.Symlink(target, name); err != nil {
			return err
		}
	}
	return mountOnNewDir("devpts", "/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620,max=64")
}

func mountOnNewDir(kind, target string, flags uintptr, options string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return confine.Mount(kind, target, kind, flags, options)
}

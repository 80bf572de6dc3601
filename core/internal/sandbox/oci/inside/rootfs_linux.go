package inside

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/sandbox"
	"github.com/wardbench/wardbench/core/internal/sandbox/confine"
	"github.com/wardbench/wardbench/core/internal/sandbox/mountinfo"
	sdk "github.com/wardbench/wardbench/sdk/sandbox"
)

// rootsDisk are the folders on the tmpfs when commands run as root, who has the
// image's own /tmp and /workspace, with what it keeps there.
var rootsDisk = []string{sdk.SubmissionDir, "/dev/shm"}

func buildRoot(config Config) error {
	docked := func(point string) bool { return filetree.Within(point, config.Dock) }
	// This comes first, since a link in the image could lead what follows into the host's folders.
	if err := errors.Join(confine.MakeReadOnly(docked), unmountExtras(docked)); err != nil {
		return err
	}
	if _, err := os.Stat("/bin/sh"); err != nil {
		return errors.New("the image has no /bin/sh, which starts every command")
	}
	writable, owner := confine.WritableDirs, confine.AgentID
	if config.Root {
		writable, owner = rootsDisk, 0
	}
	for _, step := range []func() error{
		func() error { return writeOwnFiles(config.Root) },
		func() error { return addDisk(config, writable, owner) },
		func() error { return addWorkdirs(config) },
		func() error { return addHostFolders(config) },
		func() error { return detach(docked) },
		hideProcesses,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return confine.MakeReadOnly(func(point string) bool {
		return !slices.Contains(writable, point) && point != "/proc" && point != "/dev/pts" && (point != "/" || !config.Root)
	})
}

// unmountExtras takes away what engines add of their own accord: /sys, volumes,
// and the host's secrets and name servers. What masks parts of /proc stays.
func unmountExtras(docked func(point string) bool) error {
	return detach(func(point string) bool {
		return !docked(point) && !filetree.Within(point, "/proc") && !slices.Contains(confine.Devices, point) && point != "/" && point != "/dev" && point != "/dev/pts"
	})
}

func detach(chosen func(point string) bool) error {
	mounts, err := mountinfo.Read()
	if err != nil {
		return err
	}
	for _, m := range slices.Backward(mounts) {
		if chosen(m.Point) {
			_ = unix.Unmount(m.Point, unix.MNT_DETACH) // One that is locked to its parent goes with that.
		}
	}
	mounts, err = mountinfo.Read()
	if i := slices.IndexFunc(mounts, func(m mountinfo.Mount) bool { return chosen(m.Point) }); i >= 0 {
		return fmt.Errorf("%s cannot be unmounted", mounts[i].Point)
	}
	return err
}

func writeOwnFiles(root bool) error {
	err := replaceFile("/etc/hosts", confine.Hosts)
	if root {
		return err
	}
	return errors.Join(err, addAccount("/etc/passwd", confine.AgentAccount("")), addAccount("/etc/group", confine.AgentGroup))
}

// addAccount puts the agent in the place of any account with its name or number.
func addAccount(name, line string) error {
	var old []byte
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if old, err = os.ReadFile(name); err != nil {
			return err
		}
	}
	others := slices.DeleteFunc(slices.Collect(strings.Lines(string(old))), func(other string) bool {
		fields := strings.Split(other, ":")
		return len(fields) < 3 || fields[0] == "agent" || fields[2] == strconv.Itoa(confine.AgentID)
	})
	return replaceFile(name, line+strings.Join(others, ""))
}

func replaceFile(name, content string) error {
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	return confine.WithParents(name, func() error { return os.WriteFile(name, []byte(content), 0o644) })
}

// clearFor removes a file or a link of the image's where a folder of ours is to be.
func clearFor(dir string) error {
	if parent := path.Dir(dir); parent != "/" {
		if err := clearFor(parent); err != nil {
			return err
		}
	}
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return os.Remove(dir)
	}
	return nil
}

func addDisk(config Config, dirs []string, owner int) error {
	for _, dir := range dirs {
		if err := clearFor(dir); err != nil {
			return err
		}
	}
	diskRoot := config.Dock + "/disk"
	if err := os.Mkdir(diskRoot, 0o700); err != nil {
		return err
	}
	if err := confine.AddDisk(diskRoot, config.Limits.Disk, owner, dirs); err != nil {
		return err
	}
	// Root may start programs as other users.
	return os.Chmod("/dev/shm", fs.ModeSticky|0o777)
}

func addWorkdirs(config Config) error {
	if config.Root {
		if err := os.Mkdir("/tmp", 0o755); err == nil {
			if err := os.Chmod("/tmp", fs.ModeSticky|0o777); err != nil {
				return err
			}
		}
		return errors.Join(os.MkdirAll("/root", 0o700), os.MkdirAll(sdk.WorkspaceDir, 0o755), os.MkdirAll(config.Workdir, 0o755))
	}
	err := os.MkdirAll(config.Workdir, 0o755)
	for _, writable := range confine.WritableDirs {
		for dir := config.Workdir; err == nil && filetree.Within(dir, writable); dir = path.Dir(dir) {
			err = os.Chown(dir, confine.AgentID, confine.AgentID)
		}
	}
	return err
}

func addHostFolders(config Config) error {
	if err := confine.Hide(config.Hidden, []sandbox.Mount{{From: config.Dock, At: config.Dock}}); err != nil {
		return err
	}
	for _, m := range config.Mounts {
		if err := confine.Bind(m.From, m.At); err != nil {
			return fmt.Errorf("show the host's tools at %s: %w", m.At, err)
		}
	}
	if config.Inputs == "" {
		return nil
	}
	// An image made for another harness may keep its task's files there.
	if inputs, err := os.ReadDir(config.Inputs); config.Root && err == nil && len(inputs) == 0 {
		if own, _ := os.ReadDir(sdk.DataDir); len(own) > 0 {
			return nil
		}
	}
	return errors.Join(clearFor(sdk.DataDir), confine.Bind(config.Inputs, sdk.DataDir))
}

// hideProcesses keeps this process out of the agent's /proc. Only the first way
// works against root, and only since Linux 5.8.
func hideProcesses() error {
	const flags = unix.MS_REMOUNT | unix.MS_NOEXEC | confine.NoPrivileges
	if confine.Mount("", "/proc", "", flags, "hidepid=ptraceable") == nil {
		return nil
	}
	return confine.Mount("", "/proc", "", flags, "hidepid=2")
}

// Package machine says what the host has to offer.
package machine

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Memory returns the host's memory in bytes, or 0 if it is not known.
func Memory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return int64(info.Totalram) * int64(info.Unit)
}

// FreeMemory returns the bytes that the machine can give without swapping, or the limit
// of this process's cgroup if that is less, or 0 if neither is known.
func FreeMemory() int64 {
	return freeMemory(os.DirFS("/"))
}

func freeMemory(root fs.FS) (free int64) {
	// What cannot be read limits nothing.
	text := func(name string) string {
		content, _ := fs.ReadFile(root, name)
		return string(content)
	}
	_, available, _ := strings.Cut(text("proc/meminfo"), "MemAvailable:")
	_, _ = fmt.Sscan(available, &free)
	free <<= 10
	for line := range strings.Lines(text("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		top, file := "sys/fs/cgroup", "memory.max"
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), "memory") {
			top, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if len(fields) < 3 || fields[1] != "" {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			var limit int64
			if _, err := fmt.Sscan(text(path.Join(top, group, file)), &limit); err == nil {
				free = min(free, limit)
			}
			if group == "/" {
				break
			}
		}
	}
	return free
}

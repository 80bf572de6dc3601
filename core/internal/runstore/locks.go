package runstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/wardbench/wardbench/core/internal/layout"
)

// The locks besides those of shards. The kernel drops each when its holder dies.
const (
	// planLock is held for a moment, to take another lock or to write the manifest.
	planLock = "plan"
	// begunLock is shared by the shards that are running the manifest as it stands.
	begunLock   = "begun"
	watcherLock = "watcher"
)

var errHeld = errors.New("the lock is held")

func lockFile(dir, name string) string { return filepath.Join(dir, layout.Locks, name) }

func flock(dir, name string, how int) (*os.File, error) {
	file, err := os.OpenFile(lockFile(dir, name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	// A child that was between fork and exec when its runner was killed holds
	// the lock for an instant more.
	for tries := 0; ; tries++ {
		err = syscall.Flock(int(file.Fd()), how)
		if !errors.Is(err, syscall.EINTR) && (!errors.Is(err, syscall.EWOULDBLOCK) || tries >= 20) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errHeld
	}
	return nil, fmt.Errorf("lock %s: %w. A run folder needs a file system with locks, such as NFS with its lock service, or Lustre mounted with flock", file.Name(), err)
}

func isHeld(dir, name string) bool {
	file, err := flock(dir, name, syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		release(file)
	}
	return errors.Is(err, errHeld)
}

// release does not wait for a child that has just been forked to close its copy.
func release(lock *os.File) {
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_UN) // Closing does it too.
	lock.Close()
}

// claim takes a lock alone, and signs it for whoever is refused.
func claim(dir, name string) (*os.File, error) {
	lock, err := flock(dir, name, syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		return nil, err
	}
	// With a full disk there is no signature, and the run stops at its first real write.
	if lock.Truncate(0) == nil {
		_, _ = fmt.Fprintf(lock, "process %d%ssince %s", os.Getpid(), onThisHost(), time.Now().Format(time.RFC3339))
	}
	return lock, nil
}

func onThisHost() string {
	host, _ := os.Hostname()
	return " on " + host + ", "
}

func holderOf(dir, name string) string {
	if signature, _ := os.ReadFile(lockFile(dir, name)); len(signature) > 0 {
		return string(signature)
	}
	return "another process"
}

// lock takes the store's shard, unless a runner could have some of its trials.
func (s *Store) lock() error {
	gate, err := flock(s.Dir, planLock, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer release(gate)
	inUse := func(by Shard) error {
		holder := holderOf(s.Dir, by.fileName())
		if by != Whole {
			holder += ", as shard " + by.String()
		}
		return &Refusal{
			Reason:        fmt.Sprintf("%s is in use by %s. Wait for that run to end, or give another --out", s.named, holder),
			HeldElsewhere: by == s.Shard && !strings.Contains(holder, onThisHost()),
		}
	}
	if s.Shard != Whole {
		// Sharing the whole run's lock keeps out even a wardbench that knows no shards.
		shared, err := flock(s.Dir, Whole.fileName(), syscall.LOCK_SH|syscall.LOCK_NB)
		if errors.Is(err, errHeld) {
			return inUse(Whole)
		} else if err != nil {
			return err
		}
		s.locks = append(s.locks, shared)
	}
	for _, other := range s.knownShards() {
		if other != Whole && other.Count != s.Shard.Count && isHeld(s.Dir, other.fileName()) {
			return inUse(other)
		}
	}
	own, err := claim(s.Dir, s.Shard.fileName())
	if errors.Is(err, errHeld) {
		return inUse(s.Shard)
	} else if err == nil {
		s.locks = append(s.locks, own)
	}
	return err
}

// knownShards lists those that have used this folder, or were announced to it.
func (s *Store) knownShards() (shards []Shard) {
	entries, _ := os.ReadDir(filepath.Join(s.Dir, layout.Locks)) // Taking a lock reports what is wrong.
	for _, entry := range entries {
		if shard, ok := shardOfFile(entry.Name()); ok {
			shards = append(shards, shard)
		}
	}
	return shards
}

// Announce notes that all of count shards will use this folder, so that none
// holds back another's share of the budget.
func (s *Store) Announce(count int) error {
	for index := 1; index <= count; index++ {
		file, err := os.OpenFile(lockFile(s.Dir, Shard{index, count}.fileName()), os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		file.Close()
	}
	return nil
}

// Watch makes this process the only one that submits a run's jobs, until stop is called.
func Watch(dir string) (stop func(), err error) {
	if err := errors.Join(checkPlain(dir, "."), os.MkdirAll(filepath.Join(dir, layout.Locks), 0o700)); err != nil {
		return nil, err
	}
	lock, err := claim(dir, watcherLock)
	if errors.Is(err, errHeld) {
		return nil, refusef("%s is already watched by %s. End that first: the jobs go on without it", dir, holderOf(dir, watcherLock))
	}
	return func() { release(lock) }, err
}

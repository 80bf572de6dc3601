package runstore

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

// account is what one shard's ledger comes to.
type account struct {
	usage results.Usage
	usd   float64
	// read is how many bytes of its file are counted.
	read int64
}

func (a *account) count(usage results.Usage) {
	if a.usage = a.usage.Plus(usage); usage.CostUSD != nil {
		a.usd += max(0, *usage.CostUSD)
	}
}

// catchUp counts the whole lines that a ledger has gained. It opens the file
// afresh, since only then must a network file system show another machine's writes.
func (a *account) catchUp(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(a.read, io.SeekStart); err != nil {
		return err
	}
	gained, err := io.ReadAll(file)
	for line := range bytes.Lines(gained) {
		var charge Charge
		if json.Unmarshal(line, &charge) == nil {
			a.count(charge.Usage)
		} else if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		a.read += int64(len(line))
	}
	return err
}

// CatchUp counts what other shards have spent meanwhile.
func (l *Ledger) CatchUp() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store.Shard == Whole || time.Now().Before(l.stale) {
		return nil
	}
	return l.refresh()
}

// refresh reads what others have spent. Its own file it reads only the first time.
func (l *Ledger) refresh() error {
	began, dir := time.Now(), filepath.Join(l.store.Dir, layout.Spending)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ledgerExtension || name == l.own && !l.stale.IsZero() {
			continue
		}
		if err := l.account(name).catchUp(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	l.known = l.store.knownShards()
	// With a thousand shards on a slow server, this must not become the run's work.
	const cheap, rest = 20 * time.Millisecond, 10
	if l.stale = time.Now(); l.stale.Sub(began) > cheap {
		l.stale = l.stale.Add(rest * l.stale.Sub(began))
	}
	return nil
}

func (l *Ledger) account(name string) *account {
	if l.accounts[name] == nil {
		l.accounts[name] = &account{}
	}
	return l.accounts[name]
}

// HeldBack returns the part of a budget that is kept for shards that have never used
// this folder. They may be spending in folders of their own, each its even share
// of what was left when the run was cut into this many.
func (l *Ledger) HeldBack(budgetUSD float64) (usd float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	count, left := l.store.Shard.Count, budgetUSD
	for name, account := range l.accounts {
		if shard, _ := shardOfFile(name); shard.Count != count {
			left -= account.usd
		}
	}
	known := slices.DeleteFunc(slices.Clone(l.known), func(s Shard) bool { return s.Count != count })
	for index := 1; index <= count && len(known) < count; index++ {
		if shard := (Shard{index, count}); !slices.Contains(known, shard) {
			usd += max(0, left/float64(count)-l.account(shard.fileName()+ledgerExtension).usd)
		}
	}
	return usd
}

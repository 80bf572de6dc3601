package runstore

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/wardbench/wardbench/core/internal/filetree"
	"github.com/wardbench/wardbench/core/internal/layout"
	"github.com/wardbench/wardbench/core/results"
)

// Ledger is all that a run has spent, on trials that were killed or redone too.
// It is safe for concurrent use.
type Ledger struct {
	store *Store
	// own is the name of this shard's file, and accounts has each file's sum.
	own string

	mu       sync.Mutex
	accounts map[string]*account
	known    []Shard
	// stale is when other shards' files are worth reading again.
	stale time.Time
	err   error
}

const ledgerExtension = ".jsonl"

// Charge is one line of a ledger.
type Charge struct {
	Time    time.Time     `json:"time"`
	Agent   string        `json:"agent"`
	Task    string        `json:"task"`
	Attempt int           `json:"attempt"`
	Judge   bool          `json:"judge,omitempty"`
	Service bool          `json:"service,omitempty"`
	Usage   results.Usage `json:"usage"`
}

// Spender is who in a trial called a model.
type Spender int

// The spenders.
const (
	ByAgent Spender = iota
	ByJudge
	ByService
)

func (s *Store) ledgerFile() string {
	return filepath.Join(s.Dir, layout.Spending, s.Shard.fileName()+ledgerExtension)
}

// Ledger opens the ledger of this process's shard, counting those of all shards.
func (s *Store) Ledger() (*Ledger, error) {
	l := &Ledger{store: s, own: filepath.Base(s.ledgerFile()), accounts: map[string]*account{}}
	return l, l.refresh()
}

// Add records a trial's spending at once. Spent reports if it could not.
func (l *Ledger) Add(trial results.Trial, by Spender, usage results.Usage) {
	if usage == (results.Usage{}) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.account(l.own).count(usage)
	charge := Charge{time.Now().UTC().Truncate(time.Second), trial.Agent, trial.Task, trial.Attempt, by == ByJudge, by == ByService, usage}
	l.err = cmp.Or(l.err, filetree.AppendLine(l.store.ledgerFile(), charge))
}

// Spent returns the dollars that are known of, and all usage, of every shard as of the last CatchUp.
func (l *Ledger) Spent() (usd float64, total results.Usage, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(l.accounts)) {
		usd, total = usd+l.accounts[name].usd, total.Plus(l.accounts[name].usage)
	}
	if l.err != nil {
		err = fmt.Errorf("the run's spending cannot be recorded: %w. Make room or mend the folder, then resume", l.err)
	}
	return usd, total, err
}

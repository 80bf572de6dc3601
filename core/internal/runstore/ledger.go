package runstore

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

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
	if l.err == nil {
		l.err = AppendLine(l.store.ledgerFile(),
			Charge{time.Now().UTC().Truncate(time.Second), trial.Agent, trial.Task, trial.Attempt, by == ByJudge, by == ByService, usage})
	}
}

// Spent returns the dollars that are known of, and all usage, of every shard as of the last CatchUp.
func (l *Ledger) Spent() (usd float64, total results.Usage, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(l.accounts)) {
		usd, total = usd+l.accounts[name].usd, total.Plus(l.accounts[name].usage)
	}
	return usd, total, l.err
}

// AppendLine adds a record to a file of JSON lines.
func AppendLine[T any](name string, record T) error {
	line, err := json.Marshal(record)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// A line that a crash cut short must not take this one with it.
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// ReadLines returns the whole records of a file of JSON lines, which need not exist.
func ReadLines[T any](name string) ([]T, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var records []T
	for line := range bytes.Lines(data) {
		var record T
		if json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records, err
}

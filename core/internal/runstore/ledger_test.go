package runstore

import (
	"os"
	"testing"

	"github.com/wardbench/wardbench/core/results"
)

func TestShardRecordsItsSpendingThoughAnothersCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	own, other := &Store{Dir: dir, Shard: Shard{1, 2}}, &Store{Dir: dir, Shard: Shard{2, 2}}
	ledger, err := own.Ledger()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(other.ledgerFile(), 0o700); err != nil {
		t.Fatal(err)
	}
	ledger.stale = ledger.stale.AddDate(0, 0, -1)
	if ledger.CatchUp() == nil {
		t.Error("a folder was read as a ledger")
	}
	ledger.Add(results.Trial{}, ByAgent, results.Usage{Calls: 1})
	if _, _, err := ledger.Spent(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(own.ledgerFile()); err != nil {
		t.Error(err)
	}
}

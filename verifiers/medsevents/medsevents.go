// Package medsevents grades a MEDS 0.4 dataset: it must be laid out as the
// standard says, and hold exactly the right events.
package medsevents

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/wardbench/wardbench/sdk/verifier"
	"github.com/wardbench/wardbench/verifiers/builtin"
	"github.com/wardbench/wardbench/verifiers/internal/lenient"
	"github.com/wardbench/wardbench/verifiers/medsevents/internal/column"
)

// Name is the label of the verifier's block.
const Name = "meds_events"

// Builtin describes the verifier. It has no settings: a conversion is right or it is not.
func Builtin() builtin.Verifier {
	return builtin.Verifier{Name: Name, Description: "A MEDS dataset with exactly gold's events.", Grade: Grade}
}

// The parts of a submission.
const (
	DataDir     = "data"
	CodesFile   = "metadata/codes.parquet"
	SplitsFile  = "metadata/subject_splits.parquet"
	DatasetFile = "metadata/dataset.json"
)

// The limits on a submission.
const (
	// MaxFiles counts the files and folders under [DataDir].
	MaxFiles = 10_000
	// MaxPageBytes limits a Parquet page, packed or not.
	MaxPageBytes = column.MaxPageBytes
	// Reading may cost BaseBytes, and BytesPerEvent for each event of gold.
	BaseBytes     = 64 * lenient.MiB
	BytesPerEvent = 256

	// spareRows is how many rows over twice gold's are worth reading, to name a
	// difference. It is also room for codes that no event uses.
	spareRows = 250_000
)

// Grade grades the dataset at the top of the submission.
func Grade(in verifier.Input) (verifier.Verdict, error) {
	g, err := openGold(in.Gold)
	if err != nil {
		return verifier.Verdict{}, err
	}
	defer g.file.Close()
	s := &submission{folder: in.Submission, session: column.NewSession(BaseBytes + BytesPerEvent*g.events), rowsLeft: 2*g.events + spareRows}
	c := newComparison(g)
	switch err := s.compareEvents(c); {
	case errors.Is(err, errGold):
		return verifier.Verdict{}, err
	case err != nil:
		return verifier.Failf("%v", err), nil
	}
	verdict := verifier.Verdict{Metrics: map[string]float64{
		"events_expected": float64(g.events), "events_missing": float64(g.events - c.matched), "events_extra": float64(c.extra),
	}}
	if err := s.check(c); err != nil {
		verdict.Reason = err.Error()
	} else {
		verdict.Passed, verdict.Reason = true, fmt.Sprintf("valid MEDS, with all %d events of %d subjects and no others", g.events, len(g.Subjects))
	}
	return verdict, nil
}

// check puts wrong events before wrong order, since a wrong time can cause both.
func (s *submission) check(c *comparison) error {
	if c.difference != "" {
		return fmt.Errorf("%s (%d of %d events missing, %d extra)", c.difference, c.gold.events-c.matched, c.gold.events, c.extra)
	}
	if c.disorder != nil {
		return c.disorder
	}
	if err := s.checkCodes(c.gold, c.codes); err != nil {
		return err
	}
	if err := s.checkSplits(c.gold); err != nil {
		return err
	}
	return checkDataset(s.folder)
}

func (s *submission) compareEvents(c *comparison) error {
	shards, err := findShards(s.folder)
	if err != nil {
		return err
	}
	for _, name := range shards {
		if err := s.readRows(name, eventColumns, func(cells []cell) error { return c.add(name, cells) }); err != nil {
			return err
		}
	}
	return c.finish()
}

func findShards(folder fs.FS) (shards []string, err error) {
	entries := 0
	err = fs.WalkDir(folder, DataDir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == DataDir:
			return fmt.Errorf("the folder %s is missing: put it and metadata at the top of the submission", DataDir)
		case err != nil:
			return fmt.Errorf("the folder %s cannot be read", lenient.Quote(name))
		case entries > MaxFiles:
			return fmt.Errorf("%s holds more than %d files and folders", DataDir, MaxFiles)
		case !entry.IsDir() && strings.HasSuffix(name, ".parquet"):
			shards = append(shards, name)
		}
		entries++
		return nil
	})
	if err == nil && len(shards) == 0 {
		err = fmt.Errorf("%s holds no file whose name ends in .parquet", DataDir)
	}
	return shards, err
}

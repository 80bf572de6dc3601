package medsevents

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/wardbench/wardbench/verifiers/internal/lenient"
)

// NoTime is the time of a static fact. It sorts before every other.
const NoTime = math.MinInt64

// Event is one row of a subject's data.
type Event struct {
	// Time is in microseconds since 1970, or [NoTime].
	Time int64
	Code string
	// Number is the numeric_value, if HasNumber.
	Number    float32
	HasNumber bool
	// Text is the text_value, and empty for null.
	Text string
}

// Subject is one patient of a dataset.
type Subject struct {
	ID     int64
	Split  string
	Events []Event
}

// String describes the event on one line.
func (e Event) String() string {
	text := lenient.Quote(e.Code) + " with no time"
	if e.Time != NoTime {
		text = lenient.Quote(e.Code) + " at " + time.UnixMicro(e.Time).UTC().Format("2006-01-02 15:04:05.999999")
	}
	if e.HasNumber {
		text += fmt.Sprintf(", numeric_value %v", e.Number)
	}
	if e.Text != "" {
		text += ", text_value " + lenient.Quote(e.Text)
	}
	return text
}

// record is an event with its strings replaced by their places in gold's list.
type record struct {
	time               int64
	code, number, text uint32
}

// noNumber is the bits of a NaN, which no event holds.
const noNumber = math.MaxUint32

func numberBits(number float32, present bool) uint32 {
	switch {
	case !present:
		return noNumber
	case number == 0:
		return 0 // -0 is 0.
	}
	return math.Float32bits(number)
}

func (r record) compare(other record) int {
	switch {
	case r == other:
		return 0
	case r.time != other.time:
		return cmp.Compare(r.time, other.time)
	case r.code != other.code:
		return cmp.Compare(r.code, other.code)
	case r.number != other.number:
		return cmp.Compare(r.number, other.number)
	}
	return cmp.Compare(r.text, other.text)
}

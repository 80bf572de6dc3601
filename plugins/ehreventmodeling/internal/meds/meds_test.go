package meds

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/wardbench/wardbench/plugins/ehreventmodeling/internal/cohort"
	"github.com/wardbench/wardbench/plugins/internal/categorytest"
)

type eventRow struct {
	Subject int64    `parquet:"subject_id"`
	Time    int64    `parquet:"time,optional,timestamp(microsecond)"`
	Code    string   `parquet:"code,optional,dict,zstd"`
	Number  *float32 `parquet:"numeric_value,optional"`
	Text    string   `parquet:"text_value,optional"`
	Extra   []int64  `parquet:"a_list,list"`
}

type earlyEventRow struct {
	Patient int32  `parquet:"patient_id"`
	Time    int64  `parquet:"time,timestamp(nanosecond)"`
	Code    string `parquet:"code"`
	Unit    string `parquet:"unit"`
}

type labelRow struct {
	Subject int64 `parquet:"subject_id"`
	Time    int64 `parquet:"prediction_time,timestamp(millisecond)"`
	Value   *bool `parquet:"boolean_value,optional"`
}

type splitRow struct {
	Subject int64  `parquet:"subject_id"`
	Split   string `parquet:"split"`
}

var noon = time.Date(1950, 3, 4, 12, 0, 0, 5e8, time.UTC)

func encode[Row any](tb testing.TB, rows ...Row) []byte {
	tb.Helper()
	var data bytes.Buffer
	if err := parquet.Write(&data, rows, parquet.MaxRowsPerRowGroup(2)); err != nil {
		tb.Fatal(err)
	}
	return data.Bytes()
}

func fixture(tb testing.TB) map[string][]byte {
	tb.Helper()
	return map[string][]byte{
		"data/train/0.parquet": encode(tb,
			eventRow{Subject: 1, Code: "SEX//F", Extra: []int64{1, 2}},
			eventRow{Subject: 1, Time: noon.UnixMicro(), Code: "K", Number: new(float32(4.1)), Text: "four"},
			eventRow{Subject: 1, Time: noon.UnixMicro(), Code: "BP", Number: new(float32(math.NaN())), Text: "120/80"}),
		"data/z.parquet":                  encode(tb, earlyEventRow{2, noon.UnixNano(), "NA", "mmol/L"}),
		"data/._z.parquet":                []byte("left by macOS"),
		"data/.cache/0.parquet":           []byte("left by a pipeline"),
		"labels/0.parquet":                encode(tb, labelRow{1, noon.UnixMilli(), new(true)}, labelRow{3, noon.UnixMilli(), new(false)}),
		"labels/held_out/0.parquet":       encode(tb, labelRow{2, noon.UnixMilli(), new(false)}),
		"metadata/subject_splits.parquet": encode(tb, splitRow{1, "tuning"}, splitRow{2, "held_out"}, splitRow{3, "external"}),
	}
}

func read(t *testing.T, dir, labels string) (d *Dataset, events []cohort.Event, err error) {
	t.Helper()
	if d, err = Open(t.Context(), dir, filepath.Join(dir, labels)); err != nil {
		return nil, nil, err
	}
	err = d.Events(t.Context(), func(e cohort.Event) error {
		events = append(events, e)
		return nil
	})
	return d, events, err
}

func save(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRead(t *testing.T) {
	d, events, err := read(t, save(t, fixture(t)), "labels")
	if err != nil {
		t.Fatal(err)
	}
	absent, labelled := d.WithoutEvents()
	for _, diff := range []string{
		cmp.Diff([]cohort.Event{
			{Patient: "1", Code: "SEX//F"},
			{Patient: "1", Start: noon, Code: "K", Value: "4.1"},
			{Patient: "1", Start: noon, Code: "BP", Value: "120/80"},
			{Patient: "2", Start: noon, Code: "NA", Unit: "mmol/L"},
		}, events),
		cmp.Diff([]cohort.Example{{Patient: "1", At: noon, Split: cohort.Validation, Positive: true}, {Patient: "2", At: noon, Split: cohort.Test}}, d.Examples),
		cmp.Diff([]cohort.Example{{Patient: "3", At: noon}}, d.Unsplit),
		cmp.Diff([]int{1, 3}, []int{absent, labelled}),
	} {
		if diff != "" {
			t.Error(diff)
		}
	}
}

func TestLinkedFolderIsNotPassedOver(t *testing.T) {
	dir := save(t, fixture(t))
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "data", "more")); err != nil {
		t.Fatal(err)
	}
	if _, _, err := read(t, dir, "labels"); err == nil || !strings.Contains(err.Error(), "more is a link to a folder") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsNameTheFile(t *testing.T) {
	type untimed struct {
		Subject int64 `parquet:"subject_id"`
		Time    int64 `parquet:"time"`
	}
	shard := fixture(t)["data/train/0.parquet"]
	scribbled := bytes.Clone(shard)
	copy(scribbled[4:], bytes.Repeat([]byte{0xff}, 40))
	for _, c := range []struct {
		file string
		data []byte
		want string
	}{
		{"data/z.parquet", shard[:len(shard)/2], `z.parquet: the file is truncated`},
		{"data/z.parquet", nil, `z.parquet: the file is truncated`},
		{"data/z.parquet", scribbled, `z.parquet, row 1: .*damaged.*subject_id`},
		{"data/z.parquet", encode(t, untimed{1, 5}), `z.parquet: the column time holds .*cast it to timestamps`},
		{"data/z.parquet", encode(t, eventRow{Subject: 1, Code: "A"}, eventRow{Subject: 1}), `z.parquet, row 2: code is null`},
		{"data/z.parquet", encode(t, eventRow{Subject: 1, Time: math.MaxInt64, Code: "A"}), `z.parquet, row 1: time is in the year`},
		{"labels/0.parquet", shard, `0.parquet: there is no column prediction_time`},
		{"labels/0.parquet", encode(t, labelRow{1, 1, nil}), `0.parquet, row 1: boolean_value is null`},
		{"labels/0.parquet", encode(t, labelRow{9, 1, new(true)}), `no events for any subject`},
		{"labels/0.parquet", encode[labelRow](t), `0.parquet has no labels`},
		{"metadata/subject_splits.parquet", encode(t, splitRow{1, "train"}, splitRow{1, "held_out"}), `subject_splits.parquet, row 2: patient 1 is in two splits`},
	} {
		files := fixture(t)
		files[c.file] = c.data
		if _, _, err := read(t, save(t, files), "labels/0.parquet"); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// The wanted figures are pyarrow's.
func TestDemo(t *testing.T) {
	d, events, err := read(t, categorytest.RealData(t, "meds-mimic-iv-demo"), "tasks/ICU Mortality first 24h.parquet")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int{"events": len(events), "labels": len(d.Examples)}
	for _, e := range events {
		if e.Start.IsZero() {
			got["timeless"]++
		}
		if e.Unit != "" {
			got["units"]++
		}
	}
	for _, e := range d.Examples {
		if e.Positive {
			got["true"]++
		}
	}
	if diff := cmp.Diff(map[string]int{"events": 112174, "timeless": 20, "units": 3770, "labels": 74, "true": 9}, got); diff != "" {
		t.Error(diff)
	}
	first := cohort.Example{Patient: "10002428", At: time.Date(2156, 4, 13, 16, 24, 18, 0, time.UTC)}
	if description := d.Descriptions["DIAGNOSIS//ICD//10//I951"]; d.Examples[0] != first || description != "Orthostatic hypotension" {
		t.Errorf("got %v and %q", d.Examples[0], description)
	}
}

func FuzzShard(f *testing.F) {
	files := fixture(f)
	f.Add(files["data/train/0.parquet"])
	f.Add(files["data/z.parquet"])
	f.Fuzz(func(t *testing.T, shard []byte) {
		path := filepath.Join(save(t, map[string][]byte{"0.parquet": shard}), "0.parquet")
		err := new(Dataset).readEvents(t.Context(), path, func(e cohort.Event) error {
			if e.Patient == "" || e.Start.Year() > 9999 {
				t.Errorf("got %+v", e)
			}
			return nil
		})
		if err != nil && !bytes.HasPrefix([]byte(err.Error()), []byte(path)) {
			t.Errorf("the error %q does not name the file", err)
		}
	})
}

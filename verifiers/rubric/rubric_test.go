package rubric

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wardbench/wardbench/sdk/verifier"
)

func grade(t *testing.T, settings, answer string, passes int) (verifier.Verdict, error) {
	t.Helper()
	return Grade(verifier.Input{
		Gold:       fstest.MapFS{"rubric.txt": {Data: []byte("Names the dose.")}},
		Submission: fstest.MapFS{"answer.txt": {Data: []byte(answer)}},
		Settings:   []byte(settings),
		Judge: func(q verifier.Question) ([]verifier.Vote, error) {
			if !strings.Contains(q.Instructions, "Names the dose.") || strings.Contains(q.Instructions, answer) || q.Material != answer {
				t.Errorf("the submission must be the material, and only that: %+v", q)
			}
			votes := make([]verifier.Vote, q.Votes)
			for i := range passes {
				votes[i].Choice = pass
			}
			return votes, nil
		},
	})
}

func TestVotesAgainstTheThreshold(t *testing.T) {
	for _, c := range []struct {
		settings, answer string
		passes           int
		want             bool
	}{
		{"{}", "40 mg", 3, true}, {"{}", "40 mg", 2, false}, {"{}", "", 5, false},
		{`{"votes": 4}`, "40 mg", 2, false}, {`{"min_votes": 5}`, "40 mg", 4, false}, {`{"votes": 1}`, "40 mg", 1, true},
	} {
		if verdict, err := grade(t, c.settings, c.answer, c.passes); err != nil || verdict.Passed != c.want {
			t.Errorf("%+v gives %+v, %v", c, verdict, err)
		}
	}
	if _, err := grade(t, `{"file": "/submission/answer.txt"}`, "40 mg", 5); err == nil {
		t.Error("a file that no submission can have must be an error")
	}
	if _, err := grade(t, `{"min_votes": 6}`, "", 0); err == nil {
		t.Error("a threshold that cannot be met must be an error, even on an empty submission")
	}
}

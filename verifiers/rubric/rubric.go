// Package rubric has a judge model vote on whether a file meets gold's rubric.
package rubric

import (
	"cmp"
	"fmt"

	"github.com/wardbench/wardbench/sdk/setting"
	"github.com/wardbench/wardbench/sdk/verifier"
	"github.com/wardbench/wardbench/verifiers/internal/answerfile"
	"github.com/wardbench/wardbench/verifiers/internal/ballot"
)

// Name is the label of the verifier's block.
const Name = "rubric"

const (
	rubricFile answerfile.Name = "rubric.txt"

	pass = "pass"
	fail = "fail"
)

// Settings are the attributes of the verifier's block.
var Settings = []setting.Spec{
	{Name: "file", Type: setting.String, Description: "The file's path within the submission. The default is " + answerfile.Default + "."},
	{Name: "votes", Type: setting.Int, Range: ballot.Range, Description: "How many times the judge votes. The default is 5."},
	{Name: "min_votes", Type: setting.Int, Range: ballot.Range, Description: "How many votes pass it. The default is a majority."},
}

type settings struct {
	ballot.Ballot
	File answerfile.Name `json:"file"`
}

// Grade is a [verifier.Func].
func Grade(in verifier.Input) (verifier.Verdict, error) {
	s := settings{Ballot: ballot.Default, File: answerfile.Default}
	if err := in.Settings.Decode(&s); err != nil {
		return verifier.Verdict{}, err
	}
	if err := cmp.Or(s.Open(in), s.File.Check()); err != nil {
		return verifier.Verdict{}, err
	}
	rubric, err := rubricFile.Gold(in.Gold)
	if err != nil {
		return verifier.Verdict{}, err
	}
	answer, err := s.File.Submitted(in.Submission)
	if err != nil {
		return verifier.Failf("%v", err), nil
	}
	votes, err := in.Judge(verifier.Question{
		Instructions: "Decide whether a piece of work meets the rubric below. It passes only if it meets every point.\n\nRubric:\n" + rubric,
		Material:     answer, Choices: []string{pass, fail}, Votes: s.Votes,
	})
	if err != nil {
		return verifier.Verdict{}, err
	}
	passes := 0
	for _, vote := range votes {
		if vote.Choice == pass {
			passes++
		}
	}
	return verifier.Verdict{
		Passed:  passes >= s.MinVotes,
		Reason:  fmt.Sprintf("%d of %d votes were to pass, and %d are needed", passes, s.Votes, s.MinVotes),
		Metrics: map[string]float64{"votes_to_pass": float64(passes)},
	}, nil
}

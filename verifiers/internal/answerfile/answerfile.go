// Package answerfile is the `file` setting of the general verifiers, each of
// which compares a submitted file with gold's file of the same name.
package answerfile

import (
	"fmt"
	"io/fs"
	"path"

	"github.com/wardbench/wardbench/sdk/setting"
	"github.com/wardbench/wardbench/verifiers/internal/lenient"
)

const (
	// Default is the file's name when the spec gives none.
	Default = "answer.txt"
	// Limit is the most bytes that the file may have, in gold or submission.
	Limit = 8 * lenient.MiB
)

// Spec declares the setting.
func Spec() setting.Spec {
	return setting.Spec{
		Name: "file", Type: setting.String,
		Description: "The file's path within both the submission and gold. The default is " + Default + ".",
	}
}

// Name is the setting's value.
type Name string

// Check refuses a name that no submitted file can have.
func (n Name) Check() error {
	if name := path.Clean(string(n)); !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("file is %q: give a path within the submission, such as %q", n, Default)
	}
	return nil
}

// Gold returns the text of gold's file. Its error is the spec's fault.
func (n Name) Gold(gold fs.FS) (string, error) {
	if err := n.Check(); err != nil {
		return "", err
	}
	text, err := n.Submitted(gold)
	if err != nil {
		return "", fmt.Errorf("gold's %w", err)
	}
	return text, nil
}

// Submitted returns the text of the submitted file. Its error is a failure's reason.
func (n Name) Submitted(submission fs.FS) (string, error) {
	return lenient.ReadFile(submission, path.Clean(string(n)), Limit)
}

package guest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// findProgram tells a program that is missing from one that ran and failed.
func findProgram(cmd Command) (string, error) {
	if len(cmd.Args) == 0 {
		return "", errors.New("the command is empty")
	}
	name, dirs := cmd.Args[0], []string{""}
	if !strings.Contains(name, "/") {
		for _, pair := range cmd.Env {
			if list, ok := strings.CutPrefix(pair, "PATH="); ok {
				dirs = filepath.SplitList(list)
			}
		}
	}
	for _, dir := range dirs {
		program := filepath.Join(dir, name)
		if !filepath.IsAbs(program) {
			program = filepath.Join(cmd.Dir, program)
		}
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return program, nil
		}
	}
	return "", fmt.Errorf("the sandbox has no program %q: mount its folder with an environment block, and check that it is executable", name)
}

// maxInterpreterLine is as much of a script as the kernel reads.
const maxInterpreterLine = 256

// checkInterpreter explains a script of the operator's that cannot start, of which
// a shell would only say that it is not found. The agent's own scripts are its own affair.
func checkInterpreter(program string, cmd Command) error {
	file, err := os.Open(program)
	if err != nil {
		return nil // A program need not be readable.
	}
	defer file.Close()
	head := make([]byte, maxInterpreterLine)
	n, _ := file.Read(head)
	script, isScript := strings.CutPrefix(string(head[:n]), "#!")
	line, _, _ := strings.Cut(script, "\n")
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	var disk unix.Statfs_t
	if !isScript || len(words) == 0 || !filepath.IsAbs(words[0]) || unix.Statfs(program, &disk) != nil || disk.Flags&unix.ST_RDONLY == 0 {
		return nil
	}
	if cmd.Args = words; len(words) == 2 && filepath.Base(words[0]) == "env" && !strings.HasPrefix(words[1], "-") {
		cmd.Args = words[1:]
	}
	switch _, err := findProgram(cmd); {
	case err == nil:
		return nil
	case strings.HasSuffix(cmd.Args[0], "\r"):
		return fmt.Errorf("the script %s cannot start, since it has Windows line ends. Save it with Unix ones", program)
	default:
		return fmt.Errorf("the script %s cannot start, since %w", program, err)
	}
}

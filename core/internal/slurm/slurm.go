// Package slurm submits, lists and cancels job arrays through Slurm's own commands.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wardbench/wardbench/core/internal/clip"
	"github.com/wardbench/wardbench/core/internal/selfexec"
)

const commandTimeout = 2 * time.Minute

// InJob reports whether this process is part of a Slurm job.
func InJob() bool { return os.Getenv("SLURM_JOB_ID") != "" }

// call runs one of Slurm's commands, and returns what it prints.
func call(ctx context.Context, stdin, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := selfexec.Bind(exec.CommandContext(ctx, program, args...))
	// A user's own filters would hide our jobs.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "SQUEUE_") || strings.HasPrefix(pair, "SCANCEL_") || strings.HasPrefix(pair, "SINFO_")
	})
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("the program %s is not on PATH. Run this on a login node of a Slurm cluster", program)
	case err != nil:
		return "", fmt.Errorf("%s failed (%w): %s", program, err, clip.Line(stderr.String(), 600))
	}
	return stdout.String(), nil
}

// Array is a job array. What is empty or zero is left to the cluster.
type Array struct {
	Name, Script string
	// LogDir gets a file INDEX.log for each job.
	LogDir      string
	Indexes     []int
	Concurrency int
	// These are for each job.
	CPUs        int
	MemoryBytes int64
	// Time is as sbatch takes it.
	Partition, Account, Time string
	// Options go to sbatch after those for resources, and so overrule them.
	Options []string
}

func (a Array) arguments() []string {
	indexes := ranges(a.Indexes)
	if a.Concurrency > 0 {
		indexes += "%" + strconv.Itoa(a.Concurrency)
	}
	// The keys travel in the environment, and never in the script.
	args := []string{"--export=ALL", "--requeue", "--nodes=1", "--ntasks=1", fmt.Sprint("--cpus-per-task=", a.CPUs)}
	if !slices.ContainsFunc(a.Options, func(option string) bool { return strings.HasPrefix(option, "--mem-per-") }) {
		args = append(args, fmt.Sprintf("--mem=%dM", (a.MemoryBytes+1<<20-1)>>20))
	}
	for _, option := range [][2]string{{"--partition=", a.Partition}, {"--account=", a.Account}, {"--time=", a.Time}} {
		if option[1] != "" {
			args = append(args, option[0]+option[1])
		}
	}
	return slices.Concat(args, a.Options, []string{
		"--parsable", "--job-name=" + a.Name, "--array=" + indexes,
		"--output=" + strings.ReplaceAll(a.LogDir, "%", "%%") + "/%a.log", "--open-mode=append",
	})
}

// ranges writes ascending numbers as 1-3,7.
func ranges(numbers []int) string {
	var parts []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		part := strconv.Itoa(numbers[first])
		if last > first {
			part += "-" + strconv.Itoa(numbers[last])
		}
		parts, first = append(parts, part), last+1
	}
	return strings.Join(parts, ",")
}

// Submit returns the array's id.
func (a Array) Submit(ctx context.Context) (string, error) {
	printed, err := call(ctx, a.Script, "sbatch", a.arguments()...)
	if err != nil {
		return "", err
	}
	// A site's filter may print before it.
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	id, _, _ := strings.Cut(lines[len(lines)-1], ";")
	if _, err := strconv.ParseUint(id, 10, 32); err != nil {
		return "", fmt.Errorf("sbatch printed %.200q, and no job id", printed)
	}
	return id, nil
}

func me() string { return "--user=" + strconv.Itoa(os.Getuid()) }

// Cancel ends this user's jobs of a name.
func Cancel(ctx context.Context, name string) error {
	_, err := call(ctx, "", "scancel", me(), "--name="+name)
	return err
}

// TimeLimit returns the longest that a job may run in a partition, or in the
// default one for "". It is 0 if there is no limit, or none can be learnt.
func TimeLimit(ctx context.Context, partition string) time.Duration {
	printed, _ := call(ctx, "", "sinfo", "--noheader", "--all", "--format=%P|%l") // Submitting reports what is wrong.
	return timeLimit(printed, partition)
}

func timeLimit(listing, partition string) (least time.Duration) {
	for line := range strings.Lines(listing) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), "|")
		name, isDefault := strings.CutSuffix(name, "*")
		limit, err := ParseTime(text)
		if chosen := partition == "" && isDefault || slices.Contains(strings.Split(partition, ","), name); chosen && err == nil && (least == 0 || limit < least) {
			least = limit
		}
	}
	return least
}

// ParseTime reads M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, as Slurm does, or a length such as 1h30m.
func ParseTime(text string) (length time.Duration, err error) {
	const day, longest = 24 * time.Hour, 100 * 365 * 24 * time.Hour
	invalid := errors.New("want a length of time, such as 90m, 12:00:00 or 2-00:00:00")
	if length, err := time.ParseDuration(text); err == nil && length > 0 && length < longest {
		return length, nil
	}
	units := []time.Duration{time.Minute, time.Second}
	if strings.Contains(text, "-") {
		units, text = []time.Duration{day, time.Hour, time.Minute, time.Second}, strings.Replace(text, "-", ":", 1)
	} else if strings.Count(text, ":") == 2 {
		units = []time.Duration{time.Hour, time.Minute, time.Second}
	}
	for i, part := range strings.Split(text, ":") {
		number, err := strconv.ParseUint(part, 10, 32)
		if err != nil || i >= len(units) || time.Duration(number) > (longest-length)/units[i] {
			return 0, invalid
		}
		length += time.Duration(number) * units[i]
	}
	if length == 0 {
		return 0, invalid
	}
	return length, nil
}

// Package process builds cellar for the benchmarks, and measures what a program uses.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Build returns the path of a fresh cellar program in the folder.
func Build(ctx context.Context, folder string) (string, error) {
	program := filepath.Join(folder, "cellar")
	cmd := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/cellarledger/cellarledger/cmd/cellar")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if said, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build cellar: %w\n%s", err, said)
	}
	return program, nil
}

// Cost is what one run of a program took.
type Cost struct {
	Wall, CPU time.Duration
	PeakBytes int64
}

// SampleEvery is how often a running program is looked at.
const SampleEvery = 10 * time.Millisecond

// Measure runs a program to its end. Its peak memory is the kernel's high-water mark,
// as last seen while it ran: the figure that wait4 gives afterwards starts from the parent's.
func Measure(cmd *exec.Cmd) (c Cost, err error) {
	var said strings.Builder
	cmd.Stderr = &said
	if cmd.Stdout == nil {
		cmd.Stdout = &said
	}
	// The collector's settings are part of what is measured.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "GOGC=") })
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	sample := time.NewTicker(SampleEvery)
	defer sample.Stop()
	for {
		c.PeakBytes = max(c.PeakBytes, HighWater(cmd.Process.Pid))
		select {
		case <-sample.C:
		case err := <-exited:
			// A program that is asked to stop, and does so cleanly, has not failed.
			if err != nil && !errors.Is(err, context.Canceled) {
				return c, fmt.Errorf("%w\n%s", err, &said)
			}
			c.Wall, c.CPU = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return c, nil
		}
	}
}

// HighWater returns the most memory that a process has had resident, or 0 once it has ended.
func HighWater(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}

// CPUTime returns how much a running process has used so far.
func CPUTime(pid int) (used time.Duration) {
	const userField, tick = 11, 10 * time.Millisecond // counted from after the name; the system's time is next
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), ") ")
	if fields := strings.Fields(rest); len(fields) > userField+1 {
		for _, field := range fields[userField : userField+2] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}

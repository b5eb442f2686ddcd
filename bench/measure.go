package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

const sampleEvery = 10 * time.Millisecond

// measure runs a program to its end. Its peak memory is the kernel's high-water mark,
// as last seen while it ran: the figure that wait4 gives afterwards starts from the parent's.
func measure(cmd *exec.Cmd) (c cost, err error) {
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = &said, &said
	// The collector's settings are part of what is measured.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "GOGC=") })
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	sample := time.NewTicker(sampleEvery)
	defer sample.Stop()
	for {
		c.peakBytes = max(c.peakBytes, highWater(cmd.Process.Pid))
		select {
		case <-sample.C:
		case err := <-exited:
			// A program that is asked to stop, and does so cleanly, has not failed.
			if err != nil && !errors.Is(err, context.Canceled) {
				return c, fmt.Errorf("%w\n%s", err, &said)
			}
			c.wall, c.cpu = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return c, nil
		}
	}
}

// highWater returns the most memory that a process has had resident, or 0 once it has ended.
func highWater(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}

// cpuTime returns how much a running process has used so far.
func cpuTime(pid int) (used time.Duration) {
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

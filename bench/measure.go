package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

const sampleEvery = 10 * time.Millisecond

// measure runs a program. Its peak memory is the kernel's high-water mark, as last
// seen while it ran: the figure that wait4 gives afterwards starts from the parent's.
func measure(cmd *exec.Cmd) (c cost, err error) {
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = &said, &said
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
			if err != nil {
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

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// site is a folder with a cellar.yaml.
type site string

func newSite(folder, config string) (site, error) {
	s := site(folder)
	return s, errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(s.file("cellar.yaml"), []byte(config), 0o600))
}

func (s site) file(name string) string { return filepath.Join(string(s), name) }

func (s site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, *program, append([]string{"--config", s.file("cellar.yaml")}, args...)...)
	cmd.Env = append(os.Environ(), "GOGC=") // The collector's settings are part of what is measured.
	return cmd
}

// answer is what a command printed, and what that took.
type answer struct {
	printed   []byte
	wall, cpu time.Duration
	peakBytes int64
}

func (a answer) lines() int { return bytes.Count(a.printed, []byte("\n")) }

// ask runs a command to its end. Its peak memory is the kernel's high-water mark, as
// last seen while it ran: the figure that wait4 gives afterwards starts from the parent's.
func (s site) ask(ctx context.Context, args ...string) (a answer, err error) {
	var printed, said bytes.Buffer
	cmd, began := s.command(ctx, args...), time.Now()
	cmd.Stdout, cmd.Stderr = &printed, &said
	if err := cmd.Start(); err != nil {
		return a, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for sample := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-sample:
			a.peakBytes = max(a.peakBytes, highWater(cmd.Process.Pid))
		case err := <-exited:
			if err != nil {
				return a, fmt.Errorf("cellar %s: %w\n%s", strings.Join(args, " "), err, &said)
			}
			a.printed, a.wall, a.cpu = printed.Bytes(), time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return a, nil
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

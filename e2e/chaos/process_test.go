//go:build linux

package chaos

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

// process is one run of cellar. It is killed when its test ends.
type process struct {
	*exec.Cmd
	stdout bytes.Buffer
	stderr journal
	exited chan struct{}
}

// start may be called from any goroutine. A process that cannot start fails the test.
func (r *rig) start(s site, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(r.t.Context(), r.program, append(args, "--config", s.config)...), exited: make(chan struct{})}
	p.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	p.Stdout = &p.stdout
	p.Stderr = writerFunc(func(text []byte) {
		p.stderr.add(string(text))
		r.note("%s: %s", p, bytes.TrimSpace(text))
	})
	if err := p.Start(); err != nil {
		r.t.Errorf("cellar %s: %v", args[0], err)
		runtime.Goexit()
	}
	go func() {
		defer close(p.exited)
		_ = p.Wait() // The outcome is in ProcessState.
	}()
	r.t.Cleanup(func() { <-p.exited })
	return p
}

func (p *process) String() string { return fmt.Sprintf("%s %d", p.Args[1], p.Process.Pid) }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	_ = p.Process.Kill() // It may have ended.
	<-p.exited
}

func (p *process) said(words string) bool { return len(p.stderr.find(words)) > 0 }

// alive ends the test if a process has ended.
func (r *rig) alive(p *process) {
	r.t.Helper()
	if !p.running() {
		r.t.Fatalf("%s has ended (%s):\n%s", p, p.ProcessState, p.stderr.tail(5))
	}
}

func (r *rig) signal(p *process, signal os.Signal) {
	r.t.Helper()
	r.alive(p)
	must(r.t, p.Process.Signal(signal))
}

func (r *rig) succeeds(p *process) {
	r.t.Helper()
	r.until(p.String()+" ends", func() bool { return !p.running() })
	if !p.ProcessState.Success() {
		r.t.Fatalf("%s: %s\n%s%s", p, p.ProcessState, &p.stdout, p.stderr.tail(5))
	}
}

// awaitWords waits until a process says something, and returns with its earlier words forgotten.
func (r *rig) awaitWords(p *process, words string) {
	r.t.Helper()
	r.until(fmt.Sprintf("%s says %q", p, words), func() bool { r.alive(p); return p.said(words) })
	p.stderr.clear()
}

func (r *rig) note(format string, args ...any) {
	r.journal.add(time.Now().Format("15:04:05.000 ") + fmt.Sprintf(format, args...))
}

// journal is lines that can be read while they are written.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, strings.TrimSpace(line))
}

func (j *journal) clear() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = nil
}

func (j *journal) find(words string) (found []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, line := range j.lines {
		if strings.Contains(line, words) {
			found = append(found, line)
		}
	}
	return found
}

func (j *journal) tail(lines int) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Join(j.lines[max(0, len(j.lines)-lines):], "\n")
}

type writerFunc func([]byte)

func (w writerFunc) Write(data []byte) (int, error) {
	w(data)
	return len(data), nil
}

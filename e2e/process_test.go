package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// What a bridge says on its way.
const (
	takingSnapshot = "taking a snapshot"
	following      = "caught up, and following"
)

// process is one run of cellar. It is killed when its test ends.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

func startIn(t *testing.T, folder string, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command(program(t), args...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = folder, &p.stdout, &p.stderr
	must(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // The outcome is in ProcessState.
	}()
	t.Cleanup(func() {
		if p.running() && t.Failed() {
			t.Logf("%s was still running, and had said:\n%s", p, &p.stderr)
		}
		p.kill()
	})
	return p
}

// start starts cellar in the site's folder.
func (s *site) start(args ...string) *process {
	s.t.Helper()
	return startIn(s.t, s.folder, args...)
}

// cellar runs a command that must succeed, and returns its standard output.
func (s *site) cellar(args ...string) string {
	s.t.Helper()
	return s.start(args...).exits(0).stdout.String()
}

// catchUp books all that the app has committed.
func (s *site) catchUp() {
	s.t.Helper()
	s.cellar("run", "--once")
}

// bridge starts `cellar run`, and returns once that follows the source.
func (s *site) bridge() *process {
	s.t.Helper()
	return s.start("run").await(following)
}

func (p *process) String() string { return "`cellar " + strings.Join(p.cmd.Args[1:], " ") + "`" }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// await waits until a text is on standard error.
func (p *process) await(text string) *process {
	p.t.Helper()
	p.until("it says "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
	return p
}

// until waits for a condition that the process is to bring about.
func (p *process) until(what string, holds func() bool) {
	p.t.Helper()
	eventually(p.t, p.String()+", until "+what, func() bool {
		p.t.Helper()
		running, held := p.running(), holds()
		if !running && !held {
			p.t.Fatalf("%s ended (%s) before %s:\n%s", p, p.cmd.ProcessState, what, &p.stderr)
		}
		return held
	})
}

// exits waits for the process to end with a status, and without a stack trace.
func (p *process) exits(status int) *process {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s hangs", p)
	}
	if p.cmd.ProcessState.ExitCode() != status || strings.Contains(p.stderr.String(), "goroutine ") {
		p.t.Fatalf("%s: %s, want %d\n%.2000s%s", p, p.cmd.ProcessState, status, &p.stdout, &p.stderr)
	}
	return p
}

// says checks that each text is in the output, in any case.
func (p *process) says(texts ...string) {
	p.t.Helper()
	said := p.stdout.String() + p.stderr.String()
	for _, text := range texts {
		if !strings.Contains(strings.ToLower(said), strings.ToLower(text)) {
			p.t.Errorf("%s does not say %q:\n%s", p, text, said)
		}
	}
}

func (p *process) signal(signal os.Signal) *process {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatalf("%s: %v:\n%s", p, err, &p.stderr)
	}
	return p
}

// stop asks for a clean stop, and checks that it is one.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM).exits(0)
}

// crash is kill -9, of a process that must not have ended by itself.
func (p *process) crash() {
	p.t.Helper()
	p.signal(os.Kill).exits(-1)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended.
	<-p.exited
}

// output can be read while a process writes it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// decodeLines reads the output of a command with --json.
func decodeLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		must(t, json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}

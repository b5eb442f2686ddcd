package servers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
)

// signals says how a program is ended.
type signals struct {
	stop  syscall.Signal // cleanly
	crash syscall.Signal // at once, with all its children, saving nothing
}

// A process is a running server. The methods that end it accept nil, and one
// that has already ended.
type process struct {
	cmd     *exec.Cmd
	signals signals
	logFile string
	exited  chan struct{}
}

// launch starts cmd, appending its output to logFile, and returns once ready
// has succeeded. The process outlives ctx.
func launch(ctx context.Context, cmd *exec.Cmd, end signals, logFile string, ready func(context.Context) error) (*process, error) {
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd, end.crash)

	p := &process{cmd: cmd, signals: end, logFile: logFile, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that forked, so keep that thread alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	if err := p.await(ctx, ready); err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

func (p *process) await(ctx context.Context, ready func(context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	go func() {
		select {
		case <-p.exited:
			cancel()
		case <-waiting.Done():
		}
	}()
	err := retry(waiting, ready)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !p.running():
		err = errors.New(p.cmd.ProcessState.String())
	}
	log, _ := os.ReadFile(p.logFile)
	return fmt.Errorf("%s did not start: %w\n%s", filepath.Base(p.cmd.Path), err, lastLines(log))
}

func (p *process) running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) stop() {
	if p.running() {
		p.end(p.signals.stop)
	}
}

func (p *process) kill() {
	if p.running() {
		p.end(p.signals.crash)
	}
}

// end sends a signal and waits for the exit. It kills a process that ignores
// the signal, or that cannot be sent one, as on Windows.
func (p *process) end(signal syscall.Signal) {
	if p.cmd.Process.Signal(signal) == nil {
		select {
		case <-p.exited:
			return
		case <-time.After(stopTimeout):
		}
	}
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// retry calls try until it succeeds. Once ctx ends it returns try's last error.
func retry(ctx context.Context, try func(context.Context) error) error {
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// freePort finds an unused loopback port. It stays below the ephemeral range,
// so that no outgoing connection takes the port of a stopped server.
func freePort() (port int, err error) {
	for range 100 {
		port = 12000 + rand.IntN(20000)
		if err = checkFree(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

func checkFree(port int) error {
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return err
	}
	return listener.Close()
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// An account is a user of the operating system.
type account struct{ uid, gid int }

func nobody() *account {
	if u, err := user.Lookup("nobody"); err == nil {
		uid, uidErr := strconv.Atoi(u.Uid)
		gid, gidErr := strconv.Atoi(u.Gid)
		if uidErr == nil && gidErr == nil {
			return &account{uid, gid}
		}
	}
	return &account{65534, 65534}
}

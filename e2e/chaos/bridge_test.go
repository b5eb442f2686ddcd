//go:build linux

package chaos

import (
	"syscall"
	"time"
)

func (r *rig) killBridge() {
	r.signal(r.bridge, syscall.SIGKILL)
	<-r.bridge.exited
	r.bridge = r.start(r.site, "run")
}

// killBridgeTwice catches the second as it takes the log, loads its state or reads its backlog.
func (r *rig) killBridgeTwice() {
	r.killBridge()
	r.linger(400 * time.Millisecond)
	r.killBridge()
}

func (r *rig) stopBridge() {
	r.signal(r.bridge, syscall.SIGTERM)
	r.succeeds(r.bridge)
	r.linger(500 * time.Millisecond) // A command may stand in.
	r.bridge = r.start(r.site, "run")
}

func (r *rig) pauseBridge() {
	r.signal(r.bridge, syscall.SIGSTOP)
	r.linger(time.Second)
	r.signal(r.bridge, syscall.SIGCONT)
}

func (r *rig) takeOver() { r.awaitSurvivor(r.bridge, r.start(r.site, "run")) }

func (r *rig) takeOverFromPaused() {
	r.signal(r.bridge, syscall.SIGSTOP)
	second := r.start(r.site, "run")
	if r.awaitSuccession(second) {
		r.signal(r.bridge, syscall.SIGCONT)
	}
	r.awaitSurvivor(r.bridge, second)
}

// awaitSuccession waits until another does the work of a paused bridge, and reports
// whether that still lives. One that was paused as it wrote to the embedded log keeps
// all others out, and is ended, as they ask.
func (r *rig) awaitSuccession(successor *process) (alive bool) {
	working := r.working()
	r.until(successor.String()+" is at work", func() bool {
		r.alive(successor)
		if successor.said("if it is paused, resume or end it") {
			r.bridge.kill()
		}
		return working() && successor.said("caught up")
	})
	return r.bridge.running()
}

// awaitSurvivor waits until one of two bridges has given way. That is the first,
// unless a command came between them.
func (r *rig) awaitSurvivor(first, second *process) {
	r.until("one bridge gives way", func() bool { return !first.running() || !second.running() })
	if first.running() {
		first, second = second, first
	}
	if first.ProcessState.Exited() && !first.said("taken over") {
		r.t.Fatalf("%s does not say that it was displaced:\n%s", first, first.stderr.tail(5))
	}
	r.bridge = second
}

func (r *rig) killUnderStandby()  { r.failUnderStandby(syscall.SIGKILL) }
func (r *rig) pauseUnderStandby() { r.failUnderStandby(syscall.SIGSTOP) }

// failUnderStandby leaves it to a standby to notice, and ends with an ordinary bridge again.
func (r *rig) failUnderStandby(signal syscall.Signal) {
	standby := r.start(r.site, "run", "--standby")
	r.awaitWords(standby, "standing by")
	r.signal(r.bridge, signal)
	if r.awaitSuccession(standby) {
		r.signal(r.bridge, syscall.SIGCONT)
		r.awaitSurvivor(r.bridge, standby)
	}
	standby.stderr.clear()
	r.bridge = r.start(r.site, "run")
	r.awaitWords(standby, "standing by")
	r.signal(standby, syscall.SIGTERM)
	r.succeeds(standby)
}

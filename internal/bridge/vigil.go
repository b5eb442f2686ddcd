package bridge

import (
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

const (
	// lookEvery is about how often a standby reads the claim.
	lookEvery = 500 * time.Millisecond
	// graceFor is how long a claim must stay given up. A resync gives it up between
	// its two terms, and on Kafka a new writer's claim shows a moment after its fence.
	graceFor = 3 * time.Second
)

// vigil decides when a standby may take the log. It never compares the claim's
// time with its own, as two hosts' clocks may differ by any amount: it only counts
// for how long it has seen the claim stand still.
type vigil struct {
	// own is this process's claim, if that was left behind by an error, or else empty.
	own string

	last   sink.Status
	looked time.Time
	// still is for how long nothing has changed, and free for how long no more than
	// a passing command has held the claim.
	still, free time.Duration
}

// see takes a look at the log, and reports whether it has no writer.
func (v *vigil) see(status sink.Status, now time.Time) bool {
	// A machine that was suspended may have taken the writer with it, so time
	// counts only while the standby is seen to be awake.
	var passed time.Duration
	if !v.looked.IsZero() {
		passed = min(now.Sub(v.looked), 4*lookEvery)
	}
	v.still += passed
	if !sameStatus(status, v.last) {
		v.still = 0
	}
	v.free += passed
	if heldByBridge(status.Claim) || heldByBridge(v.last.Claim) {
		v.free = 0
	}
	v.last, v.looked = status, now

	switch status.Claim.Writer {
	case "":
		return v.free >= graceFor
	case v.own:
		return v.still >= graceFor
	}
	return v.still >= sink.ClaimLife
}

// blind notes a look that failed. The writer may not reach the log either, and gets
// its full time once the log is back.
func (v *vigil) blind() { *v = vigil{own: v.own} }

func heldByBridge(c sink.Claim) bool {
	return c.Writer != "" && !strings.HasPrefix(c.Writer, standInPrefix)
}

func sameStatus(a, b sink.Status) bool {
	return a.Head.Seq == b.Head.Seq && a.Claim.Writer == b.Claim.Writer && a.Claim.Renewed.Equal(b.Claim.Renewed)
}

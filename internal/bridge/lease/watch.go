package lease

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/sink"
)

const (
	// lookEvery is about how often a standby reads the claim.
	lookEvery = 500 * time.Millisecond
	// graceFor is how long a claim must stay given up. A resync gives it up between
	// its two terms, and on Kafka a new writer's claim shows a moment after its fence.
	graceFor = 3 * time.Second
)

// Watch decides when a standby may take the log. It never compares the claim's
// time with its own, as two hosts' clocks may differ by any amount: it only counts
// for how long it has seen the claim stand still.
type Watch struct {
	// Own is this process's claim, if that was left behind by an error, or else empty.
	Own string

	last   sink.Status
	looked time.Time
	// still is for how long nothing has changed, and free for how long no more than
	// a passing command has held the claim.
	still, free time.Duration
}

// see takes a look at the log, and reports whether it has no writer.
func (w *Watch) see(status sink.Status, now time.Time) bool {
	// A machine that was suspended may have taken the writer with it, so time
	// counts only while the standby is seen to be awake.
	var passed time.Duration
	if !w.looked.IsZero() {
		passed = min(now.Sub(w.looked), 4*lookEvery)
	}
	w.still += passed
	if !Unchanged(status, w.last) {
		w.still = 0
	}
	w.free += passed
	if heldByBridge(status.Claim) || heldByBridge(w.last.Claim) {
		w.free = 0
	}
	w.last, w.looked = status, now

	switch status.Claim.Writer {
	case "":
		return w.free >= graceFor
	case w.Own:
		return w.still >= graceFor
	}
	return w.still >= sink.ClaimLife
}

// blind notes a look that failed. The writer may not reach the log either, and gets
// its full time once the log is back.
func (w *Watch) blind() { *w = Watch{Own: w.Own} }

// AwaitVacancy reads the claim, without fencing, until the log has no writer. It returns the status that it found then.
func (w *Watch) AwaitVacancy(ctx context.Context, log sink.Log, self sink.Claim, logger *slog.Logger) (sink.Status, error) {
	for told := ""; ; {
		status, err := Read(ctx, log)
		switch {
		case ctx.Err() != nil:
			return status, ctx.Err()
		case errors.Is(err, sink.ErrUnavailable):
			w.blind()
			if told != err.Error() {
				told = err.Error()
				logger.Warn("standing by, and waiting for the log", "cause", err)
			}
		case err != nil:
			return status, err
		case w.see(status, time.Now()):
			return status, nil
		case heldByBridge(status.Claim) && status.Claim.Writer != self.Writer && told != status.Claim.Writer:
			told = status.Claim.Writer
			logger.Info("standing by", "writer", status.Claim.Holder)
		}
		// Uneven, so that standbys which began together do not act together.
		if err := wait.For(ctx, lookEvery/2+rand.N(lookEvery)); err != nil {
			return status, err
		}
	}
}

package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/internal/bridge/lease"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/sink"
)

// patience is how long a bridge that someone is waiting for waits for its log.
const patience = time.Minute

// errNoSuccessor is an outage like any other. Kafka also fences the writer for a process
// that dies before its claim shows, and for a request that arrives after its sender gave up.
var errNoSuccessor = fmt.Errorf("%w: a takeover was begun and never finished", sink.ErrUnavailable)

// outage is a spell without the log. It lasts until the bridge books again or has been
// the writer for a while, because a full disk may take a claim and still refuse the work.
type outage struct {
	began time.Time
	pause *backoff.ExponentialBackOff
	told  string // the cause that was last logged
}

func newOutage() *outage {
	o := &outage{began: time.Now(), pause: backoff.NewExponentialBackOff()}
	o.pause.MaxInterval = 5 * time.Second
	return o
}

// persist does some work as the writer, and again whenever the log has been away.
// Meanwhile the source keeps the changes.
func (b *bridge) persist(ctx context.Context, work func(*term) error) error {
	var away *outage
	for {
		err := b.asWriter(ctx, func(t *term) error {
			if away != nil {
				b.Log.Info("the log is back")
				away.told = ""
			}
			b.predecessor = ""
			began, from := time.Now(), t.ledger.head.Seq
			err := work(t)
			if t.ledger.committed() > from || time.Since(began) > patience {
				away = nil
			}
			return err
		})
		if errors.Is(err, sink.ErrFenced) && b.keepsClaim(ctx) {
			err = errNoSuccessor
		}
		if errors.Is(err, sink.ErrUnavailable) && ctx.Err() == nil {
			if away == nil {
				away = newOutage()
			}
			if err = b.awaitLog(ctx, away, err); err == nil {
				continue
			}
		}
		if !errors.Is(err, sink.ErrFenced) {
			return err
		}
		switch {
		case b.lostToCommand(ctx):
			b.Log.Info("a command wrote while this bridge was away; taking the log back")
		case b.displacesStandby && b.lostToStandby(ctx):
			b.Log.Info("a standby got in between; taking the log back")
		default:
			return b.displaced(ctx)
		}
	}
}

// keepsClaim reports whether a claim's life goes by without a sign that the claim is no longer this bridge's.
func (b *bridge) keepsClaim(ctx context.Context) bool {
	for began := time.Now(); time.Since(began) < sink.ClaimLife; {
		if errors.Is(b.stillWriter(ctx), sink.ErrFenced) || wait.For(ctx, lease.ReadEvery) != nil {
			return false
		}
	}
	return true
}

// awaitLog waits until the log answers. It reads the claim without fencing, as
// another writer may have taken over in the meantime.
func (b *bridge) awaitLog(ctx context.Context, o *outage, cause error) error {
	b.Vitals.failed(cause)
	if cause.Error() != o.told {
		o.told = cause.Error()
		b.Log.Warn("waiting for the log; the source keeps the changes", "cause", cause)
	}
	for errors.Is(cause, sink.ErrUnavailable) && (!b.Once || time.Since(o.began) < patience) {
		if err := wait.For(ctx, o.pause.NextBackOff()); err != nil {
			return err
		}
		var status sink.Status
		if status, cause = lease.Read(ctx, b.log); cause == nil && b.isSuccessor(status.Claim.Writer) {
			return sink.ErrFenced
		}
	}
	return cause
}

// loadFinished is [state.Salvage], before the claim. A writer first finishes a commit that keeps
// the state from being read, which displaces nobody who could have carried on.
func (b *bridge) loadFinished(ctx context.Context) (*state.Saved, error) {
	saved, err := state.Salvage(ctx, b.log)
	if !b.writes || !errors.Is(err, sink.ErrUnfinished) {
		return saved, err
	}
	b.Log.Warn("finishing the log's last commit")
	writer, err := b.log.Acquire(ctx, b.claim)
	if err == nil {
		err = writer.Close(ctx)
	}
	if err != nil {
		return nil, err
	}
	return state.Salvage(ctx, b.log)
}

func (b *bridge) isSuccessor(writer string) bool {
	return writer != "" && writer != b.claim.Writer && writer != b.predecessor
}

func (b *bridge) displaced(ctx context.Context) error {
	if status, err := b.log.Status(ctx); err == nil && status.Claim.Holder != "" {
		return fmt.Errorf("%w (%s), so this one stops; nothing is lost", sink.ErrFenced, status.Claim.Holder)
	}
	return fmt.Errorf("%w, so this one stops; nothing is lost, and `cellar run` takes it back", sink.ErrFenced)
}

package bridge

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/cellarledger/cellarledger/internal/sim/memlog"
	"github.com/cellarledger/cellarledger/sink"
)

// unfinishedLog shows half of its last commit until a writer takes it.
type unfinishedLog struct {
	*memlog.Log
	err error
}

func (l *unfinishedLog) Status(ctx context.Context) (sink.Status, error) {
	status, _ := l.Log.Status(ctx)
	return status, l.err
}

func (l *unfinishedLog) State(ctx context.Context, _ func(sink.Entry) error) (sink.Status, error) {
	return l.Status(ctx)
}

func (l *unfinishedLog) Acquire(ctx context.Context, claim sink.Claim) (sink.Writer, error) {
	l.err = nil
	return l.Log.Acquire(ctx, claim)
}

func TestOnlyAWriterFinishesACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := &unfinishedLog{Log: memlog.New()}
		if _, err := log.Acquire(t.Context(), sink.Claim{Writer: "running"}); err != nil {
			t.Fatal(err)
		}
		log.err = sink.ErrUnfinished
		named := func(name string) *bridge {
			b := newBridge(nil, Options{Once: true})
			b.log, b.claim.Writer = log, name
			return b
		}
		for name, want := range map[string]error{"running": nil, "displaced": sink.ErrFenced} {
			if err := named(name).awaitLog(t.Context(), newOutage(), log.err); !errors.Is(err, want) {
				t.Errorf("the %s bridge's wait ends in %v, want %v", name, err, want)
			}
		}
		b := named("starting")
		if _, err := b.loadFinished(t.Context()); !errors.Is(err, sink.ErrUnfinished) {
			t.Errorf("a reader gets %v", err)
		}
		b.writes = true
		if saved, err := b.loadFinished(t.Context()); err != nil || saved.Claim.Writer != "" {
			t.Errorf("a writer gets %+v and %v", saved, err)
		}
	})
}

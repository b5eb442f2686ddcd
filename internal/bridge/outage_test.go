package bridge

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/lease"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/sim/memlog"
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

// bridgeOn returns a bridge whose source is never asked.
func bridgeOn(t *testing.T, log sink.Log) *bridge {
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "cellar.yaml"), []byte("site: a\nsource: {url: 'postgres://127.0.0.1/never-asked'}"))
	if err != nil {
		t.Fatal(err)
	}
	b := newBridge(cfg, Options{Once: true})
	b.claim = lease.Bridge.Claim("a test")
	b.log, b.plan = log, &Plan{config: cfg}
	return b
}

func TestAnOutageLastsWhileTheLogTakesClaimsAndTheWorkFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := bridgeOn(t, memlog.New())
		ctx, cancel := context.WithTimeout(t.Context(), 10*patience)
		defer cancel()
		terms := 0
		err := b.persist(ctx, func(*term) error {
			terms++
			return sink.ErrUnavailable
		})
		if !errors.Is(err, sink.ErrUnavailable) || terms < 2 || terms > 40 {
			t.Errorf("got %v after %d terms, want it to slow down and give up", err, terms)
		}
	})
}

func TestAFencedBridgeYieldsOnlyToAWriterThatShowsUp(t *testing.T) {
	for name, c := range map[string]struct {
		claimsAfter time.Duration
		want        error
	}{
		"a slow successor": {sink.ClaimLife - time.Second, sink.ErrFenced},
		"nobody":           {time.Hour, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			log, fenced := memlog.New(), false
			successor := time.AfterFunc(c.claimsAfter, func() { _, _ = log.Acquire(t.Context(), lease.Bridge.Claim("a successor")) })
			defer successor.Stop()
			err := bridgeOn(t, log).persist(t.Context(), func(term *term) error {
				if fenced {
					return nil
				}
				fenced = true
				// A writer that has failed cannot give its claim up.
				term.committer.asks <- func(ctx context.Context, w sink.Writer) error {
					return w.Append(ctx, sink.Batch{Outcomes: []sink.Outcome{{Key: "twice"}, {Key: "twice"}}})
				}
				return sink.ErrFenced
			})
			if !errors.Is(err, c.want) {
				t.Errorf("fenced by %s, the bridge ends in %v, want %v", name, err, c.want)
			}
		})
	}
}

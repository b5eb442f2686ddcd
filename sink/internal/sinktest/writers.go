package sinktest

import (
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

func fencing(t *testing.T, open Opener) {
	var chain Chain
	log := open()
	before := map[string]func(*Chain) sink.Batch{
		"idle":                func(*Chain) sink.Batch { return sink.Batch{} },
		"a small open commit": func(fork *Chain) sink.Batch { return fork.Next(t, 1) },
		"a large open commit": func(fork *Chain) sink.Batch { return fork.Overflow(t) },
	}
	after := map[string]func(sink.Writer, *Chain){
		"commits": func(w sink.Writer, _ *Chain) { is(t, w.Commit(t.Context()), sink.ErrFenced) },
		"closes":  func(w sink.Writer, _ *Chain) { Must(t, w.Close(t.Context())) },
		"appends": func(w sink.Writer, fork *Chain) {
			is(t, TryCommit(t.Context(), w, fork.Next(t, 1), Put("zombie", "here")), sink.ErrFenced)
			is(t, w.Commit(t.Context()), sink.ErrFenced)
		},
	}
	for situation, prepare := range before {
		for action, act := range after {
			t.Logf("with %s, the old writer %s", situation, action)
			old, fork := Acquire(t, open(), "old"), chain
			Must(t, old.Append(t.Context(), prepare(&fork)))
			// The new writer has added nothing yet, so only fencing stands in the way.
			current := Acquire(t, log, "new")
			act(old, &fork)
			Must(t, old.Close(t.Context()))
			equal(t, "the claim's writer", status(t, log).Claim.Writer, "new")
			Commit(t, current, chain.Next(t, 1))
		}
	}
	Expect(t, log, chain.Head)
	expectState(t, log, nil)
}

func racingWriters(t *testing.T, open Opener) {
	var (
		racers       sync.WaitGroup
		acknowledged sync.Map
	)
	for i := range 3 {
		log, name := open(), "racer "+strconv.Itoa(i)
		racers.Go(func() {
			for won := 0; won < 3; {
				head, err := takeTurn(t, log, name)
				switch {
				case err == nil:
					acknowledged.Store(head.Hash, name)
					won++
				// The head that a displaced racer reads may already be its successor's.
				case !errors.Is(err, sink.ErrFenced) && !errors.Is(err, sink.ErrUnavailable) && !errors.Is(err, ledger.ErrBrokenChain):
					t.Error(err)
					return
				default:
					time.Sleep(time.Duration(i) * 200 * time.Millisecond)
				}
			}
		})
	}
	racers.Wait()
	var head ledger.Head
	for _, stored := range readFrom(t, open(), 0) {
		_, err := head.Follow(stored.Data)
		Must(t, err)
		acknowledged.Delete(head.Hash)
	}
	Expect(t, open(), head)
	for hash, name := range acknowledged.Range {
		t.Errorf("the log lacks event %v, which was acknowledged to %v", hash, name)
	}
}

func takeTurn(t *testing.T, log sink.Log, name string) (ledger.Head, error) {
	w, err := log.Acquire(t.Context(), sink.Claim{Writer: name})
	if err != nil {
		return ledger.Head{}, err
	}
	defer w.Close(t.Context())
	s, err := log.Status(t.Context())
	if err != nil {
		return ledger.Head{}, err
	}
	chain := Chain{Head: s.Head, Note: name}
	err = TryCommit(t.Context(), w, chain.Next(t, 2))
	return chain.Head, err
}

func claims(t *testing.T, open Opener) {
	log := open()
	_, err := log.Acquire(t.Context(), sink.Claim{})
	Refused(t, err, "Writer")

	start := time.Now().Truncate(time.Millisecond)
	w := Acquire(t, open(), "first")
	taken := status(t, log).Claim
	equal(t, "the claim", taken, sink.Claim{Writer: "first", Holder: "first's process", Renewed: taken.Renewed})
	Commit(t, w)
	if renewed := status(t, log).Claim.Renewed; taken.Renewed.Before(start) || !renewed.After(taken.Renewed) {
		t.Errorf("acquired after %v: the claim was renewed at %v, then at %v", start, taken.Renewed, renewed)
	}
	Must(t, w.Close(t.Context()))
	equal(t, "the claim after Close", status(t, log).Claim, sink.Claim{})

	w = Acquire(t, open(), "second")
	is(t, w.Append(t.Context(), sink.Batch{Records: []ledger.Record{{}}}), ledger.ErrBrokenChain)
	Must(t, w.Close(t.Context()))
	equal(t, "the claim of a writer that failed", status(t, log).Claim.Writer, "second")
}

func growingCommit(t *testing.T, open Opener) {
	var chain Chain
	w, log := Acquire(t, open(), "first"), open()
	taken := status(t, log).Claim
	for !status(t, log).Claim.Renewed.After(taken.Renewed) {
		if time.Since(taken.Renewed) > time.Minute {
			t.Fatal("the claim was never renewed")
		}
		Must(t, w.Append(t.Context(), chain.Next(t, 1)))
		time.Sleep(100 * time.Millisecond)
	}
	Expect(t, log, ledger.Head{})
	Commit(t, w)
	Expect(t, log, chain.Head)
	expectState(t, log, nil)
}

package sinktest

import (
	"context"
	"fmt"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

func readFrom(t *testing.T, log sink.Log, offset int64) (all []sink.Stored) {
	t.Helper()
	Must(t, log.Read(t.Context(), offset, false, func(stored sink.Stored) error {
		all = append(all, stored)
		return nil
	}))
	return all
}

func missingIsEmpty(t *testing.T, open Opener) {
	log := open()
	Expect(t, log, ledger.Head{})
	entries, s := State(t, log)
	equal(t, "the state", entries, nil)
	equal(t, "the status", s, sink.Status{})
}

func offsets(t *testing.T, open Opener) {
	var chain Chain
	log := open()
	w := Acquire(t, log, "first")
	var records []ledger.Record
	for _, count := range []int{3, 1, 0, 2} {
		batch := chain.Next(t, count)
		Commit(t, w, batch)
		records = append(records, batch.Records...)
	}
	all := readFrom(t, log, 0)
	equal(t, "events", len(all), len(records))
	for i, stored := range all {
		equal(t, "the stored bytes", stored.Data, records[i].Data())
		if stored.Offset < int64(i) {
			t.Errorf("event %d has offset %d", i+1, stored.Offset)
		}
		equal(t, "from an event's offset", readFrom(t, log, stored.Offset), all[i:])
		equal(t, "from the offset after it", readFrom(t, log, stored.Offset+1), all[i+1:])
	}
	equal(t, "from beyond the end", readFrom(t, log, 1000), nil)
	equal(t, "from before the start", readFrom(t, log, -1), all)
}

// Follow reads the log in the background until the test ends. The function that
// it returns waits until the reader has come to head along an unbroken chain.
func Follow(t *testing.T, log sink.Log) (reach func(head ledger.Head)) {
	heads, ended := make(chan ledger.Head, 1000), make(chan struct{})
	var err error
	go func() {
		defer close(ended)
		var head ledger.Head
		err = log.Read(t.Context(), 0, true, func(stored sink.Stored) error {
			_, err := head.Follow(stored.Data)
			heads <- head
			return err
		})
	}()
	t.Cleanup(func() {
		<-ended
		is(t, err, context.Canceled)
	})
	return func(want ledger.Head) {
		t.Helper()
		var head ledger.Head
		for head.Seq < want.Seq {
			select {
			case head = <-heads:
			case <-ended:
				t.Fatalf("the follower ended early: %v", err)
			}
		}
		equal(t, "the follower's head", head, want)
	}
}

func following(t *testing.T, open Opener) {
	var chain Chain
	reach := Follow(t, open())
	w := Acquire(t, open(), "first")
	Commit(t, w, chain.Next(t, 2))
	reach(chain.Head)

	fork := chain
	Must(t, w.Append(t.Context(), fork.Overflow(t)))
	Commit(t, Acquire(t, open(), "second"), chain.Next(t, 3))
	reach(chain.Head)
}

func readerError(t *testing.T, open Opener) {
	var chain Chain
	log := open()
	Commit(t, Acquire(t, log, "first"), chain.Next(t, 2), Put("a", "1"), Put("b", "2"))
	// It looks like trouble of the log's own, which a follower would wait out.
	theirs, calls := fmt.Errorf("downstream: %w", sink.ErrUnavailable), 0
	is(t, log.Read(t.Context(), 0, true, func(sink.Stored) error { calls++; return theirs }), theirs)
	_, err := log.State(t.Context(), func(sink.Entry) error { calls++; return theirs })
	is(t, err, theirs)
	equal(t, "calls", calls, 2)
}

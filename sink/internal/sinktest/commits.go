package sinktest

import (
	"crypto/rand"
	"strconv"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

func allOrNothing(t *testing.T, open Opener) {
	var chain Chain
	w, reader := Acquire(t, open(), "first"), open()
	Commit(t, w, chain.Next(t, 2), Put("position", "2"))
	before := chain.Head

	Must(t, w.Append(t.Context(), Put("position", "later")))
	Must(t, w.Append(t.Context(), chain.Overflow(t)))
	Expect(t, reader, before)
	expectState(t, reader, map[string]string{"position": "2"})

	Must(t, w.Commit(t.Context()))
	Expect(t, reader, chain.Head)
	expectState(t, reader, map[string]string{"position": "later"})
}

func wholeCommits(t *testing.T, open Opener) {
	w, reader := Acquire(t, open(), "first"), open()
	var chain Chain
	var commits [][]sink.Batch
	for range 30 {
		events := chain.Next(t, 3)
		commits = append(commits, []sink.Batch{events, Put("seq", strconv.FormatInt(chain.Head.Seq, 10))})
	}
	Commit(t, w, Put("seq", "0"))
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < len(commits) && err == nil; i++ {
			err = TryCommit(t.Context(), w, commits[i]...)
		}
		done <- err
	}()
	for len(done) == 0 {
		entries, s := State(t, reader)
		equal(t, "the entry beside the head", entries["seq"], strconv.FormatInt(s.Head.Seq, 10))
		if events := len(readFrom(t, reader, 0)); events%3 != 0 || int64(events) < s.Head.Seq {
			t.Fatalf("read %d events after seeing event %d in the state, with three in each commit", events, s.Head.Seq)
		}
	}
	Must(t, <-done)
	Expect(t, reader, chain.Head)
}

func closeDiscards(t *testing.T, open Opener) {
	var chain Chain
	log := open()
	w := Acquire(t, log, "first")
	Commit(t, w, chain.Next(t, 1), Put("kept", "yes"))
	fork := chain
	Must(t, w.Append(t.Context(), Put("dropped", "yes")))
	Must(t, w.Append(t.Context(), fork.Overflow(t)))
	Must(t, w.Close(t.Context()))
	Refused(t, w.Commit(t.Context()), "closed")
	Expect(t, log, chain.Head)
	equal(t, "the claim", status(t, log).Claim, sink.Claim{})

	Commit(t, Acquire(t, log, "second"), chain.Overflow(t))
	Expect(t, log, chain.Head)
	expectState(t, log, map[string]string{"kept": "yes"})
}

func putAndForget(t *testing.T, open Opener) {
	w := Acquire(t, open(), "first")
	Commit(t, w, Put("a", "1"), Put("b", "1"), Put("c", "1"), Put("empty", ""), Put("", "no key"), Put("\x00\xff", "odd"), Put("status", "mine"))
	Commit(t, w, Put("a", "2"), Put("a", "3"), Forget("b"), Forget("c"), Put("c", "2"), Put("d", "1"), Forget("d"), Forget("never"))

	reused := Put("e", "1")
	Must(t, w.Append(t.Context(), reused))
	reused.Entries[0].Value[0] = '2'
	Commit(t, w)
	expectState(t, open(), map[string]string{"a": "3", "c": "2", "e": "1", "empty": "", "": "no key", "\x00\xff": "odd", "status": "mine"})
}

func manyParts(t *testing.T, open Opener) {
	var chain Chain
	w := Acquire(t, open(), "first")
	Commit(t, w, Put("old", "1"), Put("back", "1"))
	want := map[string]string{"back": "2", "empty": ""}
	parts := []sink.Batch{Forget("old"), Forget("back"), Put("brief", "1"), Put("empty", ""), chain.Overflow(t), Put("back", "2"), Forget("brief")}
	for i := range 300 {
		key := "row/" + strconv.Itoa(i)
		parts, want[key] = append(parts, chain.Next(t, 1), Put(key, key)), key
	}
	Commit(t, w, parts...)
	Commit(t, w, chain.Overflow(t))
	Expect(t, open(), chain.Head)
	expectState(t, open(), want)
}

func mustExtend(t *testing.T, open Opener) {
	var chain Chain
	log := open()
	first := chain.Next(t, 2)
	Commit(t, Acquire(t, log, "first"), first)
	ahead, stranger := chain, Chain{Note: "another ledger"}
	next := ahead.Next(t, 2).Records
	for name, records := range map[string][]ledger.Record{
		"a repeat":      first.Records[1:],
		"a gap":         next[1:],
		"a late repeat": {next[0], next[0]},
		"a fork":        stranger.Next(t, 3).Records[2:],
		"a zero record": {{}},
	} {
		w := Acquire(t, log, name)
		is(t, w.Append(t.Context(), sink.Batch{Records: records}), ledger.ErrBrokenChain)
		is(t, w.Commit(t.Context()), ledger.ErrBrokenChain)
		Expect(t, log, chain.Head)
	}
}

func largestEntries(t *testing.T, open Opener) {
	log := open()
	noise := make([]byte, sink.MaxEntryBytes) // It does not compress.
	rand.Read(noise)
	fits := noise[1:]

	w := Acquire(t, log, "first")
	Must(t, log.Submit(t.Context(), sink.Request{Key: "r", Body: fits}))
	Commit(t, w, Put("a", string(fits)), Put("b", string(fits)), answer("r", string(fits)))

	Refused(t, log.Submit(t.Context(), sink.Request{Key: "s", Body: noise}), `"s"`, "921600")
	Refused(t, w.Append(t.Context(), Put("c", string(noise))), `"c"`, "921600")
	Refused(t, Acquire(t, log, "second").Append(t.Context(), answer("s", string(noise))), `"s"`, "921600")
	expectState(t, log, map[string]string{"a": string(fits), "b": string(fits)})
}

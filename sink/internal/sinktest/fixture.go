package sinktest

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// Chain makes events. A copy of it forks the ledger.
type Chain struct {
	Head ledger.Head
	// Note pads each event, which takes about 200 bytes without it.
	Note string
}

// Next returns a batch of the next count events.
func (c *Chain) Next(t testing.TB, count int) sink.Batch {
	t.Helper()
	var batch sink.Batch
	for range count {
		event := ledger.Event{
			ID: ledger.NewID("hillside", 1, "test", c.Head.Seq), Site: "hillside",
			Kind: ledger.KindTransfer, Basis: ledger.Stated, Reason: c.Note, EventTime: time.Now(),
			Postings: []ledger.Posting{
				{Account: ledger.AccountVessel, VesselID: "tanks/1", Vessel: "T1", Volume: -225 * ledger.Litre},
				{Account: ledger.AccountVessel, VesselID: "barrels/7", Vessel: "B7", Volume: 225 * ledger.Litre},
			},
			Evidence: ledger.Evidence{Origin: ledger.OriginLog, Epoch: 1},
		}
		record, err := c.Head.Append(&event, time.Now(), nil)
		Must(t, err)
		batch.Records = append(batch.Records, record)
	}
	return batch
}

// Acquire returns a writer by that name, which is closed when the test ends.
func Acquire(t testing.TB, log sink.Log, name string) sink.Writer {
	t.Helper()
	w, err := log.Acquire(t.Context(), sink.Claim{Writer: name, Holder: name + "'s process"})
	Must(t, err)
	t.Cleanup(func() { w.Close(context.Background()) })
	return w
}

// Commit appends the batches and commits them as one.
func Commit(t testing.TB, w sink.Writer, batches ...sink.Batch) {
	t.Helper()
	Must(t, TryCommit(t.Context(), w, batches...))
}

// TryCommit is [Commit] for when it may fail.
func TryCommit(ctx context.Context, w sink.Writer, batches ...sink.Batch) error {
	for _, batch := range batches {
		if err := w.Append(ctx, batch); err != nil {
			return err
		}
	}
	return w.Commit(ctx)
}

// Expect checks that the log holds exactly the chain that ends in head.
func Expect(t testing.TB, log sink.Log, head ledger.Head) {
	t.Helper()
	var read ledger.Head
	Must(t, log.Read(t.Context(), 0, false, func(stored sink.Stored) error {
		_, err := read.Follow(stored.Data)
		return err
	}))
	equal(t, "the head of the events", read, head)
	equal(t, "the head in the status", status(t, log).Head, head)
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Refused checks that err is one that waiting will not mend, and says all the words.
func Refused(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil || errors.Is(err, sink.ErrUnavailable) || errors.Is(err, sink.ErrFenced) {
		t.Fatalf("got %v, want a refusal that says %q", err, words)
	}
	says(t, err, words)
}

// Unavailable checks that err is a [sink.ErrUnavailable] that says all the words.
func Unavailable(t testing.TB, err error, words ...string) {
	t.Helper()
	is(t, err, sink.ErrUnavailable)
	says(t, err, words)
}

func says(t testing.TB, err error, words []string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func status(t testing.TB, log sink.Log) sink.Status {
	t.Helper()
	s, err := log.Status(t.Context())
	Must(t, err)
	return s
}

// State returns the log's entries and the status that goes with them.
func State(t testing.TB, log sink.Log) (map[string]string, sink.Status) {
	t.Helper()
	entries := map[string]string{}
	s, err := log.State(t.Context(), func(entry sink.Entry) error {
		if _, twice := entries[entry.Key]; twice || entry.Value == nil {
			t.Errorf("entry %q came twice, or without a value", entry.Key)
		}
		entries[entry.Key] = string(entry.Value)
		return nil
	})
	Must(t, err)
	return entries, s
}

func expectState(t testing.TB, log sink.Log, want map[string]string) {
	t.Helper()
	got, _ := State(t, log)
	equal(t, "the state", got, want)
}

// Put returns a batch that sets an entry.
func Put(key, value string) sink.Batch {
	return sink.Batch{Entries: []sink.Entry{{Key: key, Value: append([]byte{}, value...)}}}
}

// Forget returns a batch that deletes an entry.
func Forget(key string) sink.Batch { return sink.Batch{Entries: []sink.Entry{{Key: key}}} }

// Overflow returns events of more bytes than a log keeps in memory, so that some
// have left the writer before they are committed.
func (c *Chain) Overflow(t testing.TB) sink.Batch {
	t.Helper()
	defer func(note string) { c.Note = note }(c.Note)
	c.Note = strings.Repeat("lees ", 800)
	return c.Next(t, 4500)
}

package sinktest

import (
	"context"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

func answer(key, body string) sink.Batch {
	return sink.Batch{Outcomes: []sink.Outcome{{Key: key, Body: []byte(body)}}}
}

func submit(t *testing.T, log sink.Log, key, body string) {
	t.Helper()
	Must(t, log.Submit(t.Context(), sink.Request{Key: key, Body: []byte(body)}))
}

// ExpectRequests checks the open requests, each given as "key=body".
func ExpectRequests(t *testing.T, w sink.Writer, want ...string) {
	t.Helper()
	requests, err := w.Requests(t.Context())
	Must(t, err)
	var got []string
	for _, request := range requests {
		got = append(got, request.Key+"="+string(request.Body))
	}
	equal(t, "the requests", got, want)
}

func expectOutcome(t *testing.T, log sink.Log, key, body string) {
	t.Helper()
	outcome, err := log.Await(t.Context(), key)
	Must(t, err)
	equal(t, "the outcome", outcome, sink.Outcome{Key: key, Body: []byte(body)})
}

func requestsInOrder(t *testing.T, open Opener) {
	client := open()
	Refused(t, client.Submit(t.Context(), sink.Request{}), "key")
	submit(t, client, "z", "first") // Before any writer has created the log.
	submit(t, client, "a", "")
	submit(t, client, "z", "again")
	w := Acquire(t, open(), "first")
	ExpectRequests(t, w, "z=first", "a=")
	submit(t, client, "m", "third")
	submit(t, client, "a", "again")
	ExpectRequests(t, w, "z=first", "a=", "m=third")

	Must(t, w.Append(t.Context(), answer("a", "done")))
	ExpectRequests(t, w, "z=first", "m=third")
	Commit(t, w)
	submit(t, client, "a", "once more")
	ExpectRequests(t, w, "z=first", "m=third")
	expectState(t, client, nil)
}

func outcomesOutlive(t *testing.T, open Opener) {
	log := open()
	for _, key := range []string{"a", "b", "c", "d"} {
		submit(t, log, key, "1")
	}
	w := Acquire(t, log, "first")
	ExpectRequests(t, w, "a=1", "b=1", "c=1", "d=1")
	Commit(t, w, answer("a", "yes"), answer("c", ""))
	Must(t, w.Append(t.Context(), answer("b", "never committed")))
	Must(t, w.Close(t.Context()))

	submit(t, log, "a", "2")
	w = Acquire(t, open(), "second")
	ExpectRequests(t, w, "b=1", "d=1")
	Commit(t, w, answer("b", "no"), answer("d", "no"))
	ExpectRequests(t, Acquire(t, open(), "third"))
	expectOutcome(t, log, "a", "yes")
	expectOutcome(t, log, "b", "no")
	expectOutcome(t, log, "c", "")
}

func dumping(t *testing.T, open Opener) {
	log, can := open().(sink.Dumper)
	if !can {
		t.Skip("this log cannot be copied")
	}
	w := Acquire(t, log, "first")
	Commit(t, w, Put("a", "entry"), answer("a", "yes"))
	Commit(t, w, answer("b", ""))
	submit(t, log, "c", "unanswered")
	Must(t, w.Append(t.Context(), answer("d", "never committed")))

	got := map[string]string{}
	_, err := log.Dump(t.Context(), func(entry sink.Entry) error {
		got["entry "+entry.Key] += string(entry.Value)
		return nil
	}, func(outcome sink.Outcome) error {
		got["outcome "+outcome.Key] += string(outcome.Body)
		return nil
	})
	Must(t, err)
	equal(t, "the dump", got, map[string]string{"entry a": "entry", "outcome a": "yes", "outcome b": ""})

	_, err = log.Dump(t.Context(), func(sink.Entry) error { return nil }, func(sink.Outcome) error { return context.Canceled })
	is(t, err, context.Canceled)
}

func oneOutcome(t *testing.T, open Opener) {
	log := open()
	// A command that is the writer itself answers a request that it never sent.
	Commit(t, Acquire(t, log, "first"), answer("a", "yes"))
	submit(t, log, "a", "late")
	w := Acquire(t, log, "second")
	ExpectRequests(t, w)
	Refused(t, TryCommit(t.Context(), Acquire(t, log, "third"), answer("a", "no")), `"a"`, "already")
	Refused(t, TryCommit(t.Context(), Acquire(t, log, "fourth"), answer("b", "yes"), answer("b", "no")), `"b"`, "already")
	expectOutcome(t, log, "a", "yes")
}

func awaiting(t *testing.T, open Opener) {
	client := open()
	answered := make(chan string, 1)
	go func() {
		outcome, err := client.Await(t.Context(), "a")
		if err != nil {
			outcome.Body = []byte(err.Error())
		}
		answered <- string(outcome.Body)
	}()
	w := Acquire(t, open(), "first")
	submit(t, client, "a", "")
	var chain Chain
	Must(t, w.Append(t.Context(), answer("a", "never committed")))
	Must(t, w.Append(t.Context(), chain.Overflow(t)))

	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := client.Await(brief, "a")
	is(t, err, context.DeadlineExceeded)

	Commit(t, Acquire(t, open(), "second"), answer("b", "another's"), answer("a", "done"))
	equal(t, "the outcome", <-answered, "done")
}

package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// inboxEvery is how often a running bridge looks for requests.
const inboxEvery = 500 * time.Millisecond

// serve answers the requests in the inbox, unless a source transaction is under way.
func (f *follower) serve() error {
	if f.inParts || time.Since(f.servedAt) < inboxEvery {
		return nil
	}
	f.servedAt = time.Now()
	requests, err := f.committer.requests()
	if err != nil || len(requests) == 0 {
		return err
	}
	if err := f.answer(requests); err != nil {
		return err
	}
	return f.commitDue()
}

// requests returns those that have no outcome, in the log or in a part that was sent.
func (c *committer) requests() ([]sink.Request, error) {
	var requests []sink.Request
	done := make(chan error, 1)
	ask := func(ctx context.Context, writer sink.Writer) (err error) {
		requests, err = writer.Requests(ctx)
		done <- err
		return err
	}
	select {
	case c.asks <- ask:
		err := <-done
		return requests, err
	case <-c.stopped:
		return nil, c.err
	}
}

// answer puts each request's events and outcome into the book, to be committed
// together. Whatever a request holds, it gets an outcome, and cannot stop the writer.
func (t *term) answer(requests []sink.Request) error {
	for _, request := range requests {
		r, err := t.carryOut(request)
		if err != nil {
			return err
		}
		if r.Refusal != "" {
			t.Log.Warn("refused a request", "key", fmt.Sprintf("%.80s", request.Key), "cause", r.Refusal)
		}
		outcome := sink.Outcome{Key: request.Key, Body: jsonEntry(request.Key, r).Value}
		if len(outcome.Key)+len(outcome.Body) > sink.MaxEntryBytes {
			outcome.Body = nil // Its sender is told that it cannot be read, and may ask again.
		}
		t.book.page().Outcomes = append(t.book.page().Outcomes, outcome)
	}
	return nil
}

// carryOut does what a request asks. Its error is the log's, never the request's.
func (t *term) carryOut(request sink.Request) (r reply, err error) {
	var sent envelope
	refuse := func(why error) reply { return reply{Sender: sent.Sender, Refusal: ledger.Cut(why.Error())} }
	if json.Unmarshal(request.Body, &sent) != nil || len(request.Key) > ledger.MaxTextBytes || len(sent.Sender) > ledger.MaxTextBytes {
		return refuse(errors.New("this is not a request that cellar sent")), nil
	}
	asked, err := sent.open(t.site())
	if err != nil {
		return refuse(err), nil
	}
	r.Sender = sent.Sender
	switch {
	case asked.Propose != nil:
		result, err := t.propose(*asked.Propose)
		r.Results = []proposal.Receipt{result}
		return r, err
	case asked.Decide != nil:
		for _, p := range asked.Decide.Proposals {
			result, err := t.decide(asked.Decide, p, request.Key)
			if err != nil {
				return r, err
			}
			r.Results = append(r.Results, result)
		}
		return r, nil
	}
	events, err := asked.Close.draft(t.book.head, time.Now())
	if err != nil {
		return refuse(err), nil
	}
	r.First = t.book.head.Seq + 1
	if err = t.bookByHand(events, request.Key, request.Key); errors.Is(err, ledger.ErrContract) {
		return refuse(err), nil
	}
	r.Last = t.book.head.Seq
	return r, err
}

func (t *term) site() string { return cmp.Or(t.saved.site, t.config.Site) }

// bookByHand books all of some events or, if one breaks the contract, none. Their ids come from seed.
func (t *term) bookByHand(events []ledger.Event, request, seed string) error {
	trial, now := t.book.head, time.Now()
	for i := range events {
		e := &events[i]
		e.Site, e.ID = t.site(), ledger.NewID(t.site(), 0, seed, int64(i))
		e.Evidence.Origin, e.Evidence.Request = ledger.OriginPerson, request
		if _, err := trial.Append(e, now, t.book); err != nil {
			return err
		}
	}
	for i := range events {
		if err := t.book.Append(&events[i]); err != nil {
			return err
		}
	}
	return nil
}

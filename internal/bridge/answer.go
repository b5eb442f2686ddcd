package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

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
	if err := f.answer(f.book, f.config.Site, requests); err != nil {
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
func (b *bridge) answer(into *book, site string, requests []sink.Request) error {
	for _, request := range requests {
		r, err := into.carryOut(site, request)
		if err != nil {
			return err
		}
		if r.Refusal != "" {
			b.Log.Warn("refused a request", "key", fmt.Sprintf("%.80s", request.Key), "cause", r.Refusal)
		}
		outcome := sink.Outcome{Key: request.Key, Body: jsonEntry(request.Key, r).Value}
		if len(outcome.Key)+len(outcome.Body) > sink.MaxEntryBytes {
			outcome.Body = nil // Its key leaves no room to say why it was refused.
		}
		into.page().Outcomes = append(into.page().Outcomes, outcome)
	}
	return nil
}

// carryOut books all of a request's events, or none. Its error is the log's, never the request's.
func (b *book) carryOut(site string, request sink.Request) (reply, error) {
	var sent envelope
	refuse := func(why error) (reply, error) {
		return reply{Sender: sent.Sender, Refusal: ledger.Cut(why.Error())}, nil
	}
	if json.Unmarshal(request.Body, &sent) != nil || len(request.Key) > ledger.MaxTextBytes || len(sent.Sender) > ledger.MaxTextBytes {
		return refuse(errors.New("this is not a request that cellar sent"))
	}
	now := time.Now()
	events, err := sent.draft(site, b.head, now)
	if err != nil {
		return refuse(err)
	}
	trial := b.head
	for i := range events {
		e := &events[i]
		e.Site, e.ID = site, ledger.NewID(site, 0, request.Key, int64(i))
		e.Evidence.Origin, e.Evidence.Request = ledger.OriginPerson, request.Key
		if _, err := trial.Append(e, now, b); errors.Is(err, ledger.ErrContract) {
			return refuse(err)
		} else if err != nil {
			return reply{}, err
		}
	}
	r := reply{Sender: sent.Sender, Outcome: Outcome{First: b.head.Seq + 1, Last: trial.Seq}}
	for i := range events {
		if err := b.Append(&events[i]); err != nil {
			return reply{}, err
		}
	}
	return r, nil
}

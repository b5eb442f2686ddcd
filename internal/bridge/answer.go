package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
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
// together. Whatever a request holds, it gets an outcome in the end, and cannot stop the writer.
func (t *term) answer(requests []sink.Request) error {
	defer func() { t.book = nil }()
	for _, request := range requests {
		r, err := t.carryOut(request)
		if errors.Is(err, errNotYet) {
			continue
		} else if err != nil {
			return err
		}
		if r.Refusal != "" {
			t.Log.Warn("refused a request", "key", fmt.Sprintf("%.80s", request.Key), "cause", r.Refusal)
		}
		outcome := sink.Outcome{Key: request.Key, Body: state.Entry(request.Key, r).Value}
		if len(outcome.Key)+len(outcome.Body) > sink.MaxEntryBytes {
			outcome.Body = nil // Its sender is told that it cannot be read, and may ask again.
		}
		t.ledger.page().Outcomes = append(t.ledger.page().Outcomes, outcome)
	}
	return nil
}

// carryOut does what a request asks. Its error is the log's, never the request's.
func (t *term) carryOut(request sink.Request) (r inbox.Reply, err error) {
	asked, sender, err := inbox.Open(request, t.site())
	refuse := func(why error) inbox.Reply { return inbox.Reply{Sender: sender, Refusal: ledger.Cut(why.Error())} }
	if err != nil {
		return refuse(err), nil
	}
	r.Sender = sender
	switch {
	case asked.Propose != nil:
		var result proposal.Receipt
		result, err = t.propose(*asked.Propose)
		r.Results = []proposal.Receipt{result}
	case asked.Decide != nil:
		for _, p := range asked.Decide.Proposals {
			result, err := t.decide(asked.Decide, p, request.Key)
			if err != nil {
				return r, err
			}
			r.Results = append(r.Results, result)
		}
	case asked.Reach != nil:
		r.Behind, err = t.reach(asked.Reach)
	case asked.Piece != nil:
		r.Outcome, err = t.takePiece(asked.Piece, request.Key)
	default:
		r.Outcome, err = t.close(asked.Close, request.Key)
	}
	if _, refused := errors.AsType[refusal](err); refused || errors.Is(err, ledger.ErrContract) || errors.Is(err, proposal.ErrImpossible) {
		return refuse(err), nil
	}
	return r, err
}

// refusal is why a request is not carried out.
type refusal string

func (r refusal) Error() string { return string(r) }

func (t *term) site() string { return cmp.Or(t.saved.Site, t.config.Site) }

// projected returns the projection, with all that has been booked.
func (t *term) projected() (*projection.Store, error) {
	if t.ledger.committed() < t.ledger.head.Seq {
		if err := t.commitNow(); err != nil {
			return nil, err
		}
	}
	return t.ledger.projected(t.ledger.head.Seq)
}

// checkProjected refuses to book from a projection that has another volume for a vessel than the writer's own book.
func (t *term) checkProjected(vesselID string, projected ledger.Volume) error {
	if book := t.translator.Book(vesselID); book != projected {
		return refusal(fmt.Sprintf("its projection has %s in %s, where the ledger has %s: run `cellar rebuild` beside the writer, and try again",
			t.config.Unit.Amount(projected), vesselID, t.config.Unit.Amount(book)))
	}
	return nil
}

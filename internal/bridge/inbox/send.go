package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/random"
	"github.com/cellarledger/cellarledger/internal/bridge/lease"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/sink"
)

// Sender hands requests to a site's writer. While there is none, it has them carried out by StandIn.
type Sender struct {
	Site *site.Site
	// StandIn is the writer for just long enough to answer the inbox. It needs no source.
	StandIn func(context.Context) error
}

// tellAfter is how long a sender waits before it says what for.
const tellAfter = 3 * time.Second

// Propose has a proposal kept. One with the same id is kept once.
func (s Sender) Propose(ctx context.Context, p proposal.Proposal) (proposal.Receipt, error) {
	r, err := s.Send(ctx, "propose/"+random.Hex(8), Request{Propose: &p})
	if err != nil {
		return proposal.Receipt{}, err
	}
	return r.Results[0], nil
}

// mostDecided is how many proposals go into one request, so that its outcome fits
// the log and the source's changes do not wait long.
const mostDecided = 50

// Decide has a verdict carried out on each proposal in turn, and at most once for
// each. With an error it returns the results so far.
func (s Sender) Decide(ctx context.Context, d Decide) (results []proposal.Receipt, err error) {
	for rest := d.Proposals; len(rest) > 0; {
		n := 0
		for size := 0; n < min(len(rest), mostDecided) && size < sink.MaxEntryBytes/2; n++ {
			size += len(state.Entry("", rest[n]).Value)
		}
		d.Proposals, rest = rest[:n], rest[n:]
		r, err := s.Send(ctx, "decide/"+random.Hex(8), Request{Decide: &d})
		if err != nil {
			return results, err
		}
		results = append(results, r.Results...)
	}
	return results, nil
}

// Send has a request carried out, and returns once its events are durable and visible.
//
// Of all requests with one key, at most one is carried out, so it is safe to send
// again after any error. An [ErrRefused] does not use the key up.
func (s Sender) Send(ctx context.Context, key string, request Request) (Reply, error) {
	asked, err := json.Marshal(request)
	if err != nil {
		return Reply{}, fmt.Errorf("the request cannot be sent: %w", err)
	}
	sender := random.Hex(8)
	body := state.Entry(key, envelope{Sender: sender, Site: s.Site.Config.Site, Request: asked}).Value

	// The log keeps a refusal for good, so the next attempt takes the next key. As all
	// senders go through the same keys in order, they stop at the same success.
	for attempt, attemptKey := 2, key; ; attempt, attemptKey = attempt+1, fmt.Sprintf("%s#%d", key, attempt) {
		if err := s.Site.Log.Submit(ctx, sink.Request{Key: attemptKey, Body: body}); err != nil {
			return Reply{}, err
		}
		outcome, err := s.await(ctx, attemptKey)
		if err != nil {
			s.Site.Logger.Warn("the request is in the inbox, and may yet be carried out; it is safe to send it again", "key", attemptKey)
			return Reply{}, err
		}
		var r Reply
		if err := json.Unmarshal(outcome.Body, &r); err != nil {
			return Reply{}, fmt.Errorf("the outcome of %q cannot be read, so it is damaged or from a later release: %w", attemptKey, err)
		}
		r.Repeated = r.Sender != sender
		switch {
		case r.Refusal == "":
			return r, nil
		case !r.Repeated:
			return Reply{}, fmt.Errorf("%w: %s", ErrRefused, r.Refusal)
		}
	}
}

// await waits for a request's outcome, and stands in for the bridge whenever no claim is alive.
func (s Sender) await(ctx context.Context, key string) (sink.Outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	var (
		outcome  sink.Outcome
		failure  error
		answered = make(chan struct{})
	)
	go func() {
		defer close(answered)
		outcome, failure = s.Site.Log.Await(ctx, key)
	}()
	defer func() { cancel(); <-answered }()

	began, told := time.Now(), false
	for pause := time.Duration(0); ; {
		select {
		case <-answered:
			return outcome, failure
		case <-time.After(pause):
		}
		status, err := s.Site.Log.Status(ctx)
		pause = lease.ReadEvery
		switch {
		case err != nil:
			return sink.Outcome{}, err
		case !status.Claim.Alive(time.Now()):
			if err := s.StandIn(ctx); err == nil {
				pause = sink.ClaimLife // The outcome is committed, and only has to be read.
			} else if !errors.Is(err, sink.ErrFenced) {
				return sink.Outcome{}, err
			}
		case !told && time.Since(began) > tellAfter:
			told = true
			s.Site.Logger.Info("waiting for the writer to answer, or for its claim to lapse", "writer", status.Claim.Holder)
		}
	}
}

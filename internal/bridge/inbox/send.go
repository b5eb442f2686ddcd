package inbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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

const (
	// mostDecided is how many proposals go into one request, so that its outcome fits the log.
	mostDecided = 50
	// mostAtOnce is how many requests are in the inbox together. The writer answers them in one
	// commit, and the source's changes wait for that.
	mostAtOnce = 20
)

// Decide has a verdict carried out on each proposal in turn, and at most once for
// each. With an error it returns the results so far.
func (s Sender) Decide(ctx context.Context, d Decide) (results []proposal.Receipt, err error) {
	for round := range slices.Chunk(d.divide(), mostAtOnce) {
		if len(results) > 0 {
			s.Site.Logger.Info("deciding", "done", len(results), "of", len(d.Proposals))
		}
		sender := random.Hex(8)
		key := func(n int) string { return fmt.Sprintf("decide/%s/%d", sender, n) }
		for n := range round {
			if err := s.submit(ctx, key(n), sender, Request{Decide: &round[n]}); err != nil {
				return results, err
			}
		}
		// Requests are answered in order, so only the last may need a stand-in.
		if _, err := s.receive(ctx, key(len(round)-1), s.await); err != nil {
			return results, err
		}
		var refusal error
		for n := range round {
			r, err := s.receive(ctx, key(n), s.Site.Log.Await)
			if err != nil {
				return results, err
			}
			// Those after a refused request have been carried out all the same, and their results must be told.
			results = append(results, r.receipts(round[n].Proposals)...)
			refusal = cmp.Or(refusal, r.refused())
		}
		if refusal != nil {
			return results, refusal
		}
	}
	return results, nil
}

// divide returns the verdict in parts that each fit a request.
func (d Decide) divide() (parts []Decide) {
	for rest := d.Proposals; len(rest) > 0; {
		n := 0
		for size := 0; n < min(len(rest), mostDecided) && size < sink.MaxEntryBytes/2; n++ {
			size += len(state.Entry("", rest[n]).Value)
		}
		d.Proposals, rest = rest[:n], rest[n:]
		parts = append(parts, d)
	}
	return parts
}

// Send has a request carried out, and returns once its events are durable and visible.
//
// Of all requests with one key, at most one is carried out, so it is safe to send
// again after any error. An [ErrRefused] does not use the key up.
func (s Sender) Send(ctx context.Context, key string, request Request) (Reply, error) {
	sender := random.Hex(8)
	// The log keeps a refusal for good, so the next attempt takes the next key. As all
	// senders go through the same keys in order, they stop at the same success.
	for attempt, attemptKey := 2, key; ; attempt, attemptKey = attempt+1, fmt.Sprintf("%s#%d", key, attempt) {
		if err := s.submit(ctx, attemptKey, sender, request); err != nil {
			return Reply{}, err
		}
		r, err := s.receive(ctx, attemptKey, s.await)
		r.Repeated = r.Sender != sender
		switch {
		case err != nil:
			return Reply{}, err
		case r.Refusal == "":
			return r, nil
		case !r.Repeated:
			return Reply{}, r.refused()
		}
	}
}

func (s Sender) submit(ctx context.Context, key, sender string, request Request) error {
	asked, err := json.Marshal(request)
	if err != nil {
		return fmt.Errorf("the request cannot be sent: %w", err)
	}
	body := state.Entry(key, envelope{Sender: sender, Site: s.Site.Config.Site, Request: asked}).Value
	return s.Site.Log.Submit(ctx, sink.Request{Key: key, Body: body})
}

func (s Sender) receive(ctx context.Context, key string, await func(context.Context, string) (sink.Outcome, error)) (r Reply, err error) {
	outcome, err := await(ctx, key)
	if err != nil {
		s.Site.Logger.Warn("the request is in the inbox, and may yet be carried out; it is safe to send it again", "key", key)
		return Reply{}, err
	}
	if err := json.Unmarshal(outcome.Body, &r); err != nil {
		return Reply{}, fmt.Errorf("the outcome of %q cannot be read, so it is damaged or from a later release: %w", key, err)
	}
	return r, nil
}

// receipts returns one for each proposal of a verdict, also if that was refused as a whole.
func (r Reply) receipts(proposals []proposal.Proposal) (receipts []proposal.Receipt) {
	if r.Refusal == "" {
		return r.Results
	}
	for _, p := range proposals {
		receipts = append(receipts, proposal.Receipt{Decision: proposal.Decision{ID: p.ID, Status: proposal.Pending}, Refusal: r.Refusal})
	}
	return receipts
}

func (r Reply) refused() error {
	if r.Refusal == "" {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrRefused, r.Refusal)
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

package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/sink"
)

// claimEvery is how often a command that waits for an outcome looks at the claim.
const claimEvery = 250 * time.Millisecond

// Send has a request carried out, and returns once its events are durable and
// visible. A running bridge does that; while there is none, Send is the writer
// itself, and needs no source.
//
// Of all requests with one key, at most one is carried out, so it is safe to send
// again after any error. An [ErrRefused] does not use the key up.
func Send(ctx context.Context, cfg *config.Config, log sink.Log, options Options, key string, request Request) (Outcome, error) {
	r, err := send(ctx, cfg, log, options, key, request)
	return r.Outcome, err
}

// Propose has a proposal kept. One with the same id is kept once.
func Propose(ctx context.Context, cfg *config.Config, log sink.Log, options Options, p proposal.Proposal) (proposal.Receipt, error) {
	r, err := send(ctx, cfg, log, options, "propose/"+randomHex(8), Request{Propose: &p})
	if err != nil {
		return proposal.Receipt{}, err
	}
	return r.Results[0], nil
}

// mostDecided is how many proposals go into one request, so that its outcome fits
// the log and the source's changes do not wait long.
const mostDecided = 50

// Send has a verdict carried out on each proposal in turn, and at most once for
// each. With an error it returns the results so far.
func (d Decide) Send(ctx context.Context, cfg *config.Config, log sink.Log, options Options) (results []proposal.Receipt, err error) {
	for rest := d.Proposals; len(rest) > 0; {
		n := 0
		for size := 0; n < min(len(rest), mostDecided) && size < sink.MaxEntryBytes/2; n++ {
			size += len(jsonEntry("", rest[n]).Value)
		}
		d.Proposals, rest = rest[:n], rest[n:]
		r, err := send(ctx, cfg, log, options, "decide/"+randomHex(8), Request{Decide: &d})
		if err != nil {
			return results, err
		}
		results = append(results, r.Results...)
	}
	return results, nil
}

func send(ctx context.Context, cfg *config.Config, log sink.Log, options Options, key string, request Request) (reply, error) {
	b := newBridge(cfg, options)
	b.log = log
	b.claimAs(standInPrefix, "a cellar command")
	asked, err := json.Marshal(request)
	if err != nil {
		return reply{}, fmt.Errorf("the request cannot be sent: %w", err)
	}
	sender := randomHex(8)
	body := jsonEntry(key, envelope{Sender: sender, Site: cfg.Site, Request: asked}).Value

	// The log keeps a refusal for good, so the next attempt takes the next key. As all
	// senders go through the same keys in order, they stop at the same success.
	for attempt, attemptKey := 2, key; ; attempt, attemptKey = attempt+1, fmt.Sprintf("%s#%d", key, attempt) {
		if err := log.Submit(ctx, sink.Request{Key: attemptKey, Body: body}); err != nil {
			return reply{}, err
		}
		outcome, err := b.await(ctx, attemptKey)
		if err != nil {
			b.Log.Warn("the request is in the inbox, and may yet be carried out; it is safe to send it again", "key", attemptKey)
			return reply{}, err
		}
		var r reply
		if err := json.Unmarshal(outcome.Body, &r); err != nil {
			return reply{}, fmt.Errorf("the outcome of %q cannot be read, so it is damaged or from a later release: %w", attemptKey, err)
		}
		r.Repeated = r.Sender != sender
		switch {
		case r.Refusal == "":
			return r, nil
		case !r.Repeated:
			return reply{}, fmt.Errorf("%w: %s", ErrRefused, r.Refusal)
		}
	}
}

// await waits for a request's outcome, and stands in for the bridge whenever no claim is alive.
func (b *bridge) await(ctx context.Context, key string) (sink.Outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	var (
		outcome  sink.Outcome
		failure  error
		answered = make(chan struct{})
	)
	go func() {
		defer close(answered)
		outcome, failure = b.log.Await(ctx, key)
	}()
	defer func() { cancel(); <-answered }()

	began, told := time.Now(), false
	for pause := time.Duration(0); ; {
		select {
		case <-answered:
			return outcome, failure
		case <-time.After(pause):
		}
		status, err := b.log.Status(ctx)
		pause = claimEvery
		switch {
		case err != nil:
			return sink.Outcome{}, err
		case !status.Claim.Alive(time.Now()):
			if err := b.standIn(ctx); err == nil {
				pause = sink.ClaimLife // The outcome is committed, and only has to be read.
			} else if !errors.Is(err, sink.ErrFenced) {
				return sink.Outcome{}, err
			}
		case !told && time.Since(began) > progressEvery:
			told = true
			b.Log.Info("waiting for the writer to answer, or for its claim to lapse", "writer", status.Claim.Holder)
		}
	}
}

package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// prepare drafts an ask and holds it against the book. If it is one that was made
// before, it gives only the receipt, which is marked as repeated.
func (d *Desk) prepare(q *Queue, a Ask, by Author, still bool, day string) (proposal.Proposal, proposal.Receipt, error) {
	id, now := a.id(by, day), time.Now()
	if earlier, decision, err := q.Find(id); err == nil {
		r := proposal.Receipt{Decision: decision, Repeated: true}
		if earlier == nil {
			return proposal.Proposal{}, r, nil
		}
		item, err := d.Preview(*earlier)
		r.Draft, r.Effects = item.Draft, item.Effects
		return *earlier, r, err
	}
	p, err := d.draft(a, by, id, still, now)
	if err != nil {
		return p, proposal.Receipt{}, err
	}
	plan, err := p.Draft.Plan(d.store, now)
	return p, proposal.Receipt{Decision: proposal.Decision{ID: id, Status: proposal.Pending}, Draft: p.Draft, Effects: plan.Effects}, err
}

// Propose puts an ask into the queue, for good, and changes no volume. With
// dryRun it only says what the proposal would be.
func (d *Desk) Propose(ctx context.Context, a Ask, by Author, dryRun bool) (proposal.Receipt, error) {
	q, err := d.Queue(ctx)
	if err != nil {
		return proposal.Receipt{}, err
	}
	p, r, err := d.prepare(q, a, by, false, time.Now().In(d.site.Config.Location).Format(time.DateOnly))
	if err != nil || r.Repeated || dryRun {
		return r, err
	}
	defer d.written()
	result, err := d.inbox.Propose(ctx, p)
	r.Decision, r.Repeated = result.Decision, result.Repeated
	if result.Refusal != "" {
		err = fmt.Errorf("%w: %s", inbox.ErrRefused, result.Refusal)
	}
	return r, err
}

// Correct books, in a person's name, reversals and explanations of adjusts. An
// explanation changes no vessel's present volume. If any ask is impossible, none is
// booked. With dryRun it only says what they would do.
func (d *Desk) Correct(ctx context.Context, asks []Ask, by string, dryRun bool) ([]proposal.Receipt, error) {
	q, err := d.Queue(ctx)
	if err != nil {
		return nil, err
	}
	receipts, verdict := make([]proposal.Receipt, len(asks)), inbox.Decide{Status: proposal.Approved, By: by}
	for i, a := range asks {
		if a.Reverses == 0 && len(a.Explains) == 0 {
			return nil, mistake.Wrong("say which event to reverse or explain")
		}
		var p proposal.Proposal
		p, receipts[i], err = d.prepare(q, a, Author{Name: by}, a.Reverses == 0, "")
		if err != nil {
			return nil, err
		}
		if !receipts[i].Repeated && !dryRun {
			verdict.Proposals = append(verdict.Proposals, p)
		}
	}
	return receipts, d.send(ctx, verdict, receipts)
}

// Decide approves or rejects proposals in a person's name, one after another. One
// that is refused does not hold up the others, but an unknown id does.
func (d *Desk) Decide(ctx context.Context, status proposal.Status, ids []string, by, note string) ([]proposal.Receipt, error) {
	if strings.TrimSpace(by) == "" || len(by)+len(note) > ledger.MaxTextBytes {
		return nil, mistake.Wrong("a decision needs the name of who makes it; with its note, that may have %d bytes", ledger.MaxTextBytes)
	}
	receipts, err := d.decide(ctx, inbox.Decide{Status: status, By: by, Note: note}, ids)
	// Rows of the app's log may share an adjust. Once one has replaced it, the others are drafted anew.
	var again []string
	var places []int
	for i, r := range receipts {
		if r.Refusal != "" && r.Status == proposal.Pending && r.Draft != nil && r.Draft.Logged != "" {
			again, places = append(again, r.ID), append(places, i)
		}
	}
	booked := slices.ContainsFunc(receipts, func(r proposal.Receipt) bool { return r.First != 0 && !r.Repeated })
	if err != nil || !booked || len(again) == 0 {
		return receipts, err
	}
	retried, err := d.Decide(ctx, status, again, by, note)
	for i, r := range retried {
		receipts[places[i]] = r
	}
	return receipts, err
}

// decide has a verdict carried out on proposals as the queue has them now.
func (d *Desk) decide(ctx context.Context, verdict inbox.Decide, ids []string) ([]proposal.Receipt, error) {
	q, err := d.Queue(ctx)
	if err != nil {
		return nil, err
	}
	receipts := make([]proposal.Receipt, len(ids))
	for i, id := range ids {
		r := &receipts[i]
		p, decision, err := q.Find(id)
		r.Decision = decision
		switch {
		case err != nil:
			return nil, err
		case p == nil: // The writer says how it was decided.
			p = &proposal.Proposal{Finding: translate.Finding{ID: decision.ID, Time: decision.Found}}
		case !p.Dismissible() && (verdict.Status != proposal.Approved || p.Draft == nil):
			r.Refusal = "it ends by itself once it is put right: " + p.Message
			continue
		}
		r.Draft, verdict.Proposals = p.Draft, append(verdict.Proposals, *p)
	}
	return receipts, d.send(ctx, verdict, receipts)
}

// send has a verdict carried out, and puts each result into its receipt.
func (d *Desk) send(ctx context.Context, verdict inbox.Decide, receipts []proposal.Receipt) error {
	if len(verdict.Proposals) == 0 {
		return nil
	}
	defer d.written()
	results, err := d.inbox.Decide(ctx, verdict)
	for i := range receipts {
		if r := &receipts[i]; len(results) > 0 && r.ID == results[0].ID {
			results[0].Draft = r.Draft
			*r, results = results[0], results[1:]
		}
	}
	return errors.Join(err, d.store.CatchUp(ctx))
}

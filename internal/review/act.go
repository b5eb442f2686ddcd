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

// begin waits until no other request is being carried out, so that one which is sent twice finds the first done.
func (d *Desk) begin(ctx context.Context) (end func(), err error) {
	select {
	case d.turn <- struct{}{}:
		return func() { <-d.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// prepare drafts an ask and holds it against the book. If it is one that was made
// before, it gives only the receipt, which is marked as repeated.
func (d *Desk) prepare(q *Queue, a Ask, by Author, day string) (proposal.Proposal, proposal.Receipt, error) {
	id := a.id(by, day)
	for d.isUndone(q.Decisions[id]) {
		id = a.id(by, id)
	}
	if decision, decided := q.Decisions[id]; decided {
		return proposal.Proposal{}, proposal.Receipt{Decision: decision, Repeated: true}, nil
	}
	r := proposal.Receipt{Decision: proposal.Decision{ID: id, Status: proposal.Pending}}
	if earlier := q.byID[id]; earlier != nil {
		item, err := d.Preview(*earlier)
		r.Repeated, r.Draft, r.Lines, r.Effects, r.Preview = true, item.Draft, item.Lines, item.Effects, item.Preview
		return *earlier, r, err
	}
	p, plan, err := d.draft(a, by, id, time.Now())
	r.Draft, r.Lines, r.Effects, r.Preview = p.Draft, p.Lines, plan.Effects, plan.Preview
	return p, r, err
}

// isUndone reports whether a proposal was withdrawn, or what it booked has been reversed. The same ask is then a new one.
func (d *Desk) isUndone(decision proposal.Decision) bool {
	for seq := decision.First; seq != 0 && seq <= decision.Last; seq++ {
		if e, reversedBy, err := d.store.Event(seq); err == nil && reversedBy != 0 && e.Basis == ledger.Stated {
			return true
		}
	}
	return decision.Status == proposal.Withdrawn
}

// Propose puts an ask into the queue, for good, and changes no volume. With
// dryRun it only says what the proposal would be.
func (d *Desk) Propose(ctx context.Context, a Ask, by Author, dryRun bool) (proposal.Receipt, error) {
	end, err := d.begin(ctx)
	if err != nil {
		return proposal.Receipt{}, err
	}
	defer end()
	q, err := d.undrafted(ctx, dryRun)
	if err != nil {
		return proposal.Receipt{}, err
	}
	p, r, err := d.prepare(q, a, by, time.Now().In(d.site.Config.Location).Format(time.DateOnly))
	if err != nil || r.Repeated || dryRun {
		return r, err
	}
	defer d.wrote()
	result, err := d.inbox.Propose(ctx, p)
	r.Decision, r.Repeated = result.Decision, result.Repeated
	if result.Refusal != "" {
		err = fmt.Errorf("%w: %s", inbox.ErrRefused, result.Refusal)
	}
	return r, err
}

// Correct books, in a person's name, reversals and explanations of adjusts, just as proposing and approving
// them would. Each of several has its own outcome; a mistake in a lone one is an error.
// With dryRun it only says what they would do.
func (d *Desk) Correct(ctx context.Context, asks []Ask, by string, dryRun bool) ([]proposal.Receipt, error) {
	receipts, err := d.correctOnce(ctx, asks, by, dryRun, len(asks) == 1)
	// An event may be reversed only after a later one that took its wine on.
	for booked := slices.ContainsFunc(receipts, isBooked); err == nil && booked; {
		booked = false
		for i := len(asks) - 1; i >= 0 && err == nil; i-- {
			if receipts[i].Refusal == "" || receipts[i].Changed || asks[i].Reverses == 0 {
				continue
			}
			var again []proposal.Receipt
			if again, err = d.correctOnce(ctx, asks[i:i+1], by, false, false); err == nil {
				receipts[i], booked = again[0], booked || isBooked(again[0])
			}
		}
	}
	return receipts, err
}

func isBooked(r proposal.Receipt) bool { return r.First != 0 && !r.Repeated }

func (d *Desk) correctOnce(ctx context.Context, asks []Ask, by string, dryRun, lone bool) ([]proposal.Receipt, error) {
	end, err := d.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	q, err := d.undrafted(ctx, dryRun)
	if err != nil {
		return nil, err
	}
	receipts, verdict := make([]proposal.Receipt, len(asks)), inbox.Decide{Status: proposal.Approved, By: by}
	var places []int
	for i, a := range asks {
		if a.Reverses == 0 && len(a.Explains) == 0 {
			return nil, mistake.Wrong("say which event to reverse or explain")
		}
		var p proposal.Proposal
		p, receipts[i], err = d.prepare(q, a, Author{Name: by}, "")
		switch {
		case err != nil && (lone || !mistake.Is(err)):
			return nil, err
		case err != nil:
			receipts[i].Refusal = err.Error()
		case !receipts[i].Repeated && !dryRun:
			p.Shown = a.Preview
			verdict.Proposals, places = append(verdict.Proposals, p), append(places, i)
		}
	}
	return receipts, d.send(ctx, verdict, receipts, places)
}

// Shown is a proposal's id, or its beginning, with the preview that a person has seen of it, if they say.
type Shown struct{ ID, Preview string }

// Confirm approves proposals, but none that would now do otherwise than it was shown to.
func (d *Desk) Confirm(ctx context.Context, shown []Shown, by, note string) ([]proposal.Receipt, error) {
	return d.decide(ctx, inbox.Decide{Status: proposal.Approved, By: by, Note: note}, shown)
}

// Decide approves, rejects or withdraws proposals in someone's name, one after another. Each
// has its own outcome; a lone id that is unknown is an error.
func (d *Desk) Decide(ctx context.Context, status proposal.Status, ids []string, by, note string) ([]proposal.Receipt, error) {
	shown := make([]Shown, len(ids))
	for i, id := range ids {
		shown[i].ID = id
	}
	return d.decide(ctx, inbox.Decide{Status: status, By: by, Note: note}, shown)
}

func (d *Desk) decide(ctx context.Context, verdict inbox.Decide, shown []Shown) ([]proposal.Receipt, error) {
	if strings.TrimSpace(verdict.By) == "" || len(verdict.By)+len(verdict.Note) > ledger.MaxTextBytes {
		return nil, mistake.Wrong("a decision needs the name of who makes it; with its note, that may have %d bytes", ledger.MaxTextBytes)
	}
	receipts, err := d.decideOnce(ctx, verdict, shown)
	// Rows of the app's log may share an adjust. Once one has replaced it, the others are drafted anew.
	var again []Shown
	var places []int
	booked := false
	for i, r := range receipts {
		booked = booked || isBooked(r)
		if r.Refusal != "" && !r.Changed && r.Status == proposal.Pending && r.Draft != nil && r.Draft.Logged != "" {
			again, places = append(again, Shown{r.ID, shown[i].Preview}), append(places, i)
		}
	}
	if err != nil || !booked || len(again) == 0 {
		return receipts, err
	}
	retried, err := d.decide(ctx, verdict, again)
	for i, r := range retried {
		receipts[places[i]] = r
	}
	return receipts, err
}

// decideOnce has a verdict carried out on proposals as the queue has them now.
func (d *Desk) decideOnce(ctx context.Context, verdict inbox.Decide, shown []Shown) ([]proposal.Receipt, error) {
	end, err := d.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	q, err := d.asShown(ctx, verdict.Status, shown)
	if err != nil {
		return nil, err
	}
	receipts := make([]proposal.Receipt, len(shown))
	var places []int
	for i, one := range shown {
		r := &receipts[i]
		p, decision, err := q.Find(one.ID)
		r.Decision = decision
		switch {
		case err != nil && len(shown) == 1:
			return nil, err
		case err != nil:
			r.ID, r.Status, r.Refusal = fmt.Sprintf("%.40s", one.ID), proposal.Pending, err.Error()
			continue
		case p == nil: // The writer says how it was decided.
			p = &proposal.Proposal{Finding: translate.Finding{ID: decision.ID, Time: decision.Found}}
		case !p.Dismissible() && (verdict.Status != proposal.Approved || p.Draft == nil):
			r.Refusal = "it ends by itself once it is put right: " + p.Message
			continue
		}
		r.Draft, r.Lines = p.Draft, p.Lines
		verdict.Proposals, places = append(verdict.Proposals, *p), append(places, i)
		verdict.Proposals[len(places)-1].Shown = one.Preview
	}
	return receipts, d.send(ctx, verdict, receipts, places)
}

// send has a verdict carried out, and puts each result into the receipt at its proposal's place.
func (d *Desk) send(ctx context.Context, verdict inbox.Decide, receipts []proposal.Receipt, places []int) error {
	if len(verdict.Proposals) == 0 {
		return nil
	}
	defer d.wrote()
	results, err := d.inbox.Decide(ctx, verdict)
	for i, result := range results {
		r := &receipts[places[i]]
		result.Draft, result.Lines = r.Draft, r.Lines
		*r = result
	}
	return errors.Join(err, d.store.CatchUp(ctx))
}

package proposal

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// job books, as one movement, changes that the ledger has already as adjusts or in
// another movement. No volume changes, so it needs no vessel's history.
func (p *planner) job() error {
	d := p.draft
	if !d.Kind.Moves() || d.Time.IsZero() {
		return refuse("a job needs a time and a kind of movement, and %.40q is none", d.Kind)
	}
	for _, part := range d.Parts {
		if err := p.loadSteps(part); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.explained(), p.superseded()); err != nil {
		return err
	}
	e := ledger.Event{Kind: d.Kind, Basis: ledger.Stated, Reason: d.Reason, Operator: d.Operator, EventTime: p.jobTime()}
	fell, rose := false, false
	for _, v := range p.vessels {
		gap := v.part
		if found := sum(v.found()); found == 0 || gap == 0 || found > 0 != (gap > 0) {
			return refuse("no adjust or inferred movement shows its change of %s: correct the volumes in the app", v.Name)
		}
		fell, rose = fell || gap < 0, rose || gap > 0
		posted := shared(gap, sameWay(v.found(), gap))
		e.Postings = append(e.Postings, posted...)
		p.hold(v, posted)
	}
	if fell != d.Kind.Draws() || rose != d.Kind.Fills() {
		return refuse("these vessels did not rise and fall as they do in a %s", d.Kind)
	}
	p.bookMovement(e, d.Loss)
	return nil
}

// loadSteps adds a part's vessel to the plan.
func (p *planner) loadSteps(part translate.Part) error {
	if p.byID[part.VesselID] != nil {
		return refuse("the job has %.100q twice", part.Vessel)
	}
	v, err := findVessel(p.book.store, part.VesselID)
	if err != nil {
		return err
	}
	v.part = part.Volume
	v.steps, err = p.book.VesselSteps(v.ID)
	for _, step := range v.steps {
		v.effect.Before += step.Volume
	}
	p.add(v)
	return err
}

// jobTime dates a job that was typed over days. It is when the first of it was
// typed, but not before its sources were filled and its destinations emptied,
// or else it would mix wines that never met.
func (p *planner) jobTime() time.Time {
	ready, latest := p.draft.Time, p.now
	for _, v := range p.vessels {
		at := slices.IndexFunc(v.steps, func(s projection.Step) bool { return v.anchor != nil && s.Seq == v.anchor.seq })
		for i, step := range v.steps {
			switch {
			case at < 0 || step.Volume == 0 || step.Volume > 0 == (v.part > 0) || 10*step.Volume.Abs() < v.part.Abs():
			case i < at && step.Time.After(ready):
				ready = step.Time
			case i > at && step.Time.Before(latest):
				latest = step.Time
			}
		}
	}
	if ready.After(latest) {
		return p.draft.Time
	}
	return ready
}

// bookMovement balances a movement, and says what it replaces. The outside party gets all but the stated loss.
func (p *planner) bookMovement(e ledger.Event, loss ledger.Volume) {
	e.Postings = settled(e.Kind, e.Postings, loss)
	if p.draft.Logged != "" {
		e.Evidence.Rows = p.draft.Rows
		e.Evidence.Facts = append(e.Evidence.Facts, ledger.Fact{Name: facts.Logged, Value: p.draft.Logged})
	}
	if p.draft.Supersedes != 0 {
		e.Evidence.Facts = append(e.Evidence.Facts, p.superseding())
	}
	for _, part := range split(e, "job") {
		part.Evidence.Facts = slices.Clone(part.Evidence.Facts)
		named := map[string]bool{}
		for _, posting := range part.Postings {
			if v := p.byID[posting.VesselID]; v != nil && v.effect.Replaces != 0 && !named[v.ID] {
				named[v.ID] = true
				part.Evidence.Facts = append(part.Evidence.Facts, ledger.Fact{Name: facts.Replaces, Value: strconv.FormatInt(v.effect.Replaces, 10)})
			}
		}
		p.booked = append(p.booked, part)
	}
}

// settled adds the outside accounts to a movement's postings. A shortfall is a loss, and a surplus is variance.
func settled(kind ledger.Kind, postings []ledger.Posting, loss ledger.Volume) []ledger.Posting {
	if party := kind.Party(); party != "" && party != ledger.AccountLoss {
		postings = append(postings, ledger.Posting{Account: party, Volume: -sum(postings) - loss})
	}
	if sum(postings) > 0 {
		return balanced(postings, ledger.AccountVariance)
	}
	return balanced(postings, ledger.AccountLoss)
}

// split divides a movement that is too large for one event. The writer puts an id in place of group.
func split(e ledger.Event, group string) []ledger.Event {
	e.ID = group
	return ledger.Split(e)
}

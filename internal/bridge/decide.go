package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// The most proposals that may wait, in all and from one author.
const (
	mostPending     = 2000
	mostPendingEach = 200
)

// effectsTold keeps the outcome of a request small: a reversal may touch thousands of barrels.
const effectsTold = 8

// propose keeps a proposal, unless it is there already.
func (t *term) propose(p proposal.Proposal) (proposal.Receipt, error) {
	r := proposal.Receipt{Decision: proposal.Decision{ID: p.ID, Status: proposal.Pending}}
	if d, decided := t.saved.Decisions[p.ID]; decided {
		return proposal.Receipt{Decision: d, Repeated: true}, nil
	}
	_, r.Repeated = t.saved.Proposals[p.ID]
	if r.Repeated {
		return r, nil
	}
	own := 0
	for _, other := range t.saved.Proposals {
		if other.Author == p.Author {
			own++
		}
	}
	entry := state.Entry(state.ProposalPrefix+p.ID, p)
	switch {
	case p.ID == "" || p.Draft == nil || p.Draft.Gone || p.Author == "":
		r.Refusal = "this is not a proposal that cellar sent"
	case len(entry.Key)+len(entry.Value) > mostProposalBytes:
		r.Refusal = "it is too large for one proposal: divide the work order, or shorten its texts"
	case own >= mostPendingEach || len(t.saved.Proposals) >= mostPending:
		r.Refusal = fmt.Sprintf("too many proposals wait: the most is %d, and %d from one author; have some approved or rejected first", mostPending, mostPendingEach)
	default:
		t.saved.Proposals[p.ID] = p
		return r, t.ledger.put(entry)
	}
	return r, nil
}

// mostProposalBytes has room for a work order of two thousand barrels.
const mostProposalBytes = 256 << 10

// decide carries out a verdict on one proposal. Its events and the decision go
// into one commit, which is what makes a second approval book nothing.
func (t *term) decide(verdict *inbox.Decide, p proposal.Proposal, key string) (proposal.Receipt, error) {
	stored, waits := t.saved.Proposals[p.ID]
	if waits {
		stored.Shown = p.Shown
		p = stored
	}
	refuse := func(format string, args ...any) (proposal.Receipt, error) {
		return proposal.Receipt{Decision: proposal.Decision{ID: p.ID, Status: proposal.Pending}, Refusal: ledger.Cut(fmt.Sprintf(format, args...))}, nil
	}
	switch d := t.saved.Decisions[p.ID]; {
	case p.ID == "" || len(p.ID) > ledger.MaxTextBytes:
		p.ID = ""
		return refuse("this is not a proposal that cellar sent")
	case d.Settles(&p) && d.Status == verdict.Status:
		return proposal.Receipt{Decision: d, Repeated: true}, nil
	case d.Settles(&p):
		return proposal.Receipt{Decision: d, Refusal: fmt.Sprintf("it was %s already, by %s", d.Status, d.By)}, nil
	case verdict.Status == proposal.Withdrawn && (!waits || !strings.EqualFold(p.Author, verdict.By)):
		return refuse("only its author can withdraw it, and that is %s", cmp.Or(p.Author, proposal.Bridge))
	case verdict.Status != proposal.Withdrawn && p.Agent && strings.EqualFold(p.Author, verdict.By):
		return refuse("%s is an agent, and only people decide", p.Author)
	case verdict.Status == proposal.Approved && p.Draft == nil:
		return refuse("it has nothing to book: put it right in the app, or reject it to take it off the list")
	}

	d := proposal.Decision{
		ID: p.ID, Status: verdict.Status, By: ledger.Cut(verdict.By), Note: ledger.Cut(verdict.Note), Time: time.Now().UTC(), Found: p.Time,
		Proposer: p.Author,
	}
	var effects []proposal.Effect
	if d.Status == proposal.Approved && p.Draft.Gone {
		before := t.ledger.head.Seq
		if err := t.translator.ConfirmGone(d.By); err != nil {
			return proposal.Receipt{}, err
		}
		if t.ledger.head.Seq > before {
			d.First, d.Last = before+1, t.ledger.head.Seq
		}
	} else if d.Status == proposal.Approved {
		plan, err := t.approve(&p, &d, key)
		effects = plan.Effects[:min(len(plan.Effects), effectsTold)]
		_, refused := errors.AsType[refusal](err)
		switch {
		case errors.Is(err, errChanged):
			r, _ := refuse("%s", err)
			r.Changed, r.Effects, r.Preview = true, effects, plan.Preview
			return r, nil
		case refused || errors.Is(err, proposal.ErrImpossible) || errors.Is(err, ledger.ErrContract):
			return refuse("%s", err)
		case err != nil:
			return proposal.Receipt{}, err
		}
	}
	t.saved.Decisions[p.ID] = d
	delete(t.saved.Proposals, p.ID)
	t.ledger.Clear(p.ID)
	return proposal.Receipt{Decision: d, Effects: effects}, cmp.Or(t.ledger.put(sink.Entry{Key: state.ProposalPrefix + p.ID}), t.ledger.put(state.Entry(state.DecisionPrefix+p.ID, d)))
}

var errChanged = errors.New("a dip or other work has come in since it was shown: look again at what it would do")

// approve books a proposal, as the book is now, and notes its events in the decision.
func (t *term) approve(p *proposal.Proposal, d *proposal.Decision, key string) (plan proposal.Plan, err error) {
	if err := t.renewBook(); err != nil {
		return plan, err
	}
	if plan, err = p.Plan(t.book, d.Time, t.config.Unit); err != nil {
		return plan, err
	}
	for _, effect := range plan.Effects {
		if err := t.checkProjected(effect.VesselID, effect.Before); err != nil {
			return plan, err
		}
	}
	if p.Shown != "" && p.Shown != plan.Preview {
		return plan, errChanged
	}
	for _, events := range plan.Lines {
		for i := range events {
			evidence := &events[i].Evidence
			evidence.Proposer, evidence.Approver, evidence.Rationale = p.Author, d.By, p.Message
			evidence.Facts = append(evidence.Facts, ledger.Fact{Name: facts.Proposal, Value: p.ID})
			if d.Note != "" {
				evidence.Facts = append(evidence.Facts, ledger.Fact{Name: "approver's note", Value: d.Note})
			}
		}
	}
	booked, err := t.bookByHand(key, key+"/"+p.ID, plan.Lines...)
	d.First, d.Last = booked.First, booked.Last
	// Names are looked up in the projection alone, so a new lot has to get there first.
	events := slices.Concat(plan.Lines...)
	if err == nil && !slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Subject != nil }) {
		t.book.Add(events)
	}
	return plan, err
}

// renewBook sees to it that the book has all that was booked. A run of approvals goes into
// one commit, unless that has grown too large for its events to be found again.
func (t *term) renewBook() error {
	if t.book != nil && t.book.Last() == t.ledger.head.Seq && t.spilled == 0 {
		return nil
	}
	store, err := t.projected()
	if err == nil {
		t.book = proposal.NewBook(store)
	}
	return err
}

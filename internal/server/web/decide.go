package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// decide takes the form of a [checklist], always in the user's own name. The button of one card
// names that card, and the bar's say "ticked". Any other only changes what the list shows.
func (s *server) decide(r request) (answer, error) {
	for _, verb := range []string{"approve", "reject", "explain"} {
		if r.PostForm.Has(verb) {
			return s.act(r, verb)
		}
	}
	return backTo(r, r.field("tick"), r.field("reason")), nil
}

func (s *server) withdraw(r request) (answer, error) { return s.act(r, "withdraw") }

func (s *server) act(r request, verb string) (answer, error) {
	ticked, err := parseTicks(r.PostForm["item"])
	if err != nil {
		return nil, err
	}
	inBulk, chosen, note := r.field(verb) == "ticked", ticked, r.field("reason")
	if !inBulk {
		note = "" // It was typed for the ticked ones.
		if chosen, err = parseTicks(r.PostForm[verb]); err != nil {
			return nil, err
		}
	}
	n, err := s.carryOut(r, verb, chosen, note)
	if mistake.Is(err) {
		n = notice{Text: capital(err.Error()), Refused: true}
	} else if err != nil {
		return nil, err
	}
	s.notices.leave(r.user.Name, n)
	switch {
	case err != nil || !inBulk:
		return backTo(r, strings.Join(idsOf(ticked), " "), r.field("reason")), nil
	case n.Refused:
		return backTo(r, "", note), nil
	}
	return backTo(r, "", ""), nil
}

// isAdjust tells an unexplained adjust from a proposal.
func (t tick) isAdjust() bool { return len(t.gaps) == 1 && t.ID == query.Task{Gaps: t.gaps}.ID() }

// carryOut gives a reason only to the adjusts among some ticks, if there are any, so that ticking all does not explain
// away what has been proposed. It decides only the proposals.
func (s *server) carryOut(r request, verb string, ticks []tick, note string) (n notice, err error) {
	adjusts := slices.DeleteFunc(slices.Clone(ticks), func(t tick) bool { return !t.isAdjust() })
	proposals := slices.DeleteFunc(slices.Clone(ticks), tick.isAdjust)
	switch {
	case len(ticks) == 0:
		return n, mistake.Wrong("tick at least one first")
	case verb == "explain" && len(adjusts) == 0:
		return s.giveReason(r, proposals, note)
	case verb == "explain":
		n, err = s.giveReason(r, adjusts, note)
		if len(proposals) > 0 {
			n.Details = append(n.Details, "Left to approve or reject: "+show.Count(len(proposals), "proposal"))
		}
	case len(proposals) == 0:
		return n, mistake.Wrong("an unexplained adjust has nothing to %s: type a reason, and choose Explain", verb)
	default:
		n, err = s.settle(r, verb, proposals, note)
		if len(adjusts) > 0 {
			n.Details = append(n.Details, "Left to explain: "+show.Count(len(adjusts), "adjust"))
		}
	}
	return n, err
}

// settle approves proposals as they were shown, or rejects or withdraws them.
func (s *server) settle(r request, verb string, ticks []tick, note string) (n notice, err error) {
	var receipts []proposal.Receipt
	status := map[string]proposal.Status{"approve": proposal.Approved, "reject": proposal.Rejected, "withdraw": proposal.Withdrawn}[verb]
	if status == proposal.Approved {
		shown := make([]review.Shown, len(ticks))
		for i, t := range ticks {
			shown[i] = review.Shown{ID: t.ID, Preview: cmp.Or(t.Preview, "none")} // A card that showed no effects agrees to none.
		}
		receipts, err = s.Desk.Confirm(r.Context(), shown, r.user.Name, note)
	} else {
		receipts, err = s.Desk.Decide(r.Context(), status, idsOf(ticks), r.user.Name, note)
	}
	outcomes, err := outcomesOf(receipts, len(ticks), err)
	for i, o := range outcomes {
		if o.By != "" {
			s.lastQueue.settle(o.ID)
		}
		// The bridge's proposal is gone once its adjusts have been explained.
		if o.Refusal != "" && o.Draft == nil && o.By == "" && len(ticks[i].gaps) > 0 {
			outcomes[i].settler = s.replacer(ticks[i].gaps[0])
		}
	}
	return s.sumUp(r.user.Name, string(status), outcomes), err
}

// giveReason explains the litres that each adjust was shown to have, so one that has shrunk since is left alone.
func (s *server) giveReason(r request, ticks []tick, reason string) (n notice, err error) {
	var seqs []int64
	for _, t := range ticks {
		seqs = append(seqs, t.gaps...)
	}
	slices.Sort(seqs)
	seqs = slices.Compact(seqs)
	switch {
	case len(seqs) == 0:
		return n, mistake.Wrong("nothing was explained, since none of those is about an unexplained adjust")
	case reason == "" || strings.EqualFold(reason, ledger.ReasonUnknown):
		return n, mistake.Wrong("an explanation needs a reason, such as evaporation")
	}
	asks := make([]review.Ask, len(seqs))
	for i, seq := range seqs {
		adjust, err := s.Event(r.Context(), query.EventParams{Seq: seq})
		if err != nil {
			return n, err
		}
		asks[i].Line = review.Line{Explains: []int64{seq}, Litres: units.Typed(facts.GapOf(&adjust.Event).Volume.Abs()), Reason: reason}
	}
	receipts, err := s.Desk.Correct(r.Context(), asks, r.user.Name, false)
	outcomes, err := outcomesOf(receipts, len(asks), err)
	for i, o := range outcomes {
		if o.Refusal != "" {
			outcomes[i].settler = s.replacer(seqs[i])
		}
	}
	return s.sumUp(r.user.Name, "explained", outcomes), err
}

// replacer returns who has replaced an adjust, or nothing if that is not known.
func (s *server) replacer(seq int64) string {
	_, reversedBy, err := s.Store.Event(seq)
	if err != nil || reversedBy == 0 {
		return ""
	}
	reversal, _, _ := s.Store.Event(reversedBy) // It serves only the wording of a refusal.
	return reversal.Evidence.Approver
}

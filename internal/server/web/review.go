package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/translate"
)

const itemsShown = 50

// kindTitles are for the kinds whose own names say too little.
var kindTitles = map[translate.FindingKind]string{
	proposal.Proposed:   "Proposed",
	proposal.Cancelling: "Adjusts that cancel",
	proposal.Filled:     "Filled from empty",
	proposal.Drained:    "Drained to zero",
	proposal.Typo:       "Typo and its fix",

	translate.OpeningDiffers: "Opening count and app differ",
	translate.BeforeCount:    "Work dated before a count",
}

func kindTitle(kind translate.FindingKind) string {
	return cmp.Or(kindTitles[kind], capital(show.Spoken(kind)))
}

// checklist is a list whose lines can be ticked.
type checklist struct {
	// Here is the list's address, for its forms, and Toggle the same with all or none ticked.
	Here, Toggle string
	All          bool
}

func checklistOf(r request) checklist {
	t := checklist{Here: r.URL.RequestURI(), All: r.field("all") != ""}
	all := "1"
	if t.All {
		all = ""
	}
	t.Toggle = link(r.URL.Path, "kind", r.field("kind"), "page", r.field("page"), "all", all)
	return t
}

// back returns to the list that a form was on, with nothing ticked.
func back(r request) answer {
	return seeOther(link(r.URL.Path, "kind", r.field("kind"), "page", r.field("page")))
}

type reviewPage struct {
	checklist
	Kinds []choice
	Items []*reviewItem
	Pager pager
}

type reviewItem struct {
	proposal.Item
	Title string
}

// queue also keeps the count that every page shows.
func (s *server) queue(ctx context.Context) (*review.Queue, error) {
	q, err := s.Desk.Queue(ctx)
	if err == nil {
		s.healthCache.count(len(q.Proposals))
	}
	return q, err
}

func (s *server) review(r request) (answer, error) {
	q, err := s.queue(r.Context())
	if err != nil {
		return nil, err
	}
	chosen, err := s.ProposalKind(r.field("kind"))
	if err != nil {
		return nil, err
	}
	kind := translate.FindingKind(chosen)
	p := &reviewPage{checklist: checklistOf(r), Kinds: []choice{{Label: "All", URL: r.URL.Path, Count: len(q.Proposals), Chosen: kind == ""}}}
	// Someone waits for an answer to a proposal, so those come before the bridge's own.
	var asked, found []*proposal.Proposal
	counts := map[translate.FindingKind]int{}
	for i := range slices.Backward(q.Proposals) {
		waiting := &q.Proposals[i]
		counts[waiting.Kind]++
		switch {
		case kind != "" && kind != waiting.Kind:
		case waiting.Kind == proposal.Proposed:
			asked = append(asked, waiting)
		default:
			found = append(found, waiting)
		}
	}
	for _, name := range proposal.AllKinds() {
		if k := translate.FindingKind(name); counts[k] > 0 {
			p.Kinds = append(p.Kinds, choice{Label: kindTitle(k), URL: link(r.URL.Path, "kind", name), Count: counts[k], Chosen: k == kind})
		}
	}
	found, p.Pager = pageOf(r, append(asked, found...), itemsShown)
	for _, waiting := range found {
		item, err := s.Desk.Preview(*waiting)
		if err != nil {
			return nil, err
		}
		p.Items = append(p.Items, &reviewItem{item, kindTitle(item.Kind)})
	}
	return view{template: "review", Title: "Review", Data: p}, nil
}

// decide approves, rejects or explains the ticked proposals, always in the user's own name.
func (s *server) decide(r request) (answer, error) {
	var receipts []proposal.Receipt
	var err error
	switch ids, action := r.PostForm["id"], r.field("action"); {
	case len(ids) == 0:
		err = mistake.Wrong("tick at least one proposal first")
	case action == "approve":
		receipts, err = s.Desk.Decide(r.Context(), proposal.Approved, ids, r.user.Name, r.field("reason"))
	case action == "reject":
		receipts, err = s.Desk.Decide(r.Context(), proposal.Rejected, ids, r.user.Name, r.field("reason"))
	case action == "explain":
		var seqs []int64
		if seqs, err = s.adjustsOf(r, ids); err == nil {
			receipts, err = s.explainAll(r, seqs)
		}
	default:
		err = mistake.Wrong("say whether to approve, reject or explain")
	}
	return s.tell(r, receipts, err)
}

// adjustsOf returns the adjusts that some proposals are about.
func (s *server) adjustsOf(r request, ids []string) (seqs []int64, err error) {
	q, err := s.queue(r.Context())
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		switch p, decision, err := q.Find(id); {
		case err != nil:
			return nil, err
		case p == nil:
			return nil, mistake.Wrong("one of them has been %s by %s meanwhile, so nothing was explained", decision.Status, decision.By)
		case p.Draft == nil || len(p.Draft.Explains) == 0:
			return nil, mistake.Wrong("nothing was explained, since one of them is about no adjust: %s", p.Message)
		case p.Kind == proposal.Typo:
			seqs = append(append(seqs, p.Draft.Reverses), p.Draft.Explains...)
		default:
			seqs = append(seqs, p.Draft.Explains...)
		}
	}
	return seqs, nil
}

// tell returns to the list, which then says what came of a form.
func (s *server) tell(r request, receipts []proposal.Receipt, err error) (answer, error) {
	switch {
	case mistake.Is(err):
		s.notices.leave(r.user.Name, notice{Text: capital(err.Error()), Refused: true})
	case err != nil:
		return nil, err
	default:
		s.notices.leave(r.user.Name, s.noticesOf(receipts)...)
	}
	return back(r), nil
}

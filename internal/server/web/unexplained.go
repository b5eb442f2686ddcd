package web

import (
	"cmp"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/ledger"
)

const gapsShown = 100

type unexplainedPage struct {
	checklist
	Period period
	Wine   wine
	// Narrowed is set where a period or some wine is chosen.
	Narrowed *query.Gaps
	Gaps     []gap
}

type gap struct {
	*ledger.Event
	Gap ledger.Posting
	checkbox
	// Proposed says that a proposal is about it, so that "tick all" leaves it out.
	Proposed bool
}

func (s *server) unexplained(r request) (answer, error) {
	q, list, err := s.checklistOfQueue(r)
	if err != nil {
		return nil, err
	}
	unproposed := map[int64]bool{}
	for _, task := range q.Tasks {
		if task.Proposal == nil {
			unproposed[task.Gaps[0]] = true
		}
	}
	p := &unexplainedPage{checklist: list, Wine: wineOf(r)}
	if p.Period, err = s.periodAmongAll(cmp.Or(r.field("period"), wholeLedger)); err != nil {
		return nil, err
	}
	if p.Period.Name != wholeLedger || len(p.Wine.Where) > 0 {
		gaps, err := s.GapsAmong(q.Unexplained, p.Period.asked, p.Wine.Having)
		if err != nil {
			return nil, err
		}
		p.Narrowed, q.Unexplained = &gaps, gaps.Adjusts
	}
	q.Unexplained, p.Pager = pageOf(r, q.Unexplained, gapsShown)
	for _, adjust := range q.Unexplained {
		e, _, err := s.Store.Event(adjust.Seq)
		if err != nil {
			return nil, err
		}
		task := query.Task{Gaps: []int64{e.Seq}}
		box := checkbox{tick{review.Shown{ID: task.ID()}, task.Gaps}, fmt.Sprint("event ", e.Seq), p.isTicked(task.ID())}
		p.Gaps = append(p.Gaps, gap{&e, facts.GapOf(&e), box, !unproposed[e.Seq]})
		if unproposed[e.Seq] {
			p.all = append(p.all, task.ID())
		}
	}
	return view{template: "unexplained", Title: "Unexplained adjusts", Data: p, Books: len(p.Gaps) > 0}, nil
}

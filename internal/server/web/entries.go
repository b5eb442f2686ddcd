package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

const entriesShown = 100

// entriesPage lists the events behind one line of the habits.
type entriesPage struct {
	Period       period
	By, ID, Name string
	Shown        []entered
	Pager        pager
}

type entered struct {
	*ledger.Event
	// Gap is set for an adjust, whose direction matters.
	Gap  ledger.Volume
	Late time.Duration
}

func (s *server) entries(r request) (answer, error) {
	when, err := s.periodOrAll(r)
	if err != nil {
		return nil, err
	}
	p := &entriesPage{Period: when, By: cmp.Or(r.field("by"), string(habits.ByOperator)), ID: r.Form.Get("id")}
	head := s.Store.Head().Seq
	entries, err := s.entriesMemo.get(r, fmt.Sprintf("%s %q %q", when.Name, p.By, p.ID), head, func(ctx context.Context) ([]habits.Entry, error) {
		entries, err := s.HabitEntries(ctx, query.HabitParams{During: when.asked, By: p.By}, p.ID)
		slices.Reverse(entries)
		return entries, err
	})
	if err != nil {
		return nil, err
	}
	p.Name = s.groupName(habits.By(p.By), p.ID, when)
	entries, p.Pager = pageOf(r, entries, entriesShown)
	for _, entry := range entries {
		m, err := movement.Load(s.Store, entry.Seq, head)
		if err != nil {
			return nil, err
		}
		shown := entered{Event: &m.Event, Late: entry.Late}
		if m.Kind == ledger.KindAdjust {
			shown.Gap = facts.GapOf(&m.Event).Volume
		}
		p.Shown = append(p.Shown, shown)
	}
	return view{template: "entries", Title: "Entries", Data: p}, nil
}

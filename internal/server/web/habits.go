package web

import (
	"cmp"
	"context"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/ledger"
)

type habitsPage struct {
	*habits.Report
	Period period
	Bands  []band
	Ways   []choice
	By     habits.By
	Shown  []*habitGroup
	Pager  pager
	Rules  query.Rules
}

type band struct {
	Name  string
	Count int
	Share float64
}

type habitGroup struct {
	habits.Group
	Label, URL string
	// Short and Over are its unexplained volumes, as shares of the largest that any group has either way.
	Short, Over float64
}

func (s *server) habits(r request) (answer, error) {
	when, err := s.periodOrAll(r)
	if err != nil {
		return nil, err
	}
	by := cmp.Or(r.field("by"), string(habits.ByOperator))
	found, err := s.habitsMemo.get(r, when.Name+" "+by, s.Store.Head().Seq, func(ctx context.Context) (query.Habits, error) {
		return s.Habits(ctx, query.HabitParams{During: when.asked, By: by})
	})
	if err != nil {
		return nil, err
	}
	p := &habitsPage{Report: found.Report, Period: when, By: found.By}
	p.Rules, err = s.rulesMemo.get(r, "", s.Store.Head().Seq, func(ctx context.Context) (query.Rules, error) { return s.Rules(ctx, query.RuleParams{}) })
	if err != nil {
		return nil, err
	}
	for _, way := range habits.Ways() {
		p.Ways = append(p.Ways, choice{Label: capital(string(way)), URL: r.with("by", string(way)) + "#groups", Chosen: way == p.By})
	}
	for b := range habits.Untimed + 1 {
		if n := p.Total.Delays[b]; n > 0 {
			p.Bands = append(p.Bands, band{capital(s.words.Band(b)), n, shareOf(n, p.Total.Entries)})
		}
	}
	groups, pager := pageOf(r, p.Groups[p.By], partsShown)
	p.Pager = pager
	var largest ledger.Volume
	for _, g := range p.Groups[p.By] {
		largest = max(largest, g.Shortage, g.Surplus)
	}
	for _, g := range groups {
		shown := &habitGroup{Group: g, Label: s.groupName(p.By, g.Name, when), Short: shareOf(g.Shortage, largest), Over: shareOf(g.Surplus, largest)}
		shown.URL = link("/habits/entries", "period", when.Name, "by", string(p.By), "id", g.ID)
		if p.By == habits.ByVessel {
			shown.URL = link("/vessel", "id", g.ID)
		}
		p.Shown = append(p.Shown, shown)
	}
	return view{template: "habits", Title: "Habits", Data: p}, nil
}

func (s *server) groupName(by habits.By, name string, when period) string {
	if by == habits.ByWeek {
		return s.words.Week(s.partWithin(name, when))
	}
	return cmp.Or(name, "not named")
}

package web

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/query/habits"
)

type habitsPage struct {
	*habits.Report
	Period period
	Bands  []band
	Ways   []choice
	By     habits.By
	Shown  []*habitGroup
	Pager  pager
}

type band struct {
	Name  string
	Count int
	Share float64
}

type habitGroup struct {
	habits.Group
	// Weight is its unexplained litres, as a share of those of the weakest group.
	Weight float64
}

func (s *server) habits(r request) (answer, error) {
	when, err := s.periodOrAll(r)
	if err != nil {
		return nil, err
	}
	p := &habitsPage{Period: when, By: habits.By(cmp.Or(r.field("by"), string(habits.ByOperator)))}
	if !slices.Contains(habits.Ways(), p.By) {
		return nil, mistake("habits are shown by reason, vessel, operator or week, and not by %.40q", p.By)
	}
	for _, way := range habits.Ways() {
		p.Ways = append(p.Ways, choice{Label: capital(string(way)), URL: r.with("by", string(way)) + "#groups", Chosen: way == p.By})
	}
	p.Report, err = s.habitsMemo.get(when.Name, s.Store.Head().Seq, func() (*habits.Report, error) {
		return habits.Ask(r.Context(), s.Store, habits.Question{From: when.from, AsOf: when.asOf, Zone: s.zone})
	})
	if err != nil {
		return nil, err
	}
	for b := range habits.Untimed + 1 {
		if n := p.Total.Delays[b]; n > 0 {
			p.Bands = append(p.Bands, band{capital(s.words.Band(b)), n, shareOf(n, p.Total.Entries)})
		}
	}
	groups, pager := pageOf(r, p.Groups[p.By], partsShown)
	p.Pager = pager
	for _, g := range groups {
		weakest := p.Groups[p.By][0]
		p.Shown = append(p.Shown, &habitGroup{g, shareOf(g.Shortage+g.Surplus, weakest.Shortage+weakest.Surplus)})
	}
	return view{template: "habits", Title: "Habits", Data: p}, nil
}

package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/ledger"
)

const partsShown = 25

type lossesPage struct {
	*losses.Report
	Period period
	Wine   wine
	// GapsURL leads to the unexplained adjusts of the same period and wine.
	GapsURL string
	// Steps are the whole waterfall. Causes are its losses alone, on a scale of their own.
	Steps, Causes []step
	Ways          []choice
	By            losses.By
	Shown         []lossPart
	Pager         pager
}

// step is a bar of the waterfall. Start and Width are shares of the widest stock.
type step struct {
	Name         string
	Section      losses.Section
	Volume       ledger.Volume
	Start, Width float64
	Behind       losses.Events
}

type lossPart struct {
	Name, URL               string
	Handled, Lost, Shortage ledger.Volume
	Gone                    ledger.Volume
}

// LastDay is the last moment of the period.
func (p *lossesPage) LastDay() time.Time { return p.Until.Add(-time.Microsecond) }

func (s *server) losses(r request) (answer, error) {
	when, err := s.periodOrAll(r)
	if err != nil {
		return nil, err
	}
	by := cmp.Or(r.field("by"), string(losses.ByLot))
	wine := wineOf(r)
	found, err := s.lossesMemo.get(r, fmt.Sprintf("%s %q %q", when.Name, by, wine.Where), s.Store.Head().Seq, func(ctx context.Context) (query.Losses, error) {
		return s.Losses(ctx, query.LossParams{During: when.asked, Having: wine.Having, By: by})
	})
	if err != nil {
		return nil, err
	}
	p := &lossesPage{Report: found.Report, Period: when, Wine: wine, GapsURL: wine.link("/unexplained", when.Name), By: found.By}
	for _, way := range []losses.By{losses.ByLot, losses.ByClass, losses.ByVessel, losses.ByWeek, losses.ByMonth} {
		p.Ways = append(p.Ways, choice{Label: capital(string(way)), URL: r.with("by", string(way)) + "#parts", Chosen: way == p.By})
	}
	s.drawWaterfall(p)
	parts, pager := pageOf(r, p.Parts, partsShown)
	p.Pager = pager
	for _, part := range parts {
		shown := lossPart{
			Name: cmp.Or(part.Name, part.ID, "no "+string(p.By)), Handled: part.Handled(),
			Lost: -part.Sum(losses.Loss), Shortage: part.Waterfall[losses.Shortage], Gone: part.Gone(),
		}
		switch {
		case p.By == losses.ByVessel:
			shown.URL = link("/vessel", "id", part.ID)
		case p.By == losses.ByLot && part.ID != "":
			shown.URL = link("/trace", "lot", part.ID)
		case p.By == losses.ByMonth:
			shown.URL = wine.link("/losses", s.partWithin(part.ID, when))
		case p.By == losses.ByWeek:
			days := s.partWithin(part.ID, when)
			shown.Name, shown.URL = s.words.Week(days), wine.link("/losses", days)
		}
		p.Shown = append(p.Shown, shown)
	}
	return view{template: "losses", Title: "Losses", Data: p}, nil
}

func (s *server) drawWaterfall(p *lossesPage) {
	var stock, widest, largest ledger.Volume
	for at := range losses.Closing {
		stock += p.Total.Change(at)
		widest = max(widest, stock)
		if at.Loses() {
			largest = max(largest, p.Total[at])
		}
	}
	stock = 0
	for at := range losses.Closing + 1 {
		bar := step{Name: capital(s.words.Step(at)), Section: at.Section(), Volume: p.Total.Change(at), Behind: p.Behind[at]}
		from, to := stock, stock+bar.Volume
		stock = to
		if at == losses.Closing {
			from, bar.Volume = 0, stock
		}
		if bar.Volume == 0 && at.Section() != losses.Stock {
			continue
		}
		const thinnest = 0.004
		bar.Width = max(thinnest, shareOf((to-from).Abs(), widest))
		bar.Start = min(shareOf(min(from, to), widest), 1-bar.Width)
		p.Steps = append(p.Steps, bar)
		if at.Loses() {
			bar.Volume, bar.Start, bar.Width = p.Total[at], 0, max(thinnest, shareOf(p.Total[at], largest))
			p.Causes = append(p.Causes, bar)
		}
	}
	slices.SortStableFunc(p.Causes, func(a, b step) int { return cmp.Compare(b.Volume, a.Volume) })
}

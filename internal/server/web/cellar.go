package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	vesselsShown = 60
	latestShown  = 8
	// recentDays is how far back a vessel is marked for its unexplained litres.
	recentDays = 30
)

type cellarPage struct {
	Search, Class, Show, Day string
	AsOf                     *time.Time
	Classes, Shows           []choice

	// Volume, Vessels, Filled and Lots are of the whole cellar, and Found of the search.
	Volume, Found         ledger.Volume
	Vessels, Filled, Lots int
	Recent                habits.Figures

	Cards  []card
	Pager  pager
	Latest []*ledger.Event
	// Counted says that a count opened the ledger, and that there is no app to follow.
	Counted bool
}

// card is a vessel at a glance.
type card struct {
	projection.Vessel
	Volume      ledger.Volume
	Capacity    *ledger.Volume
	Lots        []string
	Unexplained ledger.Volume
}

// Fill is from 0 to 1. Without a capacity it only says whether there is wine.
func (c card) Fill() float64 {
	if c.Capacity == nil {
		return shareOf(c.Volume, 1)
	}
	return shareOf(c.Volume, *c.Capacity)
}

// Ullage is the share above the wine.
func (c card) Ullage() float64 { return 1 - c.Fill() }

// Shape names the outline to draw.
func (c card) Shape() string {
	for _, word := range []string{"barr", "cask", "keg", "fass", "fût", "botte"} {
		if strings.Contains(strings.ToLower(c.Class), word) {
			return "barrel"
		}
	}
	return "tank"
}

func (s *server) cellar(r request) (answer, error) {
	day, asOf, err := s.asOf(r)
	if err != nil {
		return nil, err
	}
	class, err := s.Class(r.field("class"))
	if err != nil {
		return nil, err
	}
	p := &cellarPage{Search: r.field("q"), Class: class, Show: r.field("show"), AsOf: asOf}
	stock := &s.present
	if asOf != nil {
		stock, p.Day = &s.past, asOf.In(s.zone).Format(time.DateOnly)
	}
	first, _, err := s.Store.Event(1)
	if err != nil {
		return nil, err
	}
	p.Counted = first.Evidence.Request != "" && !s.Config.Source.Named()
	recent, err := s.recentHabits(r, day, asOf)
	if err != nil {
		return nil, err
	}
	p.Recent = recent.Total
	unexplained := map[string]ledger.Volume{}
	for _, g := range recent.Groups[habits.ByVessel] {
		if g.Unexplained > 0 {
			unexplained[g.ID] = g.Shortage + g.Surplus
		}
	}
	search := strings.ToLower(p.Search)
	if err := stock.read(s.Store, asOf, func() { p.list(r, stock, search, unexplained) }); err != nil {
		return nil, err
	}
	for _, c := range [][2]string{{"", "All vessels"}, {"filled", "With wine"}, {"empty", "Empty"}, {"unexplained", "With unexplained litres"}} {
		p.Shows = append(p.Shows, choice{Value: c[0], Label: c[1], Chosen: c[0] == p.Show})
	}
	if err = s.addCapacities(p.Cards); err == nil && asOf == nil {
		p.Latest, err = s.latest()
	}
	return view{template: "cellar", Title: "The cellar", Data: p}, err
}

func (s *server) recentHabits(r request, day string, asOf *time.Time) (query.Habits, error) {
	first := cmp.Or(asOf, new(time.Now())).In(s.zone).AddDate(0, 0, 1-recentDays).Format(time.DateOnly)
	return s.recentMemo.get(first+" "+day, s.Store.Head().Seq, func() (query.Habits, error) {
		return s.Habits(r.Context(), query.HabitParams{During: query.During{From: first, When: query.When{AsOf: day}}})
	})
}

// class is the vessels of one class that a search found.
type class struct {
	name string
	// fullest is of all its vessels. It puts the tanks before thousands of barrels.
	fullest ledger.Volume
	found   []*stocked
}

// list adds up the stock, and makes the cards of one page.
func (p *cellarPage) list(r request, stock *stock, search string, unexplained map[string]ledger.Volume) {
	lotFits := map[string]bool{}
	for id, name := range stock.lots {
		lotFits[id] = strings.Contains(strings.ToLower(name), search)
	}
	classes, lots := map[string]*class{}, map[string]bool{}
	for i := range stock.vessels {
		v := &stock.vessels[i]
		if v.Removed && len(v.holdings) == 0 {
			continue
		}
		p.Vessels, p.Volume = p.Vessels+1, p.Volume+v.volume
		if v.volume != 0 {
			p.Filled++
		}
		fits := strings.Contains(v.folded, search)
		for _, h := range v.holdings {
			lots[h.lotID], fits = true, fits || lotFits[h.lotID]
		}
		c := classes[v.Class]
		if c == nil {
			c = &class{name: v.Class}
			classes[v.Class] = c
		}
		hidden := p.Show == "filled" && v.volume == 0 || p.Show == "empty" && v.volume != 0 || p.Show == "unexplained" && unexplained[v.ID] == 0
		c.fullest = max(c.fullest, v.volume)
		if fits && !hidden {
			c.found = append(c.found, v)
		}
	}
	delete(lots, "")
	p.Lots = len(lots)

	found := p.chooseClass(r, classes)
	for _, v := range found {
		p.Found += v.volume
	}
	found, p.Pager = pageOf(r, found, vesselsShown)
	for _, v := range found {
		c := card{Vessel: v.Vessel, Volume: v.volume, Unexplained: unexplained[v.ID]}
		for _, h := range v.holdings {
			c.Lots = append(c.Lots, cmp.Or(stock.lots[h.lotID], "no lot"))
		}
		slices.Sort(c.Lots)
		p.Cards = append(p.Cards, c)
	}
}

// chooseClass offers the classes, and returns the vessels of the chosen one or of all.
func (p *cellarPage) chooseClass(r request, classes map[string]*class) (found []*stocked) {
	p.Classes = []choice{{Label: "All", URL: r.with("class", ""), Chosen: p.Class == ""}}
	for _, c := range slices.SortedFunc(maps.Values(classes), func(a, b *class) int {
		return cmp.Or(cmp.Compare(b.fullest, a.fullest), cmp.Compare(a.name, b.name))
	}) {
		p.Classes[0].Count += len(c.found)
		if p.Class == "" || p.Class == c.name {
			found = append(found, c.found...)
		}
		if c.name != "" && (len(c.found) > 0 || p.Class == c.name) {
			p.Classes = append(p.Classes, choice{Label: c.name, URL: r.with("class", c.name), Count: len(c.found), Chosen: p.Class == c.name})
		}
	}
	return found
}

func (s *server) addCapacities(cards []card) error {
	ids := make([]string, len(cards))
	for i, c := range cards {
		ids[i] = c.ID
	}
	described, err := s.Store.Described(ledger.SubjectVessel, ids, s.Store.Head().Seq)
	for _, d := range described {
		if d.Capacity != nil && *d.Capacity > 0 {
			cards[slices.Index(ids, d.ID)].Capacity = d.Capacity
		}
	}
	return err
}

// latest returns the last few events that moved wine, the latest first. Opening
// balances are no work, and their reversals alone would look like wine that left.
func (s *server) latest() (events []*ledger.Event, err error) {
	opens := func(p ledger.Posting) bool { return p.Account == ledger.AccountOpening }
	err = s.Store.Since(max(0, s.Store.Head().Seq-10*latestShown), func(e projection.Entry) error {
		if len(e.Postings) > 0 && !slices.ContainsFunc(e.Postings, opens) {
			events = append(events, &e.Event)
		}
		return nil
	})
	slices.Reverse(events)
	return events[:min(len(events), latestShown)], err
}

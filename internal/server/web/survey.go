package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/search"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/ledger"
)

// recentDays is how far back a vessel is marked for its unexplained litres.
const recentDays = 30

// survey is the cellar on one day, with the vessels that a request asks for.
type survey struct {
	Search, Class, Group, Show, Day string
	AsOf                            *time.Time
	Classes                         []choice

	// Volume, Vessels, Filled and Lots are of the whole cellar.
	Volume                ledger.Volume
	Vessels, Filled, Lots int
	// Recent is of the days that RecentPeriod names.
	Recent       habits.Figures
	RecentPeriod string

	Found       []*card
	FoundVolume ledger.Volume
}

// Narrowed says that not every vessel is asked for.
func (v *survey) Narrowed() bool { return v.Search+v.Class+v.Group+v.Show != "" }

// Link gives the address of the same vessels at another path. Further names and values replace its own.
func (v *survey) Link(path string, pairs ...string) string {
	return link(path, append([]string{"q", v.Search, "class", v.Class, "group", v.Group, "show", v.Show, "day", v.Day}, pairs...)...)
}

// lookups are what a survey knows besides the stock.
type lookups struct {
	// lots is nil unless there is a search.
	vessels, lots projection.Timeline
	unexplained   map[string]variance
}

func (s *server) survey(r request) (*survey, error) {
	day, asOf, err := s.asOf(r)
	if err != nil {
		return nil, err
	}
	v := &survey{Search: r.field("q"), Group: r.field("group"), Show: r.field("show"), Day: s.dayOf(asOf), AsOf: asOf}
	if v.Class, err = s.Class(r.field("class")); err != nil {
		return nil, err
	}
	last := cmp.Or(asOf, new(time.Now())).In(s.zone)
	first := last.AddDate(0, 0, 1-recentDays).Format(time.DateOnly)
	recent, err := s.recentHabits(r, first, day)
	if err != nil {
		return nil, err
	}
	v.Recent, v.RecentPeriod = recent.Total, first+".."+last.Format(time.DateOnly)
	known := lookups{unexplained: map[string]variance{}}
	for _, g := range recent.Groups[habits.ByVessel] {
		if g.Unexplained > 0 {
			known.unexplained[g.ID] = variance{g.Shortage, g.Surplus}
		}
	}
	if known.vessels, err = s.vesselFacts.read(s.Store, ledger.SubjectVessel); err != nil {
		return nil, err
	}
	if v.Search != "" {
		if known.lots, err = s.lotFacts.read(s.Store, ledger.SubjectLot); err != nil {
			return nil, err
		}
	}
	stock := s.stockAt(asOf)
	return v, stock.read(s.Store, asOf, func() { v.chooseClass(r, v.find(stock, known)) })
}

func (s *server) recentHabits(r request, first, day string) (query.Habits, error) {
	return s.recentMemo.get(r, first+" "+day, s.Store.Head().Seq, func(ctx context.Context) (query.Habits, error) {
		return s.Habits(ctx, query.HabitParams{During: query.During{From: first, When: query.When{AsOf: day}}})
	})
}

// class is the vessels of one class that a search found.
type class struct {
	name string
	// fullest is of all its vessels. It puts the tanks before thousands of barrels.
	fullest ledger.Volume
	found   []*card
}

// find adds up the stock, and returns what is asked for of each class.
func (v *survey) find(stock *stock, known lookups) map[string]*class {
	// The present counts all that the ledger has, even if the app's clock runs ahead.
	at := *cmp.Or(v.AsOf, new(time.Now().AddDate(100, 0, 0)))
	typed := search.For(v.Search)
	lotFits := once(func(id string) bool {
		return id != "" && typed.Finds("", stock.lots[id], facts.Values(known.lots.At(id, at))...)
	})
	groupFits := once(func(group string) bool { return typed.Finds("", group) })
	inGroup := once(func(group string) bool { return v.Group == "" || fold.Name(group) == fold.Name(v.Group) })

	classes, lots := map[string]*class{}, map[string]bool{}
	for i := range stock.vessels {
		vessel := &stock.vessels[i]
		if vessel.Removed && len(vessel.holdings) == 0 {
			continue
		}
		v.Vessels, v.Volume = v.Vessels+1, v.Volume+vessel.volume
		if vessel.volume != 0 {
			v.Filled++
		}
		c := card{Vessel: vessel.Vessel, Volume: vessel.volume, Unexplained: known.unexplained[vessel.ID]}
		c.describe(known.vessels.At(vessel.ID, at))
		fits := groupFits(c.Group)
		for _, h := range vessel.holdings {
			lots[h.lotID], fits = true, fits || lotFits(h.lotID)
		}
		if classes[c.Class] == nil {
			classes[c.Class] = &class{name: c.Class}
		}
		own := classes[c.Class]
		own.fullest = max(own.fullest, c.Volume)
		hidden := v.Show == "filled" && c.Volume == 0 || v.Show == "empty" && c.Volume != 0 || v.Show == "unexplained" && c.Unexplained == variance{}
		if !hidden && inGroup(c.Group) && (fits || typed.Finds(c.Class, c.Name)) {
			c.Lots = stock.lotsIn(vessel)
			own.found = append(own.found, new(c))
		}
	}
	delete(lots, "")
	v.Lots = len(lots)
	return classes
}

// once makes a test that thousands of vessels share run once for each text.
func once(test func(string) bool) func(string) bool {
	results := map[string]bool{}
	return func(text string) bool {
		result, known := results[text]
		if !known {
			result = test(text)
			results[text] = result
		}
		return result
	}
}

// chooseClass offers the classes, and keeps the vessels of the chosen one or of all.
func (v *survey) chooseClass(r request, classes map[string]*class) {
	v.Classes = []choice{{Label: "All", URL: r.with("class", ""), Chosen: v.Class == ""}}
	for _, c := range slices.SortedFunc(maps.Values(classes), func(a, b *class) int {
		return cmp.Or(cmp.Compare(b.fullest, a.fullest), cmp.Compare(a.name, b.name))
	}) {
		v.Classes[0].Count += len(c.found)
		if v.Class == "" || v.Class == c.name {
			v.Found = append(v.Found, c.found...)
		}
		if c.name != "" && (len(c.found) > 0 || v.Class == c.name) {
			v.Classes = append(v.Classes, choice{Label: c.name, URL: r.with("class", c.name), Count: len(c.found), Chosen: v.Class == c.name})
		}
	}
	for _, c := range v.Found {
		v.FoundVolume += c.Volume
	}
}

package setup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// investigation is the search for one app's mapping.
type investigation struct {
	*App
	*interview
	stock        *Stock
	timezone     string
	vesselScores map[*table]float64
}

// An account is one whole idea of how an app keeps its wine.
type account struct {
	*cellar
	// stores is empty if the app adds its logs up.
	stores   []*store
	readings []*reading
	// departures is how far the readings are from what their names suggest.
	departures float64

	// volumes are in litres if sized, and else in the app's unit. factor takes them to litres.
	volumes []float64
	sized   bool
	factor  float64
	whySize string
	room    room
	// reported is how well the volumes meet the stock report, and replayed how well the logs lead to them.
	reported, replayed fit
	prior              float64
	jobs               map[*reading]*jobs
}

// mostReplayed is how many accounts of each cellar have their logs added up.
const mostReplayed = 5

// accounts returns the ways in which the app may keep its wine, the best first.
func (in *investigation) accounts(ctx context.Context) (all []*account) {
	in.findReferences(ctx)
	in.deepen(ctx, in.nearVessels())
	clear(in.vesselScores)
	for _, c := range in.cellars() {
		c.logs = c.findLogs()
		for _, a := range top(mostReplayed, c.stockings(), (*account).score) {
			// Not even a perfect replay would put it ahead.
			if leader := firstOf(top(1, all, (*account).score)); leader == nil || a.score()+replayWeight >= leader.score() {
				a.replay()
			}
			all = append(all, a)
		}
		if a := c.summed(); a != nil {
			all = append(all, a)
		}
	}
	return top(len(all), filter(all, (*account).isPlausible), (*account).score)
}

// nearVessels returns the tables that may list vessels, those that refer to them, and what leads to or from those.
func (in *investigation) nearVessels() (near []*table) {
	for _, c := range in.cellars() {
		near = append(near, c.tables()...)
		for _, l := range c.lists {
			near = append(near, collect(l.holders, func(holder *column) *table { return holder.table })...)
		}
	}
	for range 2 {
		for _, t := range near {
			near = append(near, collect(filter(t.referrers, func(c *column) bool { return c.table.first((*column).isFigure) != nil }), func(c *column) *table { return c.table })...)
			near = append(near, collect(t.where(canLookUp), func(c *column) *table { return c.target.table })...)
		}
		near = filter(in.tables, func(t *table) bool { return slices.Contains(near, t) })
	}
	return top(len(near), near, func(t *table) float64 {
		return in.vesselScore(t) + points(t.words.Has(vocabulary.Hold, vocabulary.Lot, vocabulary.Log), 4) + points(t.first(isVolume) != nil, 2)
	})
}

// stockings returns an account for each store, and one for the best together with those that hold the rest of the wine.
func (c *cellar) stockings() []*account {
	single := top(mostStores, collect(c.stores(), func(s *store) *account { return c.stocking(s) }), (*account).score)
	all := single
	for _, a := range filter(single[:min(len(single), 3)], func(a *account) bool { return a.prior >= 3.5 || a.reported.exact > 0 }) {
		whole := a
		for _, other := range single {
			if more := c.stocking(append(slices.Clone(whole.stores), other.stores...)...); whole.isCompletedBy(other, more) {
				whole = more
			}
		}
		if whole != a && !slices.ContainsFunc(all, func(known *account) bool { return differing(known.columns(), whole.columns()) == 0 }) {
			all = append(all, whole)
		}
		// Tanks are not the whole cellar where barrels keep their wine in a column of the same name.
		if slices.ContainsFunc(whole.stores[1:], func(s *store) bool { return s.volume.name == a.stores[0].volume.name && a.listed(s.rows) != nil }) {
			all = filter(all, func(b *account) bool { return b != a })
		}
	}
	return all
}

func (a *account) columns() []*column {
	return collect(a.stores, func(s *store) *column { return s.volume })
}

// isCompletedBy reports whether another account has wine that this one lacks, and no copy of its own.
func (a *account) isCompletedBy(other, together *account) bool {
	s := other.stores[0]
	if slices.ContainsFunc(a.stores, func(own *store) bool { return own.rows == s.rows || own.volume.origin == s.volume.origin }) {
		return false
	}
	if together.reported.exact != a.reported.exact {
		return together.reported.exact > max(a.reported.exact, other.reported.exact) && (s.prior > 0 || together.reported.exact > a.reported.exact+1)
	}
	for v, volume := range other.volumes {
		if volume != 0 && a.volumes[v] != 0 {
			return false
		}
	}
	furtherList := slices.ContainsFunc(s.spot.choices, func(ch choice) bool { return !a.fills(ch.list) })
	wholeReport := a.stocked != nil && 2*a.reported.exact > a.room.filled
	fits := other.room.over+other.room.below == 0 && other.room.score() >= 0
	return s.prior >= 3.5 && furtherList || s.prior >= 4 && fits && !wholeReport
}

// fills reports whether some store has wine for a list's vessels.
func (a *account) fills(l *vesselList) bool {
	return slices.ContainsFunc(a.stores, func(s *store) bool { return s.spot.exprIn(l) != "" })
}

func (c *cellar) stocking(stores ...*store) *account {
	a := &account{cellar: c, factor: 1, jobs: map[*reading]*jobs{}}
	known := firstOf(filter(stores, func(s *store) bool { return s.size > 0 }))
	for _, s := range stores {
		own := *s
		if own.size == 0 && known != nil {
			own.size, own.whySize = known.size, "like that of "+known.String()
		}
		a.stores, a.prior = append(a.stores, &own), max(a.prior, s.prior)
	}
	if a.prior == 0 {
		a.prior = stores[0].prior
	}
	a.prior += points(len(stores) > 1, 1)
	a.sized = known != nil
	a.addUp()
	return a
}

// addUp works the volumes out, and holds them against the capacities and the stock report.
func (a *account) addUp() {
	sum, size := sumOf(a.readings, len(a.names)), points(a.sized, 1)
	if len(a.stores) > 0 {
		sum, size = newTally(len(a.names)), a.stores[0].size
	}
	for _, s := range a.stores {
		sum = sum.plus(s.tally(len(a.names)), 1)
	}
	a.volumes, a.room = sum.net, a.roomFor(sum.net, size, a.columns())
	if a.stocked == nil {
		return
	}
	a.reported = a.stocked.fit(sum)
	if unitless := a.stocked.fit(sum.times(1 / cmp.Or(size, 1))); a.stock.Unitless && unitless.exact > a.reported.exact {
		a.reported = unitless
	}
}

// goal is the stored volumes, to which the logs should lead.
func (a *account) goal() *goal {
	return &goal{want: a.volumes, slack: slices.Repeat([]float64{0.011}, len(a.volumes))}
}

// replay looks for the readings of the logs that lead to the stored volumes.
func (a *account) replay() {
	size := a.stores[0].usualSize()
	general := slices.ContainsFunc(a.stores, func(s *store) bool { return s.units.mixed() })
	var start []*reading
	for _, l := range a.logs {
		if !slices.ContainsFunc(a.stores, func(s *store) bool { return s.rows == l.table || s.volume.origin.table == l.table }) {
			r := a.suggested(l, size)
			// Corks and additives have logs too.
			r.off, start = r.off || r.quantity.units.mixed() && !general, append(start, r)
		}
	}
	// A journal that does not say what work it records is of use only where the logs that do fall short.
	speaks := func(r *reading) bool {
		return a.worksOfTable(r.log) != nil || r.code != nil && a.worksShare(r.code) >= 0.4
	}
	silent := func(r *reading) bool { return !r.off && r.from == nil && !speaks(r) }
	if slices.ContainsFunc(start, silent) && slices.ContainsFunc(start, func(r *reading) bool { return !r.off && speaks(r) }) {
		if a.replayFrom(filter(start, func(r *reading) bool { return !silent(r) }), size); a.replayed.bearsOut() && a.replayed.share() >= 0.6 {
			return
		}
	}
	a.replayFrom(start, size)
}

func (a *account) replayFrom(start []*reading, size float64) {
	start = withoutCopies(start)
	a.readings, a.departures = a.readLogs(start, size, a.goal().fit)
	if !slices.ContainsFunc(a.readings, (*reading).takesWineOut) {
		a.readings, a.departures = start, 0 // Rows that only add up to the volumes are a copy of them, and no log.
	}
	a.replayed = a.goal().fit(sumOf(a.readings, len(a.names)))
}

// usualSize is the unit that a log's figures are likely to be in, or 0.
func (s *store) usualSize() float64 {
	if s.units == nil {
		return s.size
	}
	return cmp.Or(s.units.sizes[best(s.units.liquid(), func(unit string) float64 { return float64(s.units.counts[unit]) })], 1)
}

// summed returns the account of an app that stores no volumes, or nil if it has no log.
func (c *cellar) summed() *account {
	a := &account{cellar: c, factor: 1, jobs: map[*reading]*jobs{}}
	logs := filter(c.logs, func(l *log) bool { return l.quantities[0].figure != nil })
	ofWine := slices.ContainsFunc(logs, func(l *log) bool { return l.prior >= likelyLog && !l.quantities[0].units.mixed() })
	if len(logs) == 0 {
		return nil
	}
	size := best(logs, func(l *log) float64 { return l.prior + 100 }).quantities[0].size
	start := collect(logs, func(l *log) *reading {
		r := c.suggested(l, size)
		r.off = r.off || ofWine && r.quantity.units.mixed()
		return r
	})
	// With nothing else to go by, the likeliest table is the log.
	if c.stocked == nil && !slices.ContainsFunc(start, func(r *reading) bool { return !r.off }) {
		start[0].off = false
	}
	start = withoutCopies(start)
	a.readings, a.sized = start, size > 0
	a.addUp()
	if c.stocked != nil {
		a.readings, a.departures = c.readLogs(start, size, c.stocked.fit, 100, gallon, 0.001)
	} else {
		a.readings, a.departures = c.readLogs(start, size, a.room.fit)
	}
	a.addUp()
	if len(a.read()) == 0 || slices.ContainsFunc(a.read(), func(r *reading) bool { return r.quantity.figure == nil }) {
		return nil
	}
	if a.meetsReport() && !c.stock.Unitless {
		a.sized, a.whySize = true, "so it gives the figures of "+c.stock.File
	}
	a.prior = min(3.5, a.read()[0].prior) - points(a.read()[0].table.rows == 0, 2)
	return a
}

// read returns the readings of the tables that are logs.
func (a *account) read() []*reading {
	return filter(a.readings, func(r *reading) bool { return !r.off })
}

func (a *account) meetsReport() bool {
	return a.reported.exact > 0 && a.reported.exact == a.reported.vessels
}

// What each test counts for. The report outweighs all else, and the replay all names.
const (
	reportWeight = 25
	replayWeight = 9
)

// leastCellar is fewer litres than the fullest vessel of any cellar has.
const leastCellar = 20

func (a *account) score() float64 {
	score := min(a.cellar.prior, 6)/2 + a.prior + a.room.score() - 0.15*a.departures + reportWeight*ratio(a.reported.exact, a.reported.vessels)
	if a.replayed.bearsOut() {
		score += replayWeight * a.replayed.share() * min(1, a.replayed.hits/4)
		score += points(a.replayed.share() >= 0.8 && a.replayed.filled >= 5, max(0, 4-a.prior)) // Then its names do not count against it.
	}
	if a.sized && a.room.filled > 0 && slices.Max(a.volumes) < leastCellar {
		score -= replayWeight
	}
	// Of two places with the same wine, the one that tells lots apart says more.
	if len(a.stores) > 0 && a.listed(a.stores[0].rows) == nil {
		score += 0.6
	}
	return score
}

// isPlausible reports whether anything speaks for an account.
func (a *account) isPlausible() bool {
	return a.prior >= 2 || a.meetsReport() || a.replayed.bearsOut() || a.prior >= 0 && a.room.score() >= 1.5
}

func (a *account) total() (litres float64) {
	for _, volume := range a.volumes {
		litres += volume * a.factor
	}
	return litres
}

func (a *account) String() string {
	if len(a.stores) == 0 {
		return "the sum of " + strings.Join(collect(a.read(), func(r *reading) string { return r.table.name }), " and ")
	}
	return strings.Join(collect(a.stores, (*store).String), " and ")
}

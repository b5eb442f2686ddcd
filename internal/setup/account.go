package setup

import (
	"cmp"
	"slices"
	"strings"
)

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

func (a *account) columns() []*column {
	return collect(a.stores, func(s *store) *column { return s.volume })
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

package setup

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// settle picks one of the accounts, and deals with all that is in doubt about its volumes.
func (in *investigation) settle(accounts []*account) *account {
	a := accounts[0]
	if rivals := a.rivals(accounts[1:]); len(rivals) > 0 {
		all := append([]*account{a}, rivals...)
		a = all[in.ask("Which has the wine that is in the cellar now?", "change `volumes`", collect(all, (*account).offer)...)]
	} else if !a.meetsReport() && !a.isEvident() {
		in.confirm(fmt.Sprintf("Only its values suggest that the wine is in %s.", a), "change `volumes`, or give init the app's stock report with --stock")
	} else if len(a.stores) == 0 && !a.meetsReport() && a.isGuessed() {
		in.confirm(fmt.Sprintf("No volume seems to be stored, so each is %s, with signs and filters that no name bears out.", a),
			"change `operations`, or give init the app's stock report with --stock")
	}
	if a.readings == nil {
		a.replay()
	}
	a.settleUnit()
	a.settleGoods()
	a.settleTenant()
	for _, s := range a.stores {
		a.settleLinks(s)
		a.settleUnplaced(s)
		a.settleMarks(s)
	}
	a.settleUnreported()
	return a
}

// isEvident reports whether names or strong evidence say both that these are the vessels, and that this is their wine.
func (a *account) isEvident() bool {
	t := a.lists[0].table
	vessels := t == nil || t.words.Has(vocabulary.Vessel, vocabulary.Warehouse) || t.first(a.namesVessels) != nil || a.wasNamed(a.lists[0].name) ||
		slices.ContainsFunc(t.referrers, named(vocabulary.Vessel)) || a.room.fullest >= 0.5 && a.room.over == 0
	return vessels && (a.prior >= 2.5 || a.replayed.filled >= 4 && a.replayed.share() >= 0.7)
}

func (a *account) offer() string {
	return fmt.Sprintf("%s, with %s in %s", a, figure(a.total()), show.Count(a.room.filled, "vessel"))
}

// rivals returns the accounts that give other volumes, and that no test has ruled out.
func (a *account) rivals(others []*account) []*account {
	rivals := filter(others, func(b *account) bool {
		switch {
		case a.agreesWith(b) || b.room.filled == 0 || b.reported.exact < a.reported.exact:
			return false
		case len(b.stores) > 0 && len(filter(b.columns(), func(c *column) bool { return !slices.Contains(a.columns(), c) && !a.isCapacity(c) })) == 0 && a.cellar == b.cellar:
			return false
		case a.outdates(b):
			return false
		case a.replayed.bearsOut() && a.replayed.hits >= b.replayed.hits+0.9:
			return false
		case len(b.stores) == 0: // A log that is whole and leads elsewhere may be what the app shows.
			return len(a.stores) > 0 && b.prior >= 3.5 && b.room.over+b.room.below == 0 && b.room.filled >= a.room.filled && b.read()[0].table.rows >= 10 && b.departures == 0
		case a.meetsReport() && b.meetsReport():
			return b.prior >= a.prior-3
		}
		return b.score() >= a.score()-2
	})
	return rivals[:min(len(rivals), 3)]
}

func (a *account) isCapacity(c *column) bool {
	return slices.Contains(slices.Collect(maps.Values(a.room.columns)), c)
}

func (a *account) agreesWith(b *account) bool {
	byName := func(a *account) map[string]float64 {
		volumes := map[string]float64{}
		for v, volume := range a.volumes {
			if math.Abs(volume) > 0.01 {
				volumes[a.names[v]] += volume
			}
		}
		return volumes
	}
	return maps.EqualFunc(byName(a), byName(b), func(x, y float64) bool { return math.Abs(x-y) <= 0.011 })
}

// isGuessed reports whether the sum of the logs rests on more than their names, or leaves a mark on their rows unexplained.
func (a *account) isGuessed() bool {
	return a.departures > 0 || slices.ContainsFunc(a.read(), func(r *reading) bool {
		unknown := func(code *condition) bool {
			return r.code.counts[code.value] > 0 && a.worksOf(r.log, r.code, code.value) == nil
		}
		signed := slices.Min(append([]float64{0}, r.quantity.volumes...)) < 0 || a.sideOf(r.log) != nil
		directed := r.from != nil || signed || r.code == nil && a.worksOfTable(r.log) != nil || r.code != nil && !slices.ContainsFunc(r.codes, unknown)
		treats := slices.ContainsFunc(r.still, func(code *condition) bool {
			return code.anyRow(func(row int) bool { return r.quantity.volumes[row] != 0 })
		})
		return !directed || treats || r.quantity.prior < 1.5 || !r.table.complete && r.quantity.prior < 2 || slices.ContainsFunc(r.filters(&reading{}), func(k *condition) bool {
			return k.column.isMark() && a.isStrange(k.column) && !slices.ContainsFunc(r.hidden, func(h *condition) bool { return h.column == k.column })
		})
	})
}

// isStrange reports whether a column's name is unknown, in a table most of whose names are.
func (a *App) isStrange(c *column) bool {
	unknown := func(c *column) bool { return !c.words.Has(vocabulary.Dictionary) }
	return unknown(c) && 2*len(c.origin.table.where(unknown)) >= len(c.origin.table.columns)
}

// settleLinks deals with a lot that is linked to several vessels, and would count in full in each.
func (a *account) settleLinks(s *store) {
	lot := s.volume.via
	if lot == nil {
		return
	}
	first, surplus := map[string]int{}, []string(nil)
	for _, row := range s.counted() {
		earlier, twice := first[lot.values[row]]
		if !twice {
			first[lot.values[row]] = row
			continue
		}
		if len(surplus) == 0 {
			s.doubts = append(s.doubts, fmt.Sprintf("The split of lot %s between %s and %s is not known, since its volume is stored once, in %s.",
				spelledOut(lot).values[row], a.nameAt(s.spot.at[earlier]), a.nameAt(s.spot.at[row]), s))
		}
		surplus = append(surplus, cmp.Or(s.rows.key, s.spot.choices[0].column).values[row])
	}
	if len(surplus) == 0 {
		return
	}
	if s.rows.key != nil {
		s.hidden = append(s.hidden, amongst(s.rows.key, surplus).because("these links would count a lot a second time"))
	}
	a.open = append(a.open, s.doubts[len(s.doubts)-1]+" The draft has each such lot in its first vessel alone. Link each lot to one vessel in the app, or open with a count.")
	a.addUp()
}

func (c *cellar) nameAt(vessel int) string {
	if vessel < 0 {
		return "no vessel"
	}
	return c.names[vessel]
}

// settleMarks deals with flags, states and times that no name explains, and that may mean that a row's wine is gone.
func (a *account) settleMarks(s *store) {
	for _, k := range filter(s.hidden, func(k *condition) bool { return k.why == "" }) {
		k.why = "so it gives the figures of " + a.stock.File
		if !k.column.isMark() && !a.isWhollyReported() {
			a.confirm(fmt.Sprintf("%s has no wine where %s, by the few vessels of %s.", s.rows.name, k, a.stock.File), "change `where` under `volumes`")
		}
	}
	type suspect struct {
		*condition
		gain   float64
		litres float64
		sure   bool
	}
	var suspects []suspect
	for _, k := range filter(s.rows.candidates(), func(k *condition) bool { return k.column.isMark() && k.column.via == nil && k.column != s.volume }) {
		b := a.hiding(s, k)
		if b.room.filled == 0 || math.Abs(a.total()-b.total()) < tiny || b.reported.exact < a.reported.exact {
			continue
		}
		// A vessel with wine and no logged work is right too, once that wine is hidden.
		replayed := b.goal().fit(sumOf(a.readings, len(a.names)))
		gain := points(a.replayed.bearsOut(), float64(a.replayed.vessels-a.replayed.exact-a.replayed.near)-float64(replayed.vessels-replayed.exact-replayed.near))
		gain += float64(a.room.over - b.room.over)
		unreported := a.meetsReport() && !a.isWhollyReported() && b.isWhollyReported() && 4*b.room.filled >= 3*a.room.filled
		known := k.column.words.Has(vocabulary.Dictionary) && !k.column.words.Has(vocabulary.State)
		blind := a.isStrange(k.column) && (isFlag(k.column) || k.column.isTime()) && !a.replayed.bearsOut() && !a.meetsReport() && 2*b.room.filled >= a.room.filled
		if unreported && (!known || gain > 0) || gain > 0 && (a.isStrange(k.column) || k.column.words.Has(vocabulary.State) || a.room.over > b.room.over+1) || blind {
			sure := unreported && gain >= 0 && (gain > 0 || a.isStrange(k.column))
			suspects = append(suspects, suspect{k, gain + points(unreported, 2), a.total() - b.total(), sure})
		}
	}
	worst := best(suspects, func(k suspect) float64 { return 10 + k.gain + 1/(1+k.litres) })
	if worst.condition == nil {
		return
	}
	why := "the wine of those rows is not in " + cmp.Or(a.stock, &Stock{}).File
	if !worst.sure {
		text := fmt.Sprintf("The rows of %s where %s hold %s L. Is that wine in the cellar?", s.rows.name, worst.condition, figure(worst.litres))
		if a.ask(text, fmt.Sprintf("add %s to `where` under `volumes`", noneOf([]*condition{worst.condition})), "yes", "no") == 0 {
			return
		}
		why = "as you said"
	}
	s.hidden = append(s.hidden, worst.because(why))
	a.addUp()
}

// hiding returns the account with further rows of one store hidden.
func (a *account) hiding(s *store, k *condition) *account {
	b, narrowed := *a, *s
	narrowed.hidden = append(slices.Clone(s.hidden), k)
	b.stores = slices.Clone(a.stores)
	b.stores[slices.Index(a.stores, s)] = &narrowed
	b.addUp()
	return &b
}

// isWhollyReported reports whether the stock report has every vessel with wine.
func (a *account) isWhollyReported() bool {
	for v, volume := range a.volumes {
		if math.Abs(volume) > 0.01 && !a.stocked.lists(v) {
			return false
		}
	}
	return true
}

// isNearlyReported reports whether the stock report is met, and is more than a few vessels that someone typed.
func (a *account) isNearlyReported() bool {
	return a.meetsReport() && a.reported.exact >= 5 && 3*a.reported.exact >= 2*a.room.filled
}

// settleUnplaced deals with rows that have wine and no vessel. Many apps leave a figure on a lot that has gone.
func (a *account) settleUnplaced(s *store) {
	vessel, figures := s.spot.choices[0].column, s.units.inLitres(s.volume.numbers())
	litres := 0.0
	for _, row := range filter(s.counted(), func(row int) bool { return s.spot.at[row] < 0 }) {
		litres += figures[row] * cmp.Or(s.size, a.factor)
	}
	if math.Abs(litres) < 0.01 {
		return
	}
	placed := s.spot.isGiven()
	unplaced := &condition{column: vessel, holds: "!(" + placed + ")", fails: placed, hits: collect(s.spot.at, func(at int) bool { return at < 0 })}
	if a.isNearlyReported() {
		s.hidden = append(s.hidden, unplaced.because("wine without a vessel is not in "+a.stock.File))
		return
	}
	text := fmt.Sprintf("Rows of %s have %s L and no vessel. Is that wine in the cellar?", s.rows.name, figure(litres))
	if a.ask(text, "add "+placed+" to `where` under `volumes`", "yes", "no") == 1 {
		s.hidden = append(s.hidden, unplaced.because("as you said"))
	}
}

// settleUnreported asks about wine that a report of nearly all vessels lacks: where nothing says
// that it lies in a vessel, or where the logs were only fitted to the others.
func (a *account) settleUnreported() {
	general := len(a.tables()) > 0 && !a.tables()[0].words.Has(vocabulary.Vessel)
	fitted := len(a.stores) == 0 && a.departures > 0
	if !general && !fitted || !a.isNearlyReported() {
		return
	}
	var strays []string
	for v, volume := range a.volumes {
		if math.Abs(volume) > 0.01 && !a.stocked.lists(v) && (fitted || a.room.of[v] == 0 && !a.speech.PhraseOf(a.names[v]).Has(vocabulary.Vessel)) {
			strays = append(strays, fmt.Sprintf("%s (%s L)", a.names[v], figure(volume*a.factor)))
		}
	}
	if len(strays) > 0 {
		a.confirm(fmt.Sprintf("There is wine in %s too, which %s does not list.", some(strays), a.stock.File), "leave that out under `where`")
	}
}

// settleTenant deals with a database that several wineries share.
func (a *account) settleTenant() {
	list := a.lists[0]
	if list.table == nil || len(a.lists) > 1 {
		return
	}
	tenant := list.table.first(named(vocabulary.Tenant), not(named(vocabulary.Name)), not((*column).isProse))
	if tenant == nil || len(tenant.counts) < 2 || len(tenant.counts) > mostValues {
		return
	}
	values := tenant.distinct()
	reported := filter(values, func(value string) bool { return equals(tenant, value).anyRow(a.stocked.lists) })
	own := firstOf(reported)
	if len(reported) > 1 {
		return
	}
	if len(reported) == 0 {
		choices := append([]string{"all"}, collect(values, func(value string) string { return tenant.is(value) + bracketed(tenant.captionOf(value)) })...)
		chosen := a.ask(fmt.Sprintf("%s may tell wineries apart. Whose vessels is this ledger for?", tenant),
			"add such as "+tenant.is(values[0])+" to each `where`", choices...)
		if chosen == 0 {
			return
		}
		own = values[chosen-1]
	}
	others := filter(values, func(value string) bool { return value != own })
	list.hidden = append(list.hidden, amongst(tenant, others).because("the vessels of other wineries"))
	a.hideEverywhere(tenant, others, "the vessels of other wineries")
}

// hideEverywhere hides the rows of every store and log that lead to some values of a column.
func (a *account) hideEverywhere(c *column, values []string, why string) {
	hiding := func(t *table) []*condition {
		return collect(reach(t, c), func(seen *column) *condition { return amongst(seen, values).because(why) })
	}
	for _, s := range a.stores {
		s.hidden = append(s.hidden, hiding(s.rows)...)
	}
	for i, r := range a.readings {
		a.readings[i] = r.with(func(n *reading) { n.hidden = slices.Concat(n.hidden, hiding(n.table)) })
	}
	a.addUp()
}

// reach returns the ways in which a table's rows lead to a column, by at most two references.
func reach(t *table, c *column) (ways []*column) {
	if t == c.table {
		return []*column{c}
	}
	references := t.where(canLookUp)
	for range 2 {
		for _, reference := range filter(references, refersTo(c.table)) {
			if c == c.table.key {
				ways = append(ways, reference)
			} else {
				ways = append(ways, reference.lookUp(c))
			}
		}
		if ways != nil {
			return ways
		}
		var further []*column
		for _, reference := range references {
			further = append(further, collect(reference.target.table.where(canLookUp), reference.lookUp)...)
		}
		references = further
	}
	return nil
}

// outdates reports whether another account takes what rows began with, where this one takes what is called their current figure.
func (a *account) outdates(b *account) bool {
	return slices.ContainsFunc(a.columns(), func(now *column) bool {
		return now.words.Has(vocabulary.Current) && slices.ContainsFunc(b.columns(), func(then *column) bool {
			return then.table == now.table && !then.words.Has(vocabulary.Current) && now.words.Covers(then.words)
		})
	})
}

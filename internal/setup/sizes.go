package setup

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// settleUnit finds what unit the volumes are in, if neither their names nor the stock report have said so.
func (a *account) settleUnit() {
	if a.sized {
		a.checkUnitAgainstName()
		return
	}
	size, why := a.sizeByEvidence()
	if size == 0 {
		choices := append(slices.Clone(namedUnits[:7]), Unit{"dL", 0.1}, Unit{"cL", 0.01})
		largest := slices.Max(append([]float64{0}, a.volumes...))
		text := fmt.Sprintf("Nothing gives the unit of %s, whose fullest vessel has %s. Which is it?", a, figure(largest))
		chosen := a.ask(text, "change each `unit`", collect(choices, func(u Unit) string { return u.Name })...)
		size, why = choices[chosen].Litres, "nothing in the database says so"
	}
	a.factor, a.whySize = size, why
}

// checkUnitAgainstName doubts a report that is in another unit than it says.
func (a *account) checkUnitAgainstName() {
	for _, s := range a.stores {
		named := sizeIn(s.volume.words)
		if named > 0 && s.units == nil && s.size == 1 && named != 1 && a.stock != nil {
			unit, _ := unitOfSize(named)
			a.confirm(fmt.Sprintf("%s is named after %s, but by %s it holds litres.", s, unit.Name, a.stock.File), "correct `unit`, and the report's header")
		}
	}
}

// sizeByEvidence returns the litres of a stored 1, and why. That is 0 if nothing shows it.
func (a *account) sizeByEvidence() (size float64, why string) {
	for _, r := range a.read() {
		if r.quantity.figure != nil && a.watchedSize(r.quantity.figure) > 0 {
			return a.watchedSize(r.quantity.figure) / r.scale, "so it has the litres that you said"
		}
		if r.quantity.size > 0 && (a.replayed.bearsOut() || a.isOfItsSize(r)) {
			return r.quantity.size / r.scale, "as the log " + r.table.name + " has it"
		}
	}
	for _, r := range a.read() {
		if size := a.sizeInRemarks(r.quantity.figure); size > 0 {
			return size / r.scale, "as the remarks in " + r.table.name + " spell their figures"
		}
	}
	for _, l := range a.lists {
		if capacity := a.room.columns[l]; capacity != nil && sizeIn(capacity.words) > 0 && a.room.score() > 0 {
			return sizeIn(capacity.words) / a.room.sizes[l], "so the wine fits " + capacity.String()
		}
	}
	for _, u := range namedUnits[:3] {
		bottlings := 0
		for _, r := range a.read() {
			for m := range r.moves {
				bottlings += int(points(m.to < 0 && r.isBottled(m, u.Litres), 1))
			}
		}
		if bottlings >= 2 {
			return u.Litres, "so the logged bottlings make their counts of bottles"
		}
	}
	if size, where := a.sizeInSettings(); size > 0 && a.isCellarSized(size) {
		return size, "as the app's setting in " + where + " has it"
	}
	for _, barrels := range []struct {
		unit  Unit
		takes []float64
	}{{litres, []float64{225, 228}}, {namedUnits[1], []float64{2.25, 2.28}}, {namedUnits[2], []float64{59, 59.4, 15.5}}} {
		// One vessel of 225 may as well be a tank in hectolitres.
		if a.countBarrels(barrels.takes) >= 2 && a.isCellarSized(barrels.unit.Litres) {
			return barrels.unit.Litres, "so some vessels are of the size of a barrel"
		}
	}
	// Gallons are about the size of litres, so sizes tell only where gallons are not in use.
	foreign := a.speech.Foreign || slices.ContainsFunc(a.tables(), func(t *table) bool { return t.words.IsForeign() })
	metric := foreign || strings.Contains(a.timezone, "/") && !strings.HasPrefix(a.timezone, "America/") && !strings.HasPrefix(a.timezone, "US/")
	if fitting := filter(namedUnits[:2], func(u Unit) bool { return a.isCellarSized(u.Litres) }); metric && len(fitting) == 1 && a.prior >= 2.5 {
		return fitting[0].Litres, "the only metric unit in which the vessels are of a cellar's size"
	}
	return 0, ""
}

// isOfItsSize reports whether a log's largest figure is like the largest volume.
func (a *account) isOfItsSize(r *reading) bool {
	share := slices.Max(append([]float64{0}, r.quantity.volumes...)) / slices.Max(append([]float64{tiny}, a.volumes...))
	return share > 0.3 && share < 3
}

// isCellarSized reports whether, in a unit, the largest vessel is neither a bucket nor a reservoir.
func (a *account) isCellarSized(size float64) bool {
	largest := slices.Max(slices.Concat([]float64{0}, a.volumes, a.room.of)) * size
	return largest >= 150 && largest <= 200_000
}

// sizeInSettings looks for the one unit of volume that a small table of keys and values names.
func (a *account) sizeInSettings() (size float64, where string) {
	for _, t := range filter(a.App.tables, func(t *table) bool {
		return len(t.referrers) == 0 && (t.rows == 1 || len(t.columns) <= 5 && t.rows < 500)
	}) {
		for _, c := range t.where((*column).isText) {
			for row, value := range c.values {
				if len(value) > 20 || a.sizeOf(value) == 0 || !a.namesUnit(c, row) {
					continue
				}
				if size > 0 && size != a.sizeOf(value) {
					return 0, ""
				}
				size, where = a.sizeOf(value), t.name
			}
		}
	}
	return size, where
}

// namesUnit reports whether a value is a setting of the unit: by its column if there is one row, and else by the row's key.
func (a *account) namesUnit(c *column, row int) bool {
	if c.table.rows == 1 && c.words.Has(vocabulary.Unit) {
		return true
	}
	return c.table.first((*column).isText, func(key *column) bool {
		return key != c && len(key.values[row]) > 3 && a.sizeOf(key.values[row]) == 0 &&
			a.speech.PhraseOf(key.values[row]).Has(vocabulary.Unit, vocabulary.Volume)
	}) != nil
}

// sizeInRemarks returns the unit that some rows' texts give with their own figure, as in "Added 3600L". It takes nil for none.
func (a *App) sizeInRemarks(figure *column) float64 {
	if figure == nil {
		return 0
	}
	var said []float64
	for _, text := range figure.table.where((*column).isText) {
		for row, value := range text.values[:min(len(text.values), firstRows)] {
			if n := math.Abs(figure.numbers()[row]); n > 0 && a.litresIn(value) > 0 {
				said = append(said, a.litresIn(value)/n)
			}
		}
	}
	return best(sizes, func(size float64) float64 {
		agreeing := len(filter(said, func(s float64) bool { return alike(s, size) }))
		return points(agreeing >= 2 && 2*agreeing > len(said), 1)
	})
}

// countBarrels weighs the vessels of some capacities: one that is called a barrel counts like three that are not.
func (a *account) countBarrels(capacities []float64) (n float64) {
	for _, l := range filter(a.lists, func(l *vesselList) bool { return l.table != nil }) {
		class, constant := a.classOf(l.table)
		for row := range l.table.rows {
			called := constant + " " + l.name.values[row]
			if class != nil {
				called += " " + class.values[row]
			}
			if slices.Contains(capacities, a.room.of[l.first+row]) {
				n += 0.7 + points(a.speech.PhraseOf(called).Has(vocabulary.Barrel), 2)
			}
		}
	}
	return n
}

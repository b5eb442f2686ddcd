package setup

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A store is a way in which the rows of one table may hold the wine that is in the cellar now.
type store struct {
	rows *table
	spot *spot
	// volume is a column of the rows, or of the lot that each refers to.
	volume *column
	units  *unitColumn
	// hidden are the rows that do not count.
	hidden []*condition
	// size is the litres of a stored 1, or 0 while that is not known, and whySize the evidence for it.
	size    float64
	whySize string
	// prior is how much its names speak for it.
	prior float64
	// doubts are what a person must confirm if this store is chosen.
	doubts []string
}

// mostStores of a cellar are looked at closely.
const mostStores = 40

// stores returns the ways in which the app may store its volumes.
func (c *cellar) stores() (all []*store) {
	for _, t := range c.App.tables {
		for _, s := range c.spotsOfWine(t) {
			for _, volume := range c.figuresOfWine(t, s) {
				all = append(all, &store{rows: t, spot: s, volume: volume, prior: c.storePrior(t, s, volume)})
			}
		}
	}
	all = top(mostStores, all, func(s *store) float64 { return s.prior })
	for _, s := range all {
		c.readByNames(s)
		if c.stocked != nil {
			c.readByStock(s)
		}
	}
	return all
}

func (c *cellar) spotsOfWine(t *table) []*spot {
	if l := c.listed(t); l != nil {
		return []*spot{newSpot(choice{list: l, column: l.identity})}
	}
	if spots := c.spots(t.columns); len(spots) > 0 {
		return spots
	}
	return c.guessedSpots(t)
}

// figuresOfWine returns a table's figures and, if it only links lots to vessels, those of the lots.
func (c *cellar) figuresOfWine(t *table, s *spot) []*column {
	figures := t.where((*column).isFigure, not(s.uses), not(isYears))
	if c.listed(t) != nil && !slices.ContainsFunc(figures, isVolume) || c.listed(t) == nil && !slices.ContainsFunc(figures, soundsLikeVolume) {
		for _, reference := range t.where(canLookUp, not(s.uses), not(refersTo(c.tables()...))) {
			if lots := reference.target.table; len(c.spots(lots.columns)) == 0 && !lots.words.Has(vocabulary.Person, vocabulary.Class) {
				figures = append(figures, collect(lots.where((*column).isFigure, not(isYears)), reference.lookUp)...)
			}
		}
	}
	return figures
}

// isMeasure reports whether a figure may be a quantity of wine, whatever its name.
func isMeasure(c *column) bool {
	return c.isFigure() && !c.words.Has(vocabulary.Capacity, vocabulary.OtherFigure, vocabulary.Loss, vocabulary.Alcohol, vocabulary.Temperature,
		vocabulary.Vintage, vocabulary.Bottles, vocabulary.Planned, vocabulary.Expected)
}

func isVolume(c *column) bool { return isMeasure(c) && soundsLikeVolume(c) }

func (c *cellar) storePrior(t *table, s *spot, volume *column) float64 {
	prior := points(isVolume(volume), 3) +
		points(volume.words.Has(vocabulary.Current), 1) -
		points(!isMeasure(volume), 4) -
		points(t.words.Has(vocabulary.Aside, vocabulary.Sensor), 4) -
		points(t.complete && t.rows == 0, 1.5) -
		points(s.guessed, 2) +
		c.watchedStore(volume, s)
	if volume.via != nil {
		dated := len(c.retired(t.columns, endings)) > 0 || t.words.Has(vocabulary.Hold)
		prior -= 0.5 +
			points(!dated && len(t.columns) > 4 && c.listed(t) == nil, 2) +
			points(volume.origin.table.words.Has(vocabulary.Article), 2)
	}
	if c.listed(t) != nil {
		// A vessel's only figure is its size, if it is round and no vessel is ever empty.
		alone := t.first(isAbove(volume)) == nil && cmp.Or(namedCapacity(t), volume) == volume
		return prior + 1 - points(alone && looksLikeSizes(volume) && volume.given() == t.rows, 2)
	}
	signed := isSigned(volume.numbers()) && workTime(t.columns) != nil && c.outside(s) == nil
	return prior + 1 +
		points(t.words.Has(vocabulary.Hold, vocabulary.Lot) || c.lotColumn(t) != nil, 0.5) -
		points(c.looksLikeWork(t) || signed, 5)
}

// isAbove returns a test for the other figures of a row that are never less than one.
func isAbove(volume *column) test {
	return func(other *column) bool {
		if other == volume || !other.isFigure() || other.given() < volume.given() {
			return false
		}
		for row, figure := range volume.numbers() {
			if figure > other.numbers()[row] {
				return false
			}
		}
		return true
	}
}

// holdsWine reports whether a table's name, or that of a reference to it, says that its rows are lots or what a vessel holds.
func holdsWine(t *table) bool {
	return t.words.Has(vocabulary.Lot, vocabulary.Hold) || slices.ContainsFunc(t.referrers, named(vocabulary.Lot))
}

// looksLikeStays reports whether a table's rows put a lot into a vessel until they are closed, with one open row to a vessel.
func (c *cellar) looksLikeStays(t *table) bool {
	ends := filter(c.retired(t.columns, endings), func(k *condition) bool { return !k.column.words.Has(vocabulary.Deleted) })
	spots := c.spots(t.columns)
	if len(ends) == 0 || len(spots) == 0 || c.lotColumn(t) == nil {
		return false
	}
	open := map[int]bool{}
	for row, closed := range hit(ends) {
		if !closed && open[spots[0].at[row]] {
			return false
		}
		if !closed {
			open[spots[0].at[row]] = true
		}
	}
	return len(open) >= 4 && len(open) < t.rows
}

// looksLikeWork reports whether a table's rows are things that were done, and not wine that is there.
func (c *cellar) looksLikeWork(t *table) bool {
	closesRows := len(c.retired(t.columns, endings)) > len(c.retired(t.columns, deletions))
	// An inventory or a fill may be work, or what is there.
	tokens := filter(vocabulary.Tokens(withoutSchema(t.name)), func(token string) bool { return !c.speech.PhraseOf(token).Only(vocabulary.Hold) })
	moves := len(c.speech.WorksIn(strings.Join(tokens, " "))) > 0
	if holdsWine(t) && !t.words.Has(vocabulary.Log) && !moves || c.looksLikeStays(t) {
		return false
	}
	spots := c.spots(t.columns)
	sided := len(spots) > 1 || len(spots) == 1 && spots[0].named(vocabulary.From, vocabulary.To)
	coded := t.first(func(k *column) bool { return c.worksShare(k) >= 0.5 && !k.words.Has(vocabulary.State) }) != nil
	dated := t.first((*column).isTime, not(named(vocabulary.Created, vocabulary.Changed))) != nil
	piles := len(spots) == 1 && t.rows >= 2*len(spots[0].choices[0].column.counts)
	diary := dated && piles && !closesRows && c.lotColumn(t) == nil && t.first(named(vocabulary.State, vocabulary.Current)) == nil
	return t.words.Has(vocabulary.Log) && !closesRows || diary || moves || sided || coded || c.headingOf(t) != nil && !closesRows
}

// readByNames gives a store the filter and the unit that its names suggest.
func (c *cellar) readByNames(s *store) {
	life := endings
	if c.listed(s.rows) != nil {
		life = deletions
	}
	s.hidden = c.retired(s.rows.columns, life)
	if lot := s.volume.via; lot != nil {
		s.hidden = append(s.hidden, c.retired(collect(lot.target.table.columns, lot.lookUp), deletions)...)
	}
	s.hidden = append(s.hidden, c.outside(s.spot)...)
	s.units = c.unitsOf(s.volume, c.tables()...)
	if s.units.mixed() {
		s.hidden = append(s.hidden, s.units.others())
	}
	switch {
	case s.units != nil:
		s.size = 1
	case c.watchedSize(s.volume) > 0:
		s.size, s.whySize = c.watchedSize(s.volume), "so it changed by the litres that you said"
	case sizeIn(s.volume.words) > 0:
		s.size, s.whySize = sizeIn(s.volume.words), "by the name of "+s.volume.String()
	}
}

// others picks the rows that are in no unit of volume.
func (u *unitColumn) others() *condition {
	if len(u.sizes) == 0 {
		return pick(u.column, func(string) bool { return true }, "true", "false")
	}
	return amongst(u.column, u.liquid()).opposite().because("other goods are not counted by volume")
}

// readByStock looks for the filter and the unit that give the report's figures.
func (c *cellar) readByStock(s *store) {
	with := func(hidden []*condition) tally {
		trial := *s
		trial.hidden, trial.size = hidden, 1
		return trial.tally(len(c.names))
	}
	free := func(k *condition) bool { return !s.spot.uses(k.column) && k.column != s.volume }
	candidates := slices.Concat(s.hidden, filter(s.rows.candidates(), free))
	hidden := (&search[[]*condition]{
		start: s.hidden, tries: triesFor(s.rows.rows * mostStores),
		departures: func(hidden []*condition) float64 {
			// A flag or a state is a likelier reason than any other column that happens to fit.
			odd := filter(hidden, func(k *condition) bool { return k.why == "" && !k.column.isMark() })
			return float64(differing(hidden, s.hidden)) + 0.5*float64(len(odd))
		},
		steps: func(hidden []*condition) iter.Seq[[]*condition] {
			return slices.Values(collect(candidates, func(k *condition) []*condition { return toggled(hidden, k) }))
		},
		fit: func(hidden []*condition) fit {
			t := with(hidden)
			f := c.stocked.fit(t.times(c.stocked.scaleFor(t)))
			f.hits = float64(f.exact - f.vessels) // A report is exact, and an empty vessel in it counts in full.
			return f
		},
	}).run(nil)
	t := with(hidden)
	size := c.stocked.scaleFor(t)
	if f := c.stocked.fit(t.times(size)); f.exact == 0 || 2*f.exact < f.vessels {
		return
	}
	s.hidden = hidden
	if s.units == nil && (!c.stock.Unitless || size != 1) {
		s.size, s.whySize = size, "so it gives the figures of "+c.stock.File
	}
}

// tally adds the store up, in litres if its unit is known.
func (s *store) tally(vessels int) tally {
	t, hidden, size := newTally(vessels), hit(s.hidden), cmp.Or(s.size, 1)
	for row, figure := range s.units.inLitres(s.volume.numbers()) {
		if hidden == nil || !hidden[row] {
			t.add(s.spot.at[row], figure*size)
		}
	}
	return t
}

// counted returns the rows that count and hold wine.
func (s *store) counted() (rows []int) {
	hidden := hit(s.hidden)
	for row, figure := range s.volume.numbers() {
		if figure != 0 && (hidden == nil || !hidden[row]) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (s *store) String() string { return s.volume.String() }

// outside returns the condition under which a place is no part of the cellar, as a supplier in a double-entry system.
func (c *cellar) outside(s *spot) []*condition {
	l, reference := s.choices[0].list, s.choices[0].column
	if l.table == nil || len(s.choices) > 1 || !canLookUp(reference) {
		return nil
	}
	if role, own := c.roleOf(l.table); role != nil {
		return []*condition{amongst(reference.lookUp(role), own).opposite().because("the other places are outside the cellar")}
	}
	return nil
}

// roleOf returns the column that tells the winery's own places from those outside, and its values for the own.
func (c *cellar) roleOf(places *table) (role *column, own []string) {
	if places.words.Has(vocabulary.Vessel) {
		return nil, nil
	}
	for _, role := range places.where((*column).isText, func(k *column) bool { return k.isCategory(fewValues) || k.words.Has(vocabulary.Class) }) {
		if len(c.saying(role.distinct(), vocabulary.Outside)) == 0 {
			continue
		}
		own := filter(role.distinct(), func(value string) bool {
			return !c.speech.PhraseOf(value).Has(vocabulary.Outside, vocabulary.Loss) &&
				len(c.speech.WorksIn(value)) == 0 && !strings.EqualFold(value, "production")
		})
		if len(own) > 0 {
			return role, own
		}
	}
	return nil, nil
}

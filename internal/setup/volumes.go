package setup

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A store is a column that may hold the wine that is in the cellar now.
type store struct {
	// rows is the table that knows the vessel. The volume is in it, or looked up from it.
	rows   *table
	volume field
	// vessel is nil where the rows are the vessels themselves.
	vessel link
	score  float64
}

// plausible is the least score of a store that is put into a draft.
const plausible = 2.5

func soundsLikeVolume(c *column) bool {
	_, hasUnit := unitIn(c.words)
	return hasUnit || c.words.Has(vocabulary.Volume, vocabulary.Amount)
}

// isMeasure reports whether a column may be a quantity of wine, whatever its name.
func isMeasure(c *column) bool {
	return c.isFigure() && !c.words.Has(vocabulary.Capacity, vocabulary.OtherFigure, vocabulary.Loss, vocabulary.Alcohol, vocabulary.Temperature, vocabulary.Vintage, vocabulary.Bottles)
}

func isVolume(c *column) bool { return isMeasure(c) && soundsLikeVolume(c) }

// findStores returns every column that may store the volumes, the likeliest first.
func (c *cellar) findStores() (stores []store) {
	for _, t := range c.tables {
		consider := func(volume field, vessel link, placement float64) {
			if score := c.volumeScore(volume.column); score > 0 {
				stores = append(stores, store{t, volume, vessel, score + placement - points(t.words.Has(vocabulary.Aside), 4) - points(t.complete && t.rows == 0, 1.5)})
			}
		}
		if slices.Contains(c.vessels, t) {
			for _, volume := range t.where(isMeasure) {
				consider(own(volume), nil, 1)
			}
			continue
		}
		vessel := c.vesselLink(t, not(eitherSide))
		if vessel == nil {
			continue
		}
		placement := 1 + points(t.words.Has(vocabulary.Hold, vocabulary.Lot) || lotColumn(t) != nil, 1) - points(c.looksLikeLog(t) || t.words.Has(vocabulary.Sensor), 6)
		for _, volume := range t.where(isMeasure) {
			consider(own(volume), vessel, placement)
		}
		if lot := lotColumn(t); lot != nil && canLookUp(lot) && t.first(isVolume) == nil && c.vesselLink(lot.target.table, not(eitherSide)) == nil {
			for _, volume := range lot.target.table.where(isMeasure) {
				consider(through(lot, volume), vessel, placement-points(!t.words.Has(vocabulary.Hold) && len(conditions(t, endings)) == 0, 2)-0.5)
			}
		}
	}
	slices.SortStableFunc(stores, func(a, b store) int { return cmp.Compare(b.score, a.score) })
	return stores
}

// volumeScore weighs a column's name and values.
func (c *cellar) volumeScore(volume *column) float64 {
	t, capacity := volume.table, capacityOf(volume.table)
	if volume == capacity {
		return 0
	}
	_, hasUnit := unitIn(volume.words)
	score := max(points(hasUnit || volume.words.Has(vocabulary.Volume), 3), points(volume.words.Has(vocabulary.Amount), 2.5)) +
		points(volume.words.Has(vocabulary.Current), 1.5)
	if capacity != nil && volume.staysBelow(capacity) && fillsMuchOf(volume, capacity) {
		score += 1.6
	}
	// A vessel's only volume is its size, if it is round and no vessel is ever empty.
	if slices.Contains(c.vessels, t) && capacity == nil && !volume.words.Has(vocabulary.Current) && lotColumn(t) == nil {
		score -= 0.5 + points(neverEmpty(volume), 0.5+volume.share(isRound)/2)
	}
	return score
}

// fillsMuchOf tells a volume from some other small number, such as a rack's.
func fillsMuchOf(volume, capacity *column) bool {
	_, fullest := volume.bounds()
	_, largest := capacity.bounds()
	return fullest >= largest/4
}

func isRound(value string) bool {
	n, _ := number(value)
	return math.Mod(n, 5) == 0
}

// choose picks the likeliest store, and then others for the vessels that it leaves out.
func choose(stores []store) (chosen []store) {
	covered := map[*table]bool{}
	for _, s := range stores {
		tables := []*table{s.rows}
		if s.vessel != nil {
			tables = nil
			for _, choice := range s.vessel {
				tables = append(tables, choice.table)
			}
		}
		if s.score >= plausible && !slices.ContainsFunc(tables, func(t *table) bool { return covered[t] }) {
			chosen = append(chosen, s)
			for _, t := range tables {
				covered[t] = true
			}
		}
	}
	return chosen
}

// stores reports whether the mapping takes volumes from a table.
func (c *cellar) stores(t *table) bool {
	return slices.ContainsFunc(c.chosen, func(s store) bool { return s.rows == t || s.volume.table == t })
}

func (c *cellar) volumeEntry(s store) *entry {
	t, e := s.rows, &entry{}
	e.rows(t)
	if s.vessel != nil {
		c.link(e, "vessel", s.vessel)
	} else {
		c.link(e, "vessel", link{{t, own(c.identity(t)).expr}})
	}
	c.lotLink(e, s)

	e.field("volume", s.volume)
	switch rivals := c.rivals(s); {
	case len(rivals) > 0:
		e.doubt("The wine that is there now was taken to be %s. It could also be %s.", s.volume, strings.Join(rivals, ", "))
	case s.score < plausible+1 && !soundsLikeVolume(s.volume.column):
		e.doubt("Only its values suggest that %s is a volume.", s.volume)
	case s.vessel == nil && capacityOf(t) == nil && neverEmpty(s.volume.column):
		e.doubt("No vessel is empty by %s. If that is their size, name the column with the wine instead.", s.volume)
	}
	c.measure(e, s.volume)

	if s.vessel == nil {
		e.filter(t, deletions)
	} else {
		e.filter(t, endings)
	}
	e.temperature(temperatureOf(t))
	e.remarks(t, changeTime(t, s.vessel != nil && !t.words.Has(vocabulary.Lot)))
	return e
}

// rivals names the stores that came close to a chosen one.
func (c *cellar) rivals(s store) (names []string) {
	for _, other := range c.candidates {
		taken := slices.ContainsFunc(c.chosen, func(s store) bool { return s.volume.column == other.volume.column })
		if name := other.volume.String(); !taken && other.score >= max(plausible, s.score-2) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[:min(len(names), 4)]
}

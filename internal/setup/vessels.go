package setup

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// findVessels returns the tables that list vessels.
func findVessels(tables []*table) []*table {
	scores := map[*table]float64{}
	for _, t := range tables {
		scores[t] = vesselScore(t)
	}
	likely := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return scores[t] < 3 })
	// Of two that are linked, one is only about the other, as a cleaning or a room is.
	outdone := func(t *table) bool {
		return slices.ContainsFunc(likely, func(other *table) bool {
			return t.first(refersToOne(other)) != nil && scores[other] >= scores[t] ||
				other.first(refersToOne(t)) != nil && scores[other] > scores[t]
		})
	}
	return slices.DeleteFunc(slices.Clone(likely), func(t *table) bool { return len(t.words.Without(vocabulary.Vessel)) > 0 && outdone(t) })
}

// vesselScore weighs a table's name, its rows, and what other tables do with them.
func vesselScore(t *table) float64 {
	aboutVessels := t.words.Has(vocabulary.Class, vocabulary.Log, vocabulary.Sensor, vocabulary.Aside, vocabulary.Person, vocabulary.Bottles, vocabulary.State) ||
		t.words.Has(vocabulary.Hold) && !t.words.Has(vocabulary.Place)
	if aboutVessels || t.key == nil && t.label() == nil {
		return 0
	}
	calledVessel := slices.ContainsFunc(t.referrers, named(vocabulary.Vessel))
	movedBetween := slices.ContainsFunc(t.referrers, func(c *column) bool {
		return eitherSide(c) && len(c.table.where(refersToOne(t))) > 1 && c.table.first(isVolume) != nil
	})
	capacity := capacityOf(t)
	partlyFull := capacity != nil && t.first(isVolume, func(c *column) bool { return c.staysBelow(capacity) }) != nil
	return points(t.words.Has(vocabulary.Vessel), 3) + points(t.words.Has(vocabulary.Place), 1.5) - points(t.words.Has(vocabulary.Lot) && !t.words.Has(vocabulary.Vessel), 4) +
		points(capacity != nil, 2) + points(partlyFull, 0.5) + points(t.first(namesVessels) != nil, 2) +
		points(calledVessel, 2) + points(movedBetween, 1.5) + points(limitOfContents(t) != nil, 1.5)
}

// limitOfContents returns a column, of whatever name, that the volumes of wine in
// another table come close to and do not pass.
func limitOfContents(t *table) *column {
	for _, reference := range t.referrers {
		contents := reference.table
		volume, lot := contents.first(isVolume), lotColumn(contents)
		holdsWine := lot != nil || contents.words.Has(vocabulary.Lot) || t.words.Has(vocabulary.Place)
		if volume == nil || !holdsWine || reference == lot || eitherSide(reference) {
			continue
		}
		limit := t.first(isMeasure, neverEmpty, not(named(vocabulary.Current)), func(limit *column) bool {
			return volume.staysBelow(limit.seenThrough(reference)) && fillsMuchOf(volume, limit)
		})
		if limit != nil {
			return limit
		}
	}
	return nil
}

// seenThrough returns a column's values for the rows of a table that refers to it.
func (c *column) seenThrough(reference *column) *column {
	byKey := map[string]string{}
	for i, key := range reference.target.values {
		byKey[key] = c.values[i]
	}
	seen := &column{}
	for _, key := range reference.values {
		seen.values = append(seen.values, byKey[key])
	}
	return seen
}

// capacityOf returns the column that says how much a vessel takes: by its name, or
// because another volume of the same row is never above it.
func capacityOf(t *table) *column {
	if c := t.first((*column).isFigure, named(vocabulary.Capacity), not(named(vocabulary.Temperature, vocabulary.OtherFigure))); c != nil {
		return c
	}
	candidate := isVolume
	if t.first(isVolume) == nil && (t.words.Has(vocabulary.Vessel) || t.first(namesVessels) != nil) {
		candidate = isMeasure
	}
	return t.first(candidate, not(named(vocabulary.Current)), neverEmpty, func(c *column) bool {
		return t.first(candidate, func(other *column) bool { return other.staysBelow(c) && fillsMuchOf(other, c) }) != nil
	})
}

// namesVessels reports whether a column holds the likes of "Tank 4" or "barrel", as
// the row's own name or class.
func namesVessels(c *column) bool {
	return c.target == nil && !c.words.Has(vocabulary.Vessel) && c.says(vocabulary.Vessel) >= 0.5
}

func neverEmpty(c *column) bool {
	return c.table.rows > 0 && c.counts["0"] == 0 && !slices.Contains(c.values, "")
}

// staysBelow reports whether a column is below another in some rows, and above it in
// hardly any: every cellar has the odd tank that is overfull on paper.
func (c *column) staysBelow(limit *column) bool {
	below, above := 0, 0
	for i, value := range c.values {
		n, known := number(value)
		if most, ok := number(limit.values[i]); ok && known && n < most {
			below++
		} else if ok && known && n > most {
			above++
		}
	}
	return below > 10*above
}

// classOf returns what tells a tank from a barrel.
func classOf(t *table) field {
	label := t.label()
	return spelledOut(best(t.columns, func(c *column) float64 {
		if c == label || c == t.key || c.words.Has(vocabulary.Lot, vocabulary.Note, vocabulary.Name) || !spelledOut(c).isText() {
			return 0
		}
		return points(c.words.Has(vocabulary.Class), 2) + points(!c.unique(), 2*spelledOut(c).says(vocabulary.Vessel)) - 0.9
	}))
}

// tableClass is the class of every vessel of a table that has no column for it.
func tableClass(t *table) string {
	switch {
	case t.words.Has(vocabulary.Barrel):
		return "barrel"
	case t.words.Has(vocabulary.Fermenter):
		return "fermenter"
	}
	return "tank"
}

// class returns a vessel table's column for the class, or else a constant, if that
// tells its vessels from others.
func (c *cellar) class(t *table) (f field, constant string) {
	if t.words.Has(vocabulary.Barrel) {
		return field{}, tableClass(t)
	}
	f = classOf(t)
	if f.column == nil && len(c.vessels) > 1 {
		constant = tableClass(t)
	}
	return f, constant
}

func (c *cellar) vesselEntry(t *table) *entry {
	e := c.subjectEntry(t)
	class, constant := c.class(t)
	e.field("class", class)
	e.constant("class", constant)

	capacity := capacityOf(t)
	if capacity == nil && !c.stores(t) {
		capacity = cmp.Or(t.first(isVolume, not(named(vocabulary.Current)), neverEmpty), limitOfContents(t))
	}
	if capacity != nil {
		e.field("capacity", own(capacity))
		c.measure(e, own(capacity))
	}
	e.filter(t, deletions)
	return e
}

// subjectEntry begins the entry of a table of vessels or lots.
func (c *cellar) subjectEntry(t *table) *entry {
	e := &entry{}
	e.text("table", t.name)
	if key := c.identity(t); key != nil && key != t.key {
		e.text("key", key.name)
		e.remark("other tables refer to it by this column")
	}
	label := t.label()
	if label == nil {
		e.field("name", own(c.identity(t)))
		e.doubt("No column of %s looks like a name, so its rows go by their keys.", t.name)
		return e
	}
	e.field("name", own(label))
	if others := t.where((*column).isText, (*column).unique, named(vocabulary.Name, vocabulary.Code), func(c *column) bool { return c != label && c.target == nil }); len(others) > 0 {
		e.remark("or " + columnNames(others))
	}
	return e
}

// identity returns the column by which the mapping refers to a table's rows: the one
// that the volumes use, or else the one that most references do.
func (c *cellar) identity(t *table) *column {
	votes := map[*column]float64{}
	for _, reference := range t.referrers {
		votes[reference.target] += 1 + points(c.stores(reference.table), 100)
	}
	return cmp.Or(best(t.columns, func(c *column) float64 { return votes[c] + points(c == t.key, 0.5) }), t.label())
}

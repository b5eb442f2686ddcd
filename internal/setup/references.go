package setup

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// findReferences gives each column its target. It goes by names and values, as
// many apps declare no foreign keys.
func findReferences(tables []*table) {
	var targets []*column
	for _, t := range tables {
		if t.key != nil {
			targets = append(targets, t.key)
		}
		// Vessels and lots are also referred to by what is painted on them.
		if label := t.label(); label != nil && label != t.key && label.unique() && t.words.Has(vocabulary.Vessel, vocabulary.Lot) {
			targets = append(targets, label)
		}
	}
	for _, t := range tables {
		for _, c := range t.where(mayRefer) {
			subject, values := c.words.Without(vocabulary.Key, vocabulary.From, vocabulary.To), c.firstValues()
			c.target = best(targets, func(target *column) float64 { return c.refersTo(target, subject, values) - 2.5 })
			if c.target != nil {
				c.target.table.referrers = append(c.target.table.referrers, c)
			}
		}
	}
}

func mayRefer(c *column) bool {
	if c.typ != capture.Number && !c.isText() {
		return false
	}
	return c.words.Has(vocabulary.Key) || !soundsLikeVolume(c) && !c.words.Has(vocabulary.Capacity, vocabulary.OtherFigure, vocabulary.Temperature, vocabulary.Note, vocabulary.Name) ||
		c.isText() && c.words.Has(vocabulary.Vessel)
}

// refersTo scores the evidence that a column holds values of another. The subject is
// what its name is about, and the values are some of its own.
func (c *column) refersTo(target *column, subject vocabulary.Phrase, values []string) float64 {
	other := target.table
	if other == c.table || c.typ != target.typ {
		return 0
	}
	// A key refers to another only where a table adds columns to that one's rows.
	if c == c.table.key && (!c.words.Covers(other.words) || c.words.Covers(c.table.words)) {
		return 0
	}
	found, missing := 0, 0
	for _, value := range values {
		if target.counts[value] > 0 {
			found++
		} else if value != "0" { // Many apps write 0 for none.
			missing++
		}
	}
	if other.complete && missing > found {
		return 0
	}
	// Small numbers fit any key, and text hardly ever does by chance.
	byValues := points(found > 0 && found >= missing, 1) + points(found > 4*missing && target.worded, 2)
	return c.namesTable(target, subject) + byValues - points(other.words.Has(vocabulary.Aside), 1) - points(target != other.key, 0.1)
}

// namesTable scores how well a column's name fits the table of a target.
func (c *column) namesTable(target *column, subject vocabulary.Phrase) float64 {
	other := target.table.words
	alike := func(v vocabulary.Words) bool { return subject.Has(v) && len(other.Without(v)) == 0 }
	switch {
	case subject.Has(vocabulary.Class) && !other.Has(vocabulary.Class):
		return -3 // tank_type is no tank
	case subject.Covers(other):
		return 3 + float64(len(other))/10
	case len(c.name) > len("code") && strings.EqualFold(c.name, target.name) && len(vocabulary.PhraseOf(c.name).Without(vocabulary.Key, vocabulary.Name)) > 0:
		return 3
	case other.Covers(subject) && (slices.Concat(c.table.words, subject).Covers(other) || other.Has(vocabulary.Log) && subject.Has(vocabulary.Class)):
		return 2.9 // type_id of tanks, to tank_types
	case alike(vocabulary.Vessel), alike(vocabulary.Lot), alike(vocabulary.Person), alike(vocabulary.Unit):
		return 2.6
	case other.Covers(subject):
		return 2
	case len(other) > 0 && slices.ContainsFunc(subject, func(word string) bool { return len(word) >= 3 && strings.HasPrefix(other[0], word) }):
		return 2 // an abbreviation
	case len(subject) == 0 && c.words.Has(vocabulary.From, vocabulary.To) && len(other) > 0 && len(other.Without(vocabulary.Vessel)) == 0:
		return 2.6
	}
	return 0
}

// refersToOne returns a test for the columns that refer to any of these tables.
func refersToOne(tables ...*table) test {
	return func(c *column) bool { return c.target != nil && slices.Contains(tables, c.target.table) }
}

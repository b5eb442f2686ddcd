package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// largestBarrel is a demi-muid, in litres.
const largestBarrel = "600"

// rules returns starter rules for the sorts of vessel that were seen, and for notes
// if the volumes have any.
func (c *cellar) rules() (rules []*entry) {
	add := func(name, why, when string, kind ledger.Kind, reason string) {
		e := &entry{}
		e.text("name", name)
		e.remark(why)
		e.text("when", when)
		e.text("kind", string(kind))
		e.text("reason", reason)
		rules = append(rules, e)
	}
	if to := c.isBarrel("to"); to != "" {
		add("barrel topping", "a little wine into barrels that were not empty",
			"from != nil && "+to+" && to.litres > 0 && litres <= 100", ledger.KindTop, "")
		add("angels share", "the ullage of a barrel, typed before it is topped",
			c.isBarrel("from")+" && to == nil && litres <= 5", "", "evaporation")
	}
	if slices.ContainsFunc(c.chosen, func(s store) bool { return s.rows.first((*column).isText, named(vocabulary.Note)) != nil }) {
		add("bottling by note", "a note counts only in the change that wrote it",
			`to == nil && note matches "(?i)^(bottled|abgefüllt|mise? en bouteille|embotellad|imbottigliat|engarrafad)"`, ledger.KindBottle, "")
		add("sample by note", "",
			`to == nil && litres <= 5 && note matches "(?i)sample|probe|échantillon|muestra|campione|amostra"`, ledger.KindSample, "")
	}
	if to := c.hasClass("to", vocabulary.Fermenter); to != "" {
		add("press into fermenter", "only the press fills an empty fermenter",
			"from == nil && "+to+" && to.litres == 0 && litres >= 500", ledger.KindReceive, "")
	}
	if from := c.hasClass("from", vocabulary.Bottling); from != "" {
		add("bottling tank emptied", "only the line empties it",
			"to == nil && "+from+" && litres >= 0.99 * from.litres", ledger.KindBottle, "")
	}
	return rules
}

// hasClass is the condition that a side is of a class with one of these words, or
// nothing if no such class was seen.
func (c *cellar) hasClass(side string, words vocabulary.Words) string {
	var classes []string
	for _, t := range c.vessels {
		class, constant := c.class(t)
		classes = append(classes, constant)
		if class.column != nil && len(class.counts) <= mostValues {
			classes = append(classes, class.distinct()...)
		}
	}
	slices.Sort(classes)
	classes = saying(slices.Compact(classes), words)
	if len(classes) == 0 {
		return ""
	}
	return isOneOf(side+".class", quoted(classes))
}

// isBarrel goes by the class or, where vessels have none, by the capacity.
func (c *cellar) isBarrel(side string) string {
	byCapacity := slices.ContainsFunc(c.vessels, func(t *table) bool { return capacityOf(t) != nil && classOf(t).column == nil })
	if byClass := c.hasClass(side, vocabulary.Barrel); byClass != "" || !byCapacity {
		return byClass
	}
	return side + ".capacity != nil && " + side + ".capacity <= " + largestBarrel
}

package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A link says how a row points to a vessel: for each table of vessels that it may
// point to, an expression. The table is nil where the row holds the name itself.
type link []choice

type choice struct {
	table *table
	expr  string
}

func (l link) onlyIf(condition string) link {
	narrowed := slices.Clone(l)
	for i := range narrowed {
		narrowed[i].expr = onlyIf(condition, narrowed[i].expr)
	}
	return narrowed
}

// The sides that a column may be about.
var (
	leaving    = named(vocabulary.From)
	entering   = named(vocabulary.To)
	eitherSide = named(vocabulary.From, vocabulary.To)
)

// vesselLink returns how the columns that pass a test point to a vessel, or nil.
func (c *cellar) vesselLink(t *table, side test) (l link) {
	if len(c.vessels) == 0 {
		name := t.first(side, named(vocabulary.Vessel, vocabulary.Place), not(named(vocabulary.Class, vocabulary.Capacity)), func(c *column) bool {
			return c != t.key && !c.isTime() && !soundsLikeVolume(c)
		})
		if name != nil {
			return link{{expr: spelledOut(name).expr}}
		}
	}
	l = c.polymorphicLink(t, side)
	if l != nil {
		return l
	}
	for _, vessels := range c.vessels {
		if reference := t.first(side, refersToOne(vessels)); reference != nil {
			l = append(l, choice{vessels, pointer(reference)})
		}
	}
	return l
}

// pointer reads a reference, which some apps set to 0 for none.
func pointer(reference *column) string {
	f := own(reference)
	if reference.counts["0"] > 0 && reference.target != nil && reference.target.counts["0"] == 0 {
		return onlyIf(f.isNot("0"), f.expr)
	}
	return f.expr
}

// polymorphicLink finds a key with a column beside it that names the key's table,
// as Rails and Laravel have it.
func (c *cellar) polymorphicLink(t *table, side test) (l link) {
	if len(c.vessels) < 2 {
		return nil
	}
	for _, sort := range t.where(side, (*column).isText, named(vocabulary.Class)) {
		subject := sort.words.Without(vocabulary.Class)
		key := t.first(named(vocabulary.Key), func(c *column) bool { return c != sort && c.words.Covers(subject) })
		for _, vessels := range c.vessels {
			names := slices.DeleteFunc(sort.distinct(), func(value string) bool { return !vocabulary.PhraseOf(value).Covers(vessels.words) })
			if key != nil && len(names) > 0 {
				l = append(l, choice{vessels, onlyIf(own(sort).is(names...), own(key).expr)})
			}
		}
		if l != nil {
			break
		}
	}
	return l
}

// link adds a link to an entry. It names the tables only where there is a choice.
func (c *cellar) link(e *entry, key string, l link) {
	if len(l) == 1 && len(c.vessels) <= 1 {
		e.text(key, l[0].expr)
		return
	}
	var choices []setting
	for _, choice := range l {
		choices = append(choices, setting{key: choice.table.name, value: scalar(choice.expr)})
	}
	e.nest(key, choices)
}

// byIdentity narrows a test to the references that the mapping can follow.
func (c *cellar) byIdentity(side test) test {
	return func(reference *column) bool {
		return side(reference) && (!refersToOne(c.vessels...)(reference) || reference.target == c.identity(reference.target.table))
	}
}

package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// findReferences gives each column its target: the one that is declared, or else one that its values and name point to.
func (a *App) findReferences(ctx context.Context) {
	if source, ok := a.source.(declarer); ok {
		a.readDeclarations(ctx, source)
	}
	targets := a.targets()
	for _, t := range a.tables {
		for _, c := range t.where(mayRefer) {
			c.target = findTarget(c, targets)
		}
	}
	for _, t := range a.tables {
		for _, c := range t.columns {
			if c.target != nil && c.target.table != t {
				c.target.table.referrers = append(c.target.table.referrers, c)
			}
		}
	}
}

// readDeclarations does without what cannot be read, since the values still tell.
func (a *App) readDeclarations(ctx context.Context, source declarer) {
	find := func(table, name string) *column {
		if t := a.table(table); t != nil {
			return t.named(name)
		}
		return nil
	}
	keys, _ := source.ForeignKeys(ctx)
	for _, key := range keys {
		if c := find(key.Table, key.Column); c != nil {
			c.target = find(key.Parent, key.ParentColumn)
		}
	}
	choices, _ := source.Choices(ctx)
	for _, choice := range choices {
		if c := find(choice.Table, choice.Column); c != nil && c.isText() {
			c.choices = append(c.choices, choice.Value)
		}
	}
}

// target is a column that others may refer to.
type target struct {
	*column
	// stem is its table's name in small letters, without prefix or ending.
	stem string
	// ownName says that no other table's key has this column's name.
	ownName bool
	// telling says that values would hardly be among its own by chance.
	telling bool
}

func (a *App) targets() (targets []target) {
	keyNames := map[string]int{}
	for _, t := range a.tables {
		if t.key != nil {
			keyNames[strings.ToLower(t.key.name)]++
		}
	}
	for _, t := range a.tables {
		columns := []*column{t.key}
		// Vessels and lots are also referred to by what is painted on them.
		label := t.label(func(c *column) bool { return !c.words.Has(vocabulary.Lot) || t.words.Has(vocabulary.Lot) })
		if label != nil && label != t.key && label.unique() &&
			t.words.Has(vocabulary.Vessel, vocabulary.Lot, vocabulary.Warehouse) {
			columns = append(columns, label)
		}
		for _, c := range filter(columns, func(c *column) bool { return c != nil }) {
			plain := vocabulary.PhraseOf(c.name).Only(vocabulary.Key, vocabulary.Name)
			targets = append(targets, target{
				column: c, stem: stemOf(t.name), ownName: !plain && keyNames[strings.ToLower(c.name)] <= 1, telling: c.worded || c.isSparse(),
			})
		}
	}
	return targets
}

func stemOf(name string) string {
	tokens := vocabulary.Tokens(withoutSchema(name))
	if len(tokens) == 0 {
		return ""
	}
	stem := fold.Word(tokens[len(tokens)-1])
	if len(stem) > 4 {
		return strings.TrimRight(stem[:len(stem)-1], "aeiou")
	}
	return stem
}

// isSparse reports whether whole numbers are other than a count from one.
func (c *column) isSparse() bool {
	return c.table.complete && len(c.counts) > 1 && slices.Max(c.numbers()) > float64(3*len(c.counts))
}

func mayRefer(c *column) bool {
	if c.target != nil || !c.isWhole() && !c.isText() || c.isTime() {
		return false
	}
	figure := soundsLikeVolume(c) ||
		c.words.Has(vocabulary.Capacity, vocabulary.OtherFigure, vocabulary.Temperature, vocabulary.Note, vocabulary.Name)
	return c.words.Has(vocabulary.Key) || !figure || c.isText() && c.words.Has(vocabulary.Vessel)
}

// believed is the least evidence for a reference.
const believed = 2.5

func findTarget(c *column, targets []target) *column {
	subject := c.words.Without(vocabulary.Key, vocabulary.From, vocabulary.To)
	values := filter(c.firstValues(), func(value string) bool { return !isNone(value) })
	name := fold.Word(c.name)
	return best(targets, func(to target) float64 {
		other := to.table
		if other == c.table || c.typ != to.typ {
			return 0
		}
		// A key refers to another only where a table adds columns to that one's rows.
		if c == c.table.key && (!c.words.Covers(other.words) || c.words.Covers(c.table.words)) {
			return 0
		}
		found := 0
		for _, value := range values {
			if to.counts[value] > 0 {
				found++
			}
		}
		missing := len(values) - found
		if other.complete && (missing > found || missing > 0 && to.column != other.key && nameEvidence(c, name, subject, to) < 2) {
			return 0
		}
		// With no value to go by, vessel_cleaning_id is no vessel.
		if found == 0 && subject.Covers(other.words) && len(subject.Without(vocabulary.Current)) > len(other.words) {
			return 0
		}
		byValues := points(found > 0 && found >= missing, 1) +
			points(to.telling && found > 4*missing && (to.worded || found > 1), 2)
		return nameEvidence(c, name, subject, to) + byValues -
			points(other.words.Has(vocabulary.Aside), 0.4) -
			points(to.column != other.key, 0.1) - believed
	}).column
}

// nameEvidence scores how well a column's name fits a target. The subject is what that name is about.
func nameEvidence(c *column, name string, subject vocabulary.Phrase, to target) float64 {
	other := to.table.words
	alike := func(v vocabulary.Words) bool { return subject.Has(v) && other.Only(v) }
	abbreviates := func(word string) bool { return len(word) >= 3 && strings.HasPrefix(other[0], word) }
	switch {
	case len(other) == 0:
		return points(to.ownName && strings.EqualFold(c.name, to.name), 3)
	case to.ownName && strings.EqualFold(c.name, to.name):
		return 3.5
	case subject.Has(vocabulary.Class) && !other.Has(vocabulary.Class):
		return -1 // tank_type is no tank
	case subject.Covers(other), len(subject) == 0 && c.words.Covers(other):
		return 3 + float64(len(other))/10
	case other.Covers(subject) &&
		(slices.Concat(c.table.words, subject).Covers(other) || other.Has(vocabulary.Log) && subject.Has(vocabulary.Class)):
		return 2.9 // type_id of tanks, to tank_types
	case alike(vocabulary.Vessel), alike(vocabulary.Lot), alike(vocabulary.Person), alike(vocabulary.Unit):
		return 2.6
	case len(subject) == 0 && c.words.Has(vocabulary.From, vocabulary.To) && other.Only(vocabulary.Vessel):
		return 2.6
	case other.Covers(subject), slices.ContainsFunc(subject, abbreviates), len(other) > 1 && slices.Contains(subject, initialsOf(other)):
		return 2
	case len(other) == 1 && len(to.stem) >= 3 && strings.Contains(name, to.stem):
		return 1.9
	}
	return 0
}

// couldReferTo reports whether only its values speak for a reference. Small numbers fit many
// keys, so such a one is believed only once the volumes bear it out.
func (c *column) couldReferTo(key *column) bool {
	among := func(value string) bool { return isNone(value) || key.counts[value] > 0 }
	spread := len(c.counts) >= max(3, min(len(key.counts), c.table.rows)/4)
	return mayRefer(c) && c != c.table.key && c.typ == key.typ && spread && c.all(among)
}

func initialsOf(p vocabulary.Phrase) string {
	return strings.Join(collect(p, func(word string) string { return string([]rune(word + " ")[0]) }), "")
}

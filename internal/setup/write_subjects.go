package setup

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// subjectEntry begins the entry of a table of vessels or lots.
func subjectEntry(identity, name *column, why string) *entry {
	t, e := identity.table, &entry{}
	e.text("table", t.name)
	e.remark(why)
	if identity != t.key {
		e.text("key", identity.name)
		e.remark("other tables refer to it by this column")
	}
	e.field("name", cmp.Or(name, identity))
	if name == nil {
		e.doubt("No column of %s looks like a name, so its rows go by their keys.", t.name)
	}
	return e
}

func (a *account) vesselEntry(l *vesselList) *entry {
	t := l.table
	if t == nil {
		return nil
	}
	e := subjectEntry(l.identity, l.name, "the volumes point to its rows")
	if a.stock.evidence(l.name) > 0 {
		e.remark("it has the names of " + a.stock.File)
	}
	class, constant := a.classOf(t)
	e.field("class", class)
	e.constant("class", constant)
	if capacity := a.room.columns[l]; capacity != nil {
		unit, factor := unitOfSize(a.room.sizes[l] * a.factor)
		e.text("capacity", times(capacity.expr, factor))
		e.remark(fmt.Sprintf("%d of the %d vessels with wine are within it", a.room.filled-a.room.over, a.room.filled))
		e.units(a.unitsAmong(t.columns, capacity), unit, "")
	}
	group := t.first(named(vocabulary.Group), not((*column).isFigure))
	if len(a.stores) > 0 {
		e.field("group", spelledOut(group))
	}
	taken := []*column{l.identity, l.name, class, group, a.lotColumn(t)}
	e.nest("attributes", a.attributes(t, taken, []attribute{{"material", vocabulary.Material}, {"owner", vocabulary.Owner}, {"bond", vocabulary.Bond}}))
	hidden := append(a.retired(t.columns, deletions), l.hidden...)
	if role, own := a.roleOf(t); role != nil {
		hidden = append(hidden, amongst(role, own).opposite().because("the other places are outside the cellar"))
	}
	// A vessel is not hidden while its wine counts.
	e.filter(filter(hidden, func(k *condition) bool {
		return !k.anyRow(func(row int) bool { return math.Abs(a.volumes[l.first+row]) > 0.01 })
	}))
	return e
}

// classOf returns a vessel table's column for the class, or else a constant, if that tells its vessels from others.
func (a *account) classOf(t *table) (class *column, constant string) {
	if t.words.Has(vocabulary.Barrel) {
		return nil, "barrel"
	}
	name := a.listed(t).name
	class = spelledOut(best(t.columns, func(c *column) float64 {
		if c == name || c == t.key || c.words.Has(vocabulary.Lot, vocabulary.Note, vocabulary.Name, vocabulary.Group) || !spelledOut(c).isText() {
			return 0
		}
		return points(c.words.Has(vocabulary.Class), 2) + points(!c.unique(), 2*a.says(spelledOut(c), vocabulary.Vessel)) - 0.9
	}))
	switch {
	case class != nil || len(a.lists) == 1:
		return class, ""
	case t.words.Has(vocabulary.Fermenter):
		return nil, "fermenter"
	}
	return nil, "tank"
}

// strongestWine is the most alcohol that the middle lot has. Above that, a figure is grams a litre or degrees of sugar.
const strongestWine = 25

func (a *account) lotEntry(key *column) *entry {
	t := key.table
	name := t.label()
	e := subjectEntry(key, name, "the volumes say which of its rows they are of")
	alcohol := t.first((*column).isFigure, named(vocabulary.Alcohol), func(c *column) bool {
		given := filter(c.numbers(), func(n float64) bool { return n != 0 })
		return len(given) == 0 ||
			slices.Sorted(slices.Values(given))[(len(given)-1)/2] <= strongestWine && slices.Max(given) <= 100 && slices.Max(given) > 1
	})
	e.field("alcohol", alcohol)
	known := []attribute{
		{"variety", vocabulary.Variety}, {"vintage", vocabulary.Vintage}, {"appellation", vocabulary.Appellation},
		{"colour", vocabulary.Colour}, {"owner", vocabulary.Owner}, {"bond", vocabulary.Bond},
	}
	taken := append([]*column{key, name}, t.where(func(c *column) bool {
		return slices.ContainsFunc(a.spots(t.columns), func(s *spot) bool { return s.uses(c) })
	})...)
	attributes := a.attributes(t, taken, known)
	if years := t.first((*column).isFigure, isYears); years != nil && t.first(named(vocabulary.Vintage)) == nil {
		attributes = append(attributes, setting{key: "vintage", value: scalar(years.expr), remark: "its values are years"})
	}
	e.nest("attributes", attributes)
	return e
}

// attribute is a fact that the ledger knows under one name, whatever the app calls it.
type attribute struct {
	name  string
	words vocabulary.Words
}

// mostAttributes keeps a wide table from filling the file.
const mostAttributes = 12

// attributes returns the plain facts of a table's rows: the known ones, and then the others under their own names.
func (a *account) attributes(t *table, taken []*column, known []attribute) []setting {
	e := &entry{}
	plain := t.where(func(c *column) bool {
		passing := c.words.Has(vocabulary.Changed, vocabulary.Created, vocabulary.Deleted, vocabulary.Note, vocabulary.Unit, vocabulary.Open, vocabulary.Ended)
		used := slices.ContainsFunc(taken, func(k *column) bool { return k != nil && (k == c || k.via == c) })
		return !used && c != t.key && !c.isTime() && !c.isProse() && !passing
	})
	for _, fact := range known {
		c := firstOf(filter(plain, func(c *column) bool {
			return (c.words.Has(fact.words) || c.target != nil && c.target.table.words.Has(fact.words)) && (!c.isFigure() || fact.name == "vintage")
		}))
		e.field(fact.name, spelledOut(c))
		plain = slices.DeleteFunc(plain, func(other *column) bool { return other == c })
	}
	for _, c := range plain {
		name := strings.ToLower(strings.Join(filter(vocabulary.Tokens(c.name), func(token string) bool { return !strings.EqualFold(token, "id") }), "_"))
		ofPeople := c.words.Has(vocabulary.Person) || c.target != nil && c.target.table.words.Has(vocabulary.Person)
		reserved := slices.Contains([]string{"", "group", "name", "class", "vessel", "lot", "vintage"}, name) ||
			slices.ContainsFunc(e.settings, func(s setting) bool { return s.key == name })
		// What no two rows share, or all, sorts nothing.
		reserved = reserved || c.unique() && t.rows >= 5 && c.target == nil || c.words.Has(vocabulary.Tenant) && len(c.counts) < 2
		if fact := spelledOut(c); fact.isText() && fact.worded && (fact.target == nil || c.isText()) &&
			!ofPeople && !reserved && len(e.settings) < mostAttributes {
			e.field(name, fact)
		}
	}
	return e.settings
}

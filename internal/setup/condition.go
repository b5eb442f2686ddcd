package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A condition picks some rows of a table: those with one value, or those that have or lack any.
type condition struct {
	column *column
	// value is empty if the condition is on something else. holds and fails then spell it and its opposite.
	value        string
	holds, fails string
	hits         []bool
	// why is the evidence for it, if that is not the volumes.
	why string
}

func pick(c *column, test func(value string) bool, holds, fails string) *condition {
	return &condition{column: c, holds: holds, fails: fails, hits: collect(c.values, test)}
}

func equals(c *column, value string) *condition {
	return &condition{column: c, value: value, hits: collect(c.values, func(v string) bool { return v == value })}
}

func amongst(c *column, values []string) *condition {
	return pick(c, func(value string) bool { return slices.Contains(values, value) }, c.is(values...), c.isNot(values...))
}

func whereSet(c *column) *condition {
	return pick(c, func(value string) bool { return !isNone(value) && !strings.HasPrefix(value, "0000") }, c.isSet("!="), c.isSet("=="))
}

// opposite picks the other rows.
func (c *condition) opposite() *condition {
	holds, fails := c.holds, c.fails
	if c.value != "" {
		holds, fails = c.column.is(c.value), c.column.isNot(c.value)
	}
	return &condition{column: c.column, holds: fails, fails: holds, hits: collect(c.hits, func(hit bool) bool { return !hit }), why: c.why}
}

func (c *condition) because(why string) *condition {
	c.why = why
	return c
}

func (c *condition) String() string { return anyOf([]*condition{c}) }

// hit marks the rows that any of some conditions picks. It is nil if there are none.
func hit(conditions []*condition) []bool {
	if len(conditions) < 2 {
		return cmp.Or(firstOf(conditions), &condition{}).hits
	}
	hits := slices.Clone(conditions[0].hits)
	for _, c := range conditions[1:] {
		for i, h := range c.hits {
			hits[i] = hits[i] || h
		}
	}
	return hits
}

// anyOf spells that one of some conditions holds, and noneOf that none does.
func anyOf(conditions []*condition) string {
	return strings.Join(spell(conditions, (*column).is, func(c *condition) string { return c.holds }), " || ")
}

func noneOf(conditions []*condition) string {
	return strings.Join(spell(conditions, (*column).isNot, func(c *condition) string { return c.fails }), " && ")
}

func spell(conditions []*condition, ofValues func(*column, ...string) string, ofOther func(*condition) string) (terms []string) {
	for _, c := range conditions {
		term := ofOther(c)
		if c.value != "" {
			same := filter(conditions, func(other *condition) bool { return other.column == c.column && other.value != "" })
			term = ofValues(c.column, collect(same, func(other *condition) string { return other.value })...)
		}
		if !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

const (
	// fewValues is the most that a flag or a state has.
	fewValues = 12
	// mostConditions bounds a search.
	mostConditions = 90
)

// isCategory reports whether a column sorts its rows into a few kinds.
func (c *column) isCategory(most int) bool {
	own := c.origin
	if own == own.table.key || c.isTime() || len(c.counts) > most || c.isProse() {
		return false
	}
	if c.typ == capture.Number {
		return c.isWhole() && !soundsLikeVolume(c) &&
			!c.words.Has(vocabulary.Capacity, vocabulary.OtherFigure, vocabulary.Loss, vocabulary.Bottles) &&
			(c.target != nil || c.all(func(value string) bool { return len(value) <= 3 }))
	}
	return !own.unique() || own.table.rows < 4 && own != own.table.label()
}

// candidates returns the conditions by which an app might tell the rows that count: first
// those on the table's own columns, and then those on the rows that it refers to.
func (t *table) candidates() []*condition {
	if t.conditions != nil {
		return t.conditions
	}
	columns := top(len(t.columns), t.columns, func(c *column) float64 { return points(c.isMark(), 1) })
	for _, reference := range t.where(canLookUp, not(named(vocabulary.Person))) {
		if other := reference.target.table; other != t && !other.words.Has(vocabulary.Person) {
			few := func(c *column) bool { return c.isTime() || c.isCategory(fewValues) }
			columns = append(columns, collect(other.where(few), reference.lookUp)...)
		}
	}
	t.conditions = []*condition{}
	for _, c := range columns {
		if given := c.given(); given > 0 && given < t.rows && (c.isTime() || c.target != nil || c.isText()) {
			t.conditions = append(t.conditions, whereSet(c), whereSet(c).opposite())
		}
		if c.isCategory(fewValues) && !c.words.Has(vocabulary.Person, vocabulary.Vintage) {
			for _, value := range filter(c.distinct(), func(value string) bool { return c.counts[value] < t.rows }) {
				t.conditions = append(t.conditions, equals(c, value))
			}
		}
		if len(t.conditions) >= mostConditions {
			break
		}
	}
	return t.conditions
}

// isMark reports whether a column is of the sort with which apps retire a row: a flag, a state or a time.
func (c *column) isMark() bool {
	flag := len(c.counts) <= 2 && c.target == nil && c.all(func(value string) bool { return len(value) <= 2 })
	return c.isTime() || c.typ == capture.Bool || flag || c.words.Has(vocabulary.State)
}

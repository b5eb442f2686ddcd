package setup

import (
	"cmp"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// remarks adds when, by whom and why a row was written.
func (e *entry) remarks(t *table, time *column) {
	e.field("time", own(time))
	e.field("operator", operatorOf(t))
	e.field("note", own(t.first((*column).isText, named(vocabulary.Note))))
}

func operatorOf(t *table) field {
	return spelledOut(best(t.columns, func(c *column) float64 {
		listed := c.target != nil && c.target.table.words.Has(vocabulary.Person)
		worded := c.isText() && c.target == nil && (c.words.Has(vocabulary.Person) || c.words.Has(vocabulary.Changed, vocabulary.Created) && c.words.Has(vocabulary.From))
		if !listed && !worded || c.words.Has(vocabulary.Deleted) {
			return 0
		}
		return 2 - points(c.words.Has(vocabulary.Created), 1)
	}))
}

// hasClock tells a time from a bare date, which would put all work at midnight.
func hasClock(c *column) bool {
	return c.isTime() && c.share(func(value string) bool { return len(value) == len("2006-01-02") }) == 0
}

// changeTime returns when a volume was last written. Where rows are inserted again at
// each change, their beginning will do.
func changeTime(t *table, reinserted bool) *column {
	changed := t.first(hasClock, named(vocabulary.Changed))
	if changed == nil && reinserted && len(conditions(t, endings)) > 0 {
		return t.first(hasClock, not(named(endings.goneAt)))
	}
	return changed
}

// workTime returns when work was done or a value measured, or else when that was entered.
func workTime(t *table) *column {
	return cmp.Or(
		t.first((*column).isTime, not(named(vocabulary.Changed, vocabulary.Created, vocabulary.Deleted, vocabulary.Planned, vocabulary.Expected))),
		t.first((*column).isTime, named(vocabulary.Created)))
}

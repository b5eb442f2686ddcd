package setup

import (
	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// remarks adds when, by whom and why a row was written.
func (e *entry) remarks(columns []*column, time *column) {
	e.text("time", withClock(time, columns))
	e.field("operator", operatorOf(columns))
	e.field("note", firstOf(filter(columns, (*column).isText, named(vocabulary.Note), not(named(vocabulary.Key, vocabulary.Class)))))
}

func operatorOf(columns []*column) *column {
	return spelledOut(best(columns, func(c *column) float64 {
		listed := c.target != nil && c.target.table.words.Has(vocabulary.Person)
		worded := c.isText() && c.target == nil &&
			(c.words.Has(vocabulary.Person) || c.words.Has(vocabulary.Changed, vocabulary.Created) && c.words.Has(vocabulary.From))
		if !listed && !worded || c.words.Has(vocabulary.Deleted) {
			return 0
		}
		return 2 - points(c.words.Has(vocabulary.Created), 1)
	}))
}

var timeOfDay = pattern(`^\d\d:\d\d(:\d\d(\.\d+)?)?$`)

// withClock reads a time, which some apps keep as a date and a time of day. It takes nil for none.
func withClock(day *column, columns []*column) string {
	if day == nil {
		return ""
	}
	clock := firstOf(filter(columns, func(c *column) bool {
		return c.via == day.via && c.given() == day.given() && c.share(timeOfDay().MatchString) == 1
	}))
	if clock == nil || day.typ != capture.Clock || hasClock(day) {
		return day.expr
	}
	return day.expr + `.Format("2006-01-02 ") + ` + clock.expr
}

// hasClock tells a time from a bare date, which would put all work at midnight.
func hasClock(c *column) bool {
	return c.isTime() && c.share(func(value string) bool { return len(value) == len("2006-01-02") && !isNumber(value) }) == 0
}

// changeTime returns when a volume was last written. Where rows are inserted again at
// each change, their beginning will do.
func changeTime(t *table, reinserted bool) *column {
	changed := t.first(hasClock, named(vocabulary.Changed))
	if changed == nil && reinserted {
		return t.first(hasClock, not(named(endings.goneAt)))
	}
	return changed
}

// workTime returns when work was done or a value measured, or else when that was entered.
func workTime(columns []*column) *column {
	return best(filter(columns, (*column).isTime), func(c *column) float64 {
		if c.words.Has(vocabulary.Deleted, vocabulary.Reversal) || c.table.rows > 0 && 2*c.given() < c.table.rows && !c.words.Has(vocabulary.Done) {
			return 0
		}
		return 4 +
			points(c.words.Has(vocabulary.Done), 1) -
			points(c.words.Has(vocabulary.Created), 2) -
			points(c.words.Has(vocabulary.Changed, vocabulary.Planned, vocabulary.Expected), 3)
	})
}

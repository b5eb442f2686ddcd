package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// table is a table of the source, with its rows or the first of them.
type table struct {
	name    string
	words   vocabulary.Phrase
	columns []*column
	// keys are the columns of the primary key, and key is that if it is one column.
	keys []*column
	key  *column
	// referrers are the columns of other tables that refer to this one.
	referrers []*column
	// rows is how many were read, and complete says that there are no more.
	rows                 int
	complete, unreadable bool

	conditions []*condition // made on first use
}

// where returns the columns that pass every test.
func (t *table) where(tests ...test) []*column { return filter(t.columns, tests...) }

// first returns the first column that passes every test, or nil.
func (t *table) first(tests ...test) *column { return firstOf(t.where(tests...)) }

func (t *table) named(name string) *column {
	return t.first(func(c *column) bool { return strings.EqualFold(c.name, name) })
}

// padded matches the running numbers that apps give, and people do not use.
var padded = pattern(`0000`)

// label returns the column by which people know a row, of those that pass the tests, or nil.
func (t *table) label(tests ...test) *column {
	return best(t.where(tests...), func(c *column) float64 {
		// The name of the table adds nothing, as in tank_name.
		own := slices.DeleteFunc(slices.Clone(c.words), func(word string) bool { return t.words.Covers(vocabulary.Phrase{word}) })
		worded := own.Has(vocabulary.Name, vocabulary.Code) || c != t.key && c.isText() && len(own) < len(c.words) && own.Only(vocabulary.Key)
		if c.target != nil || c.isTime() || !c.isText() && (!worded || c.typ != capture.Number) {
			return 0
		}
		describes := own.Has(vocabulary.Class, vocabulary.Note, vocabulary.State, vocabulary.Unit, vocabulary.Variety)
		return points(c.isText(), 1) +
			points(worded || len(own) == 0, 3) +
			points(own.Has(vocabulary.Description), 1) +
			points(c.unique(), 2) +
			points(own.Only(vocabulary.Name, vocabulary.Code, vocabulary.Key), 1) -
			points(t.rows > 0 && len(c.counts) == 0, 4) -
			points(describes, 4) -
			points(c.share(padded().MatchString) == 1, 0.5) -
			points(c == t.key && (!worded || !c.isText()), 2.5)
	})
}

// caption is like label, but prefers what spells a code out.
func (t *table) caption() *column {
	spelling := func(c *column) bool { return c != t.key && c.isText() && c.worded }
	return cmp.Or(t.first(spelling, named(vocabulary.Name, vocabulary.Description), not(named(vocabulary.Code))), t.label(spelling))
}

// rowKey tells a row from the others, also after the table has been read again.
func (t *table) rowKey(row int) string {
	columns := t.keys
	if columns == nil {
		columns = t.columns
	}
	var key strings.Builder
	for _, c := range columns {
		key.WriteString(c.values[row] + "\x00")
	}
	return key.String()
}

// A test picks columns.
type test = func(*column) bool

func named(vocabularies ...vocabulary.Words) test {
	return func(c *column) bool { return c.words.Has(vocabularies...) }
}

func not(t test) test { return func(c *column) bool { return !t(c) } }

// refersTo returns a test for the columns that refer to any of these tables.
func refersTo(tables ...*table) test {
	return func(c *column) bool { return c.target != nil && slices.Contains(tables, c.target.table) }
}

// listsArticles reports whether a table's rows are sorts of goods: by its name, or since each has its own unit.
func (t *table) listsArticles() bool {
	return t.words.Has(vocabulary.Article) || t.words.Has(vocabulary.Hold) && t.first(named(vocabulary.Unit), not((*column).isFigure)) != nil
}

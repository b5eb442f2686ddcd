package setup

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// table is a table of the source, with a sample of its rows.
type table struct {
	name    string
	words   vocabulary.Phrase
	columns []*column
	// key is the primary key, if that is one column. keyed says that there is any.
	key   *column
	keyed bool
	// referrers are the columns of other tables that refer to this one.
	referrers []*column
	// rows is the size of the sample, and complete says that there are no more.
	rows                 int
	complete, unreadable bool
}

type column struct {
	name  string
	words vocabulary.Phrase
	typ   capture.Type
	table *table
	// values has one for each sampled row, empty for NULL. counts leaves those out.
	values []string
	counts map[string]int
	// worded says that some value is no number.
	worded bool
	// target is the column of another table that this one refers to, if any.
	target *column
}

// longestValue is more than any key, code or name. Longer text is cut.
const longestValue = 200

func (c *column) add(value string) {
	if len(value) > longestValue {
		value = strings.ToValidUTF8(strings.Clone(value[:longestValue]), "")
	}
	c.values = append(c.values, value)
	if value != "" {
		c.counts[value]++
		c.worded = c.worded || !isNumber(value)
	}
}

func (c *column) String() string { return c.table.name + "." + c.name }

func (c *column) distinct() []string { return slices.Sorted(maps.Keys(c.counts)) }

func (c *column) unique() bool { return c.table.rows > 0 && len(c.counts) == c.table.rows }

// share is the fraction of the distinct values that pass a test, or 0 if there are none.
func (c *column) share(test func(value string) bool) float64 {
	passed := 0
	for value := range c.counts {
		if test(value) {
			passed++
		}
	}
	return float64(passed) / float64(max(1, len(c.counts)))
}

// mostValues is more distinct values than a column of codes or classes has.
const mostValues = 60

func (c *column) firstValues() []string { return c.distinct()[:min(len(c.counts), mostValues)] }

// says is the share of a column's first few values that have one of these words.
func (c *column) says(vocabularies ...vocabulary.Words) float64 {
	if !c.isText() {
		return 0
	}
	values := c.firstValues()
	return float64(len(saying(values, vocabularies...))) / float64(max(1, len(values)))
}

func saying(values []string, vocabularies ...vocabulary.Words) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !vocabulary.PhraseOf(value).Has(vocabularies...) })
}

func (c *column) isText() bool { return c.typ == capture.Text }

func (c *column) isTime() bool { return c.typ == capture.Clock || c.typ == capture.Instant }

// isFigure reports whether a column holds measurements. Some apps keep them as text.
func (c *column) isFigure() bool {
	numeric := c.typ == capture.Number || c.isText() && len(c.counts) > 0 && !c.worded
	return numeric && c != c.table.key && c.target == nil && (!c.words.Has(vocabulary.Key) || c.words.Has(vocabulary.Capacity, vocabulary.Volume, vocabulary.Bottles) && !slices.Contains(c.words, "id"))
}

func isNumber(value string) bool {
	_, ok := number(value)
	return ok
}

func number(value string) (float64, bool) {
	n, err := strconv.ParseFloat(value, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// bounds returns the least and the greatest number in the sample, and 0 counts as one.
func (c *column) bounds() (least, greatest float64) {
	for value := range c.counts {
		if n, ok := number(value); ok {
			least, greatest = min(least, n), max(greatest, n)
		}
	}
	return least, greatest
}

// A test picks columns.
type test func(*column) bool

func named(vocabularies ...vocabulary.Words) test {
	return func(c *column) bool { return c.words.Has(vocabularies...) }
}

func not(t test) test { return func(c *column) bool { return !t(c) } }

// where returns the columns that pass every test.
func (t *table) where(tests ...test) []*column {
	var found []*column
	for _, c := range t.columns {
		if !slices.ContainsFunc(tests, func(passes test) bool { return !passes(c) }) {
			found = append(found, c)
		}
	}
	return found
}

// first returns the first column that passes every test, or nil.
func (t *table) first(tests ...test) *column {
	if found := t.where(tests...); len(found) > 0 {
		return found[0]
	}
	return nil
}

// label returns the column by which people know a row, of those that pass the tests, or nil.
func (t *table) label(tests ...test) *column {
	return best(t.where(tests...), func(c *column) float64 {
		// The name of the table adds nothing, as in tank_name.
		own := slices.DeleteFunc(slices.Clone(c.words), func(word string) bool { return t.words.Covers(vocabulary.Phrase{word}) })
		worded := own.Has(vocabulary.Name, vocabulary.Code)
		if c.target != nil || !c.isText() && (!worded || c.typ != capture.Number) {
			return 0
		}
		return points(c.isText(), 1) + points(worded || len(own) == 0, 3) + points(own.Has(vocabulary.Description), 1) + points(c.unique(), 2) +
			points(len(own.Without(vocabulary.Name, vocabulary.Code)) == 0, 1) - points(t.rows > 0 && len(c.counts) == 0, 4) -
			points(own.Has(vocabulary.Class, vocabulary.Note, vocabulary.State, vocabulary.Unit, vocabulary.Variety), 4) - points(c == t.key && (!worded || !c.isText()), 2.5)
	})
}

func points(earned bool, n float64) float64 {
	if earned {
		return n
	}
	return 0
}

// best returns the first item with the highest score above zero, or else the zero T.
func best[T any](items []T, score func(T) float64) (winner T) {
	top := 0.0
	for _, item := range items {
		if s := score(item); s > top {
			winner, top = item, s
		}
	}
	return winner
}

package setup

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// column is a value for each row of a table: one of its own, or one that it looks up.
type column struct {
	name  string
	words vocabulary.Phrase
	typ   capture.Type
	table *table
	// expr is how a mapping reads it.
	expr string
	// origin is the column itself or, if it is looked up, the one that is read. via is then the reference that leads there.
	origin, via *column

	// values are empty for NULL, and counts leaves those out.
	values []string
	counts map[string]int
	// worded says that some value is no number, and dated that each is a time, whatever the type.
	worded, dated bool
	// target is the column that this one refers to, if any.
	target *column
	// choices are the values that the database holds it to, if it does.
	choices []string
	// captions spell out the values of a column that is derived from several.
	captions map[string]string

	// These are made on first use.
	figures []float64
	rowOf   map[string]int
	lookups map[*column]*column
}

// longestValue is more than any key, code or name. Longer text is cut.
const longestValue = 200

func (c *column) fill(values []string) {
	c.values, c.counts, c.worded = values, map[string]int{}, false
	c.figures, c.rowOf, c.lookups = nil, nil, nil
	for i, value := range values {
		if len(value) > longestValue {
			values[i] = strings.ToValidUTF8(strings.Clone(value[:longestValue]), "")
		}
		if value != "" {
			c.counts[values[i]]++
			c.worded = c.worded || !isNumber(value)
		}
	}
	c.dated = len(c.counts) > 0 && c != c.table.key && c.target == nil && c.all(looksLikeTime)
}

// looksLikeTime takes a number for a time only if that is of these decades.
func looksLikeTime(value string) bool {
	at, ok := mapping.ParseTime(value, time.UTC)
	return value == "0" || ok && (!isNumber(value) || at.Year() >= 2005 && at.Year() < 2040)
}

func (c *column) String() string { return c.origin.table.name + "." + c.origin.name }

func (c *column) distinct() []string { return slices.Sorted(maps.Keys(c.counts)) }

func (c *column) has(value string) bool { return c.counts[value] > 0 }

func (c *column) unique() bool { return c.table.rows > 0 && len(c.counts) == c.table.rows }

// share is the fraction of the distinct values that pass a test, or 0 if there are none.
func (c *column) share(test func(value string) bool) float64 {
	passed := 0
	for value := range c.counts {
		if test(value) {
			passed++
		}
	}
	return ratio(passed, len(c.counts))
}

func (c *column) all(test func(value string) bool) bool {
	for value := range c.counts {
		if !test(value) {
			return false
		}
	}
	return true
}

// mostValues is more distinct values than a column of codes or classes has.
const mostValues = 60

// firstValues returns some of the distinct values, in the order of their rows.
func (c *column) firstValues() (values []string) {
	for _, value := range c.values {
		if len(values) == min(len(c.counts), mostValues) {
			break
		}
		if value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// isNone reports whether a value is NULL, or the 0 that many apps write for it.
func isNone(value string) bool { return value == "" || value == "0" }

// given counts the rows that have a value other than none.
func (c *column) given() (n int) {
	for value, count := range c.counts {
		if !isNone(value) {
			n += count
		}
	}
	return n
}

func (c *column) isText() bool { return c.typ == capture.Text }

func (c *column) isTime() bool {
	return c.typ == capture.Clock || c.typ == capture.Instant || c.dated && c.given() > 0
}

// isFigure reports whether a column holds measurements. Some apps keep them as text.
func (c *column) isFigure() bool {
	numeric := c.typ == capture.Number || c.isText() && len(c.counts) > 0 && !c.worded
	measured := c.words.Has(vocabulary.Capacity, vocabulary.Volume, vocabulary.Bottles, vocabulary.Current) || sizeIn(c.words) > 0
	counted := measured && !slices.Contains(c.words, "id")
	return numeric && !c.isTime() && !slices.Contains(c.origin.table.keys, c.origin) &&
		c.target == nil && (!c.words.Has(vocabulary.Key) || counted)
}

func (c *column) isWhole() bool {
	return c.typ == capture.Number && c.all(func(value string) bool { return !strings.Contains(value, ".") })
}

// isProse tells remarks from codes and names.
func (c *column) isProse() bool {
	if c.words.Has(vocabulary.Note) && c.target == nil && 3*len(c.counts) > 2*c.given() {
		return true
	}
	return c.share(func(value string) bool { return len(value) > 70 || len(strings.Fields(value)) > 6 }) > 0.2
}

func isNumber(value string) bool {
	_, ok := number(value)
	return ok
}

func number(value string) (float64, bool) {
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, false
	}
	return n, true
}

// numbers has 0 for what is no number.
func (c *column) numbers() []float64 {
	if c.figures == nil {
		c.figures = collect(c.values, func(value string) float64 {
			n, _ := number(value)
			return n
		})
	}
	return c.figures
}

// row returns the first row that has a value, or -1.
func (c *column) row(value string) int {
	if c.rowOf == nil {
		c.rowOf = make(map[string]int, len(c.counts))
		for i, v := range slices.Backward(c.values) {
			c.rowOf[v] = i
		}
	}
	if i, ok := c.rowOf[value]; ok && value != "" {
		return i
	}
	return -1
}

// canLookUp reports whether a column refers to a primary key, as lookup needs.
func canLookUp(c *column) bool { return c.target != nil && c.target == c.target.table.key }

// lookUp returns a column of the rows that a reference points to.
func (c *column) lookUp(other *column) *column {
	if other.via != nil {
		return c.lookUp(other.via).lookUp(other.origin)
	}
	if c.lookups[other] != nil {
		return c.lookups[other]
	}
	seen := &column{name: other.name, words: other.words, typ: other.typ, table: c.table, origin: other, via: c, target: other.target}
	seen.expr = lookupExpr(other, c.expr)
	seen.fill(collect(c.values, func(key string) string {
		if row := c.target.row(key); row >= 0 {
			return other.values[row]
		}
		return ""
	}))
	if c.lookups == nil {
		c.lookups = map[*column]*column{}
	}
	c.lookups[other] = seen
	return seen
}

// spelledOut returns a column or, if it refers to a list, the name that it has there. It takes nil for none.
func spelledOut(c *column) *column {
	if c != nil && canLookUp(c) {
		if label := c.target.table.label((*column).isText); label != nil && label != c.target {
			return c.lookUp(label)
		}
	}
	return c
}

// captionOf returns what the list that a column refers to calls one of its values, or nothing.
func (c *column) captionOf(value string) string {
	if c.target == nil {
		return c.captions[value]
	}
	caption, row := c.target.table.caption(), c.target.row(value)
	if caption == nil || row < 0 {
		return ""
	}
	return untranslated(caption.values[row])
}

// untranslated returns one text of a name that is stored as JSON, with a text for each language.
func untranslated(value string) string {
	var texts map[string]string
	if !strings.HasPrefix(value, "{") || json.Unmarshal([]byte(value), &texts) != nil {
		return value
	}
	return cmp.Or(texts["en_US"], texts[firstOf(slices.Sorted(maps.Keys(texts)))])
}

// derived returns a column of text that an expression gives.
func derived(t *table, name, expr string, value func(row int) string) *column {
	c := &column{name: name, typ: capture.Text, table: t, expr: expr}
	c.origin = c
	values := make([]string, t.rows)
	for i := range values {
		values[i] = value(i)
	}
	c.fill(values)
	return c
}

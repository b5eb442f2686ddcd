package setup

import (
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// codeShare is the share of a field's values that are kinds of work.
func codeShare(f field) float64 {
	if !f.isText() || len(f.counts) > mostValues {
		return 0
	}
	return f.share(func(code string) bool { return vocabulary.KindOf(code) != "" })
}

// codeColumn returns the column that says what work a row records, or nil.
func codeColumn(t *table) *column {
	return best(t.columns, func(c *column) float64 {
		if c == t.key || c.isTime() || c.words.Has(vocabulary.Note, vocabulary.Vessel, vocabulary.Lot, vocabulary.Person, vocabulary.Unit, vocabulary.State, vocabulary.Side, vocabulary.From, vocabulary.To) {
			return 0
		}
		worded := c.words.Has(vocabulary.Class) || c.isText() && c.target == nil && c.words.Has(vocabulary.Log)
		return points(worded, 2) + 3*codeShare(spelledOut(c)) - 1.4
	})
}

// kinds adds the field that holds the app's codes, and a kind for each that was seen.
func (e *entry) kinds(code field) {
	e.field("kind", code)
	var known []setting
	var unknown []string
	values := code.firstValues()
	for _, value := range values {
		switch kind := vocabulary.KindOf(value); {
		case kind == "":
			unknown = append(unknown, value)
		case !strings.EqualFold(value, string(kind)):
			known = append(known, setting{key: value, value: string(kind)})
		}
	}
	e.nest("kinds", known)
	const choices = "receive, dispatch, transfer, blend, top, rack, filter, fine, sample, bottle, loss, adjust or ignore"
	if len(values) == 0 {
		e.doubt("No codes were seen in %s. Under `kinds`, give each of the app's codes one of %s.", code, choices)
	} else if len(unknown) > 0 {
		e.doubt("%s also holds %s. Such rows come up for review until `kinds` gives their code one of %s.", code, some(quoted(unknown)), choices)
	}
}

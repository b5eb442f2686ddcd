package draft

import (
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
)

// kindIn returns the kind of work that a code or a table's name speaks of, or nothing.
func kindIn(p phrase) ledger.Kind {
	for _, work := range works {
		if p.has(work.words) {
			return work.kind
		}
	}
	return ""
}

// kindOf also understands a code that is the beginning of the words of one kind, such as SOUT.
func kindOf(code string) (kind ledger.Kind) {
	if kind = kindIn(phraseOf(code)); kind != "" || len(code) < 3 {
		return kind
	}
	for _, work := range works {
		for word := range work.words {
			if strings.HasPrefix(word, fold(code)) {
				if kind != "" && kind != work.kind {
					return ""
				}
				kind = work.kind
			}
		}
	}
	return kind
}

// codeShare is the share of a field's values that are kinds of work.
func codeShare(f field) float64 {
	if !f.isText() || len(f.counts) > mostValues {
		return 0
	}
	return f.share(func(code string) bool { return kindOf(code) != "" })
}

// codeColumn returns the column that says what work a row records, or nil.
func codeColumn(t *table) *column {
	return best(t.columns, func(c *column) float64 {
		if c == t.key || c.isTime() || c.words.has(noteWords, vesselWords, lotWords, personWords, unitWords, stateWords, sideWords, fromWords, toWords) {
			return 0
		}
		worded := c.words.has(classWords) || c.isText() && c.target == nil && c.words.has(logWords)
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
		switch kind := kindOf(value); {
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

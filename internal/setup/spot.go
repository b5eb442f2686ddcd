package setup

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// A spot says which vessel each row of a table points to.
type spot struct {
	choices []choice
	// at has a vessel's number for each row, or -1.
	at []int
	// guessed says that only values speak for it.
	guessed bool
}

// choice is how a row points into one list of vessels.
type choice struct {
	list *vesselList
	// column holds the key. only is nil, unless another column says which list that is of.
	column *column
	only   *condition
}

func newSpot(choices ...choice) *spot {
	s := &spot{choices: choices, at: slices.Repeat([]int{-1}, choices[0].column.table.rows)}
	for _, c := range choices {
		for row, value := range c.column.values {
			if n := c.list.number(value); n >= 0 && (c.only == nil || c.only.hits[row]) {
				s.at[row] = n
			}
		}
	}
	return s
}

func (c choice) expr() string {
	if c.only != nil {
		return choose(c.only.String(), c.column.expr, "nil")
	}
	return c.column.pointer()
}

// named reports whether the column that leads to the vessel has one of these words. It is false for no spot.
func (s *spot) named(vocabularies ...vocabulary.Words) bool {
	return s != nil && slices.ContainsFunc(s.choices, func(c choice) bool {
		return c.column.words.Has(vocabularies...) || c.column.via != nil && c.column.via.words.Has(vocabularies...)
	})
}

func (s *spot) vessel(row int) int {
	if s == nil {
		return -1
	}
	return s.at[row]
}

// isGiven spells that a row names a vessel here.
func (s *spot) isGiven() string {
	given := collect(s.choices, func(c choice) string { return c.column.isSet("!=") })
	if len(given) == 1 {
		return given[0]
	}
	return "(" + strings.Join(given, " || ") + ")"
}

func (s *spot) uses(c *column) bool {
	return s != nil && slices.ContainsFunc(s.choices, func(ch choice) bool {
		return ch.column == c || ch.column.via == c || ch.only != nil && ch.only.column == c
	})
}

// spots returns the ways in which some columns of one table point to a vessel. Columns that
// point into different lists, and that no row has together, are one way.
func (c *cellar) spots(columns []*column) (spots []*spot) {
	spots = c.polymorphicSpots(columns)
	for _, l := range c.lists {
		for _, reference := range l.pointers(columns) {
			if slices.ContainsFunc(spots, func(s *spot) bool { return s.uses(reference) }) {
				continue
			}
			next := newSpot(choice{list: l, column: reference})
			if at := slices.IndexFunc(spots, next.complements); at >= 0 {
				spots[at] = newSpot(append(spots[at].choices, next.choices...)...)
			} else {
				spots = append(spots, next)
			}
		}
	}
	return spots
}

// pointers returns those of some columns that point into a list. Where it goes by name, a key is looked up.
func (l *vesselList) pointers(columns []*column) (pointers []*column) {
	for _, c := range columns {
		switch {
		case l.table == nil && slices.Contains(l.holders, c.origin), l.table != nil && c.target == l.identity:
			pointers = append(pointers, c)
		case canLookUp(c) && c.target.table == l.table:
			pointers = append(pointers, c.lookUp(l.identity))
		}
	}
	return pointers
}

func (s *spot) complements(other *spot) bool {
	sameList := slices.ContainsFunc(other.choices, func(c choice) bool { return s.exprIn(c.list) != "" })
	if sameList || s.named(vocabulary.From) != other.named(vocabulary.From) || s.named(vocabulary.To) != other.named(vocabulary.To) {
		return false
	}
	for row, at := range s.at {
		if at >= 0 && other.at[row] >= 0 {
			return false
		}
	}
	return true
}

// polymorphicSpots finds each key with a column beside it that names the key's table, as Rails and Laravel have it.
func (c *cellar) polymorphicSpots(columns []*column) (spots []*spot) {
	for _, sort := range filter(columns, (*column).isText, named(vocabulary.Class)) {
		subject := sort.words.Without(vocabulary.Class)
		key := firstOf(filter(columns, named(vocabulary.Key), func(k *column) bool { return k != sort && k.words.Covers(subject) }))
		if key == nil || len(c.lists) < 2 && key.target != nil {
			continue
		}
		var choices []choice
		for _, l := range filter(c.lists, func(l *vesselList) bool { return l.table != nil }) {
			names := filter(sort.firstValues(), func(value string) bool { return c.speech.PhraseOf(value).Covers(l.table.words) })
			if len(names) == 0 && len(c.lists) > 1 {
				names = c.spelledLike(sort, l)
			}
			if len(names) > 0 {
				choices = append(choices, choice{l, key, amongst(sort, names)})
			}
		}
		if len(choices) > 0 {
			spots = append(spots, newSpot(choices...))
		}
	}
	return spots
}

// spelledLike returns what a column of tables' names would call a list that no row of it has pointed to yet.
func (c *cellar) spelledLike(sort *column, l *vesselList) []string {
	for _, other := range c.tables() {
		seen, wanted := firstOf(other.words), firstOf(l.table.words)
		for _, value := range sort.firstValues() {
			at := strings.LastIndex(strings.ToLower(value), seen)
			if seen == "" || wanted == "" || at < 0 || at+len(seen) != len(value) {
				continue
			}
			if value[at:] != seen {
				wanted = strings.ToUpper(wanted[:1]) + wanted[1:]
			}
			return []string{value[:at] + wanted}
		}
	}
	return nil
}

// mostGuesses is how many columns of a table are tried as references on their values alone.
const mostGuesses = 5

// guessedSpots returns the columns of a table that nothing but their values shows to point to a vessel.
func (c *cellar) guessedSpots(t *table) (spots []*spot) {
	l := c.lists[0]
	if l.table == nil || len(c.lists) > 1 || t == l.table {
		return nil
	}
	fitting := t.where(func(k *column) bool { return k.couldReferTo(l.identity) })
	for _, k := range top(mostGuesses, fitting, func(k *column) float64 { return float64(len(k.counts)) }) {
		s := newSpot(choice{list: l, column: k})
		s.guessed, spots = true, append(spots, s)
	}
	return spots
}

// link adds a spot to an entry. It names the tables only where there is a choice.
func (c *cellar) link(e *entry, key string, exprOf func(*vesselList) string) {
	if len(c.lists) == 1 {
		e.text(key, exprOf(c.lists[0]))
		return
	}
	choices := &entry{}
	for _, l := range c.lists {
		choices.text(l.table.name, exprOf(l))
	}
	e.nest(key, choices.settings)
}

// exprIn reads the key of a vessel of one list. It is empty if the spot has none there.
func (s *spot) exprIn(l *vesselList) string {
	if s == nil {
		return ""
	}
	if at := slices.IndexFunc(s.choices, func(c choice) bool { return c.list == l }); at >= 0 {
		return s.choices[at].expr()
	}
	return ""
}

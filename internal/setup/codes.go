package setup

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// worksOf returns the work that a code stands for: as a person has shown it, or else by its caption or its own words.
func (a *App) worksOf(l *log, code *column, value string) []vocabulary.Work {
	if taught := a.taught(l.table, code, value); taught != nil {
		return taught
	}
	return a.worksIn(code, value)
}

func (a *App) worksIn(code *column, value string) []vocabulary.Work {
	caption := code.captionOf(value)
	works, known := a.works[caption+"\x00"+value]
	if known {
		return works
	}
	works = a.speech.WorksIn(caption)
	if works == nil && (caption == "" || len(value) > 4) {
		works = a.speech.WorksIn(value)
	}
	a.works[caption+"\x00"+value] = works
	return works
}

// worksShare is the share of a column's values that are codes of work.
func (a *App) worksShare(c *column) float64 {
	if !c.isText() && c.target == nil || !c.isCode() {
		return 0
	}
	values := c.known()
	return ratio(len(filter(values, func(value string) bool { return len(a.worksIn(c, value)) > 0 })), len(values))
}

// isCode tells the few codes of a column from running numbers, names and prose.
func (c *column) isCode() bool {
	if c.origin == c.origin.table.key || c.isTime() || len(c.counts) > mostValues || c.typ == capture.Bool || c.isProse() {
		return false
	}
	if c.target != nil {
		list := c.target.table
		return list.rows <= 2*mostValues && !list.words.Has(vocabulary.Person, vocabulary.Outside, vocabulary.Vessel, vocabulary.Unit) &&
			(list.words.Has(vocabulary.Class) || !list.words.Has(vocabulary.Lot, vocabulary.Article) && list.first((*column).isTime) == nil)
	}
	numbered := c.worded && c.share(func(value string) bool { return runningNumber().MatchString(value) }) > 0.5
	return !numbered && (c.isText() || c.isCategory(mostValues))
}

var runningNumber = pattern(`\d{3}|\pL{3}[ #/-]+\d+$`)

// codeOf returns the column that says what work a row records, or nil.
func (c *cellar) codeOf(l *log) *column {
	if outside := c.outsideCode(l); outside != nil && !slices.ContainsFunc(l.columns(), func(k *column) bool { return c.worksShare(k) >= 0.5 }) {
		return outside
	}
	side := c.sideOf(l)
	code := best(l.columns(), func(k *column) float64 {
		about := k.words.Has(vocabulary.Vessel, vocabulary.Lot, vocabulary.Person, vocabulary.Unit, vocabulary.State, vocabulary.Side, vocabulary.From, vocabulary.To)
		passing := k.words.Has(vocabulary.State) && c.worksOfTable(l) != nil
		taken := l.shapes[0].uses(k) && !l.shapes[0].to.guessed || side != nil && side.column == k
		if passing || taken || k.isTyped() || !k.isCode() || about && c.worksShare(k) < 0.7 {
			return 0
		}
		worded := k.words.Has(vocabulary.Class) || k.words.Has(vocabulary.Log) && !k.words.Has(vocabulary.Key)
		return 3*c.worksShare(k) +
			points(worded, 2) +
			points(l.isShapedBy(k), 1.5) +
			points(c.tellsJobsApart(k), 2) +
			points(k.target != nil, 0.2) + float64(len(k.counts))/1000 -
			points(10*k.given() < 7*k.table.rows && k.counts["0"] == 0, 2) -
			points(about, 1) - 1.4
	})
	if code == nil {
		return c.leadingCode(l.table)
	}
	if code.target == nil {
		code.target = c.captionsFor(code)
	}
	return code
}

// isShapedBy reports whether the rows with one value of a column nearly all name their vessels in the same way.
func (l *log) isShapedBy(k *column) bool {
	s := l.shapes[0]
	if s.from == nil || len(k.counts) < 3 || 2*len(k.counts) > l.table.rows {
		return false
	}
	counts, overall := map[string]*[4]int{}, [4]int{}
	for row, value := range k.values {
		if counts[value] == nil {
			counts[value] = &[4]int{}
		}
		way := int(points(s.from.at[row] >= 0, 1) + points(s.to.at[row] >= 0, 2))
		counts[value][way]++
		overall[way]++
	}
	usual := 0
	for _, ways := range counts {
		usual += slices.Max(ways[:])
	}
	return ratio(usual, l.table.rows) >= 0.95 && ratio(slices.Max(overall[:]), l.table.rows) < 0.9
}

// captionsFor returns the key of the table that spells some codes out, if nothing says that they refer to it.
func (c *cellar) captionsFor(code *column) *column {
	list := best(c.App.tables, func(list *table) float64 {
		if list.key == nil || list.key.typ != code.typ || list.rows > 2*mostValues || list.caption() == nil {
			return 0
		}
		if len(code.counts) == 0 || !code.all(list.key.has) {
			return 0
		}
		return list.caption().share(func(caption string) bool { return len(c.speech.WorksIn(caption)) > 0 }) - 0.5
	})
	if list == nil {
		return nil
	}
	return list.key
}

// outsideCode is for double-entry systems, in which the place outside the cellar says what work a row is.
func (c *cellar) outsideCode(l *log) *column {
	s := l.shapes[0]
	if s.from == nil || c.outside(s.from) == nil || c.outside(s.to) == nil {
		return nil
	}
	from, to := s.from.choices[0], s.to.choices[0]
	left, entered := from.column.lookUp(from.list.name), to.column.lookUp(to.list.name)
	expr := choose(from.only.opposite().String(), left.expr, choose(to.only.opposite().String(), entered.expr, `"transfer"`))
	return derived(l.table, "kind", expr, func(row int) string {
		switch {
		case s.from.at[row] < 0:
			return left.values[row]
		case s.to.at[row] < 0:
			return entered.values[row]
		}
		return "transfer"
	})
}

// isTyped reports whether a column has what people type of a job, and no choice from a list.
func (c *column) isTyped() bool {
	typed := c.words.Has(vocabulary.Note, vocabulary.Name, vocabulary.Description) && !slices.Contains(c.words, "reason")
	return typed && c.target == nil && !c.words.Has(vocabulary.Class, vocabulary.Log) && 8*len(c.counts) > c.given()
}

var endsInNumber = pattern(`^\pL+ .*\d$`)

// leadingCode is for apps that write the work and then its document's number, as in "Bottling 17". It may return nil.
func (c *cellar) leadingCode(t *table) *column {
	numbered := t.where((*column).isText, func(k *column) bool {
		return k.target == nil && 10*len(filter(k.values, endsInNumber().MatchString)) >= 6*t.rows
	})
	firstWords := collect(numbered, func(k *column) *column {
		return derived(t, k.name, "split("+k.expr+` ?? "", " ")[0]`, func(row int) string { return firstOf(strings.Split(k.values[row], " ")) })
	})
	return best(firstWords, func(k *column) float64 { return points(3*len(k.counts) <= t.rows, c.worksShare(k)-0.35) })
}

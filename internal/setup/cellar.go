package setup

import (
	"cmp"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// cellar is one idea of what an app's vessels are. They are numbered through all its lists.
type cellar struct {
	*investigation
	lists []*vesselList
	names []string
	// stocked is what the stock report says of each vessel, or nil without one.
	stocked *goal
	// prior is how much speaks for it, before any volume is looked at.
	prior float64
	logs  []*log
}

// vesselList is a table of vessels or, if that is nil, the names that some columns hold.
type vesselList struct {
	table *table
	// name is what people call a vessel, and identity what other rows point to.
	name, identity *column
	// first is the number of its first vessel.
	first int
	// Without a table, these are the columns that hold a vessel's name, and each name's number.
	holders []*column
	numbers map[string]int
	// hidden are the rows that are no vessels of this winery's.
	hidden []*condition
}

const (
	// mostCellars are tried.
	mostCellars = 4
	// surelyVessels is the score at which a table lists vessels beside another that does.
	surelyVessels = 4
)

// cellars returns the likeliest ideas of what the vessels are.
func (in *investigation) cellars() (all []*cellar) {
	seeds := top(mostCellars, filter(in.tables, func(t *table) bool { return in.vesselScore(t) >= 1.5 }), in.vesselScore)
	// Beside a table that plainly lists vessels, a chance likeness is none.
	seeds = filter(seeds, func(t *table) bool { return in.vesselScore(t) >= min(in.vesselScore(seeds[0]), 6)-3 })
	sure := filter(in.tables, func(t *table) bool {
		return in.vesselScore(t) >= surelyVessels || in.vesselScore(t) >= 3 && t.words.Only(vocabulary.Vessel)
	})
	for _, seed := range seeds {
		tables := filter(in.tables, func(t *table) bool { return t == seed || slices.Contains(sure, t) && in.standsBeside(t, seed) })
		if !slices.ContainsFunc(all, func(c *cellar) bool { return slices.Equal(c.tables(), tables) }) {
			all = append(all, in.newCellar(in.vesselScore(seed), collect(tables, in.listOf)...))
		}
	}
	if names := in.listOfNames(); names != nil {
		all = append(all, in.newCellar(2.5+in.stock.evidence(names.name), names))
	}
	return all
}

// vesselScore weighs a table's name, its rows, and what other tables do with them.
func (in *investigation) vesselScore(t *table) float64 {
	if score, known := in.vesselScores[t]; known {
		return score
	}
	name := in.nameOf(t)
	if name == nil {
		return 0
	}
	// A tank is named in two columns of a log, and so is the user who began and who ended a job.
	twice := func(c *column) bool {
		return len(c.table.where(refersTo(t))) > 1 && c.table.first((*column).isFigure) != nil
	}
	score := points(t.words.Has(vocabulary.Vessel), 3) +
		points(t.words.Has(vocabulary.Warehouse), 2) -
		points(in.isNamedOtherwise(t), 3) -
		points(t.words.Has(vocabulary.Class), 2) +
		points(!t.words.Has(vocabulary.Vessel) && isVesselsName(name), 2) +
		points(namedCapacity(t) != nil, 2) +
		points(namedCapacity(t) == nil && t.first(looksLikeSizes) != nil, 1.5) +
		points(t.first(in.namesVessels) != nil, 2) +
		points(slices.ContainsFunc(t.referrers, named(vocabulary.Vessel)), 1.5) +
		points(slices.ContainsFunc(t.referrers, twice), 1.5) +
		points(in.wasNamed(name), 3)
	in.vesselScores[t] = min(score, 6) + in.stock.evidence(name)
	return in.vesselScores[t]
}

// isNamedOtherwise reports whether a table's name says that its rows are no vessels, as in tank_types.
func (in *investigation) isNamedOtherwise(t *table) bool {
	words, name := t.words, withoutSchema(t.name)
	ofWork := len(name) > 5 && in.speech.WorksIn(name) != nil // A short name may clip any word.
	return words.Has(vocabulary.Class, vocabulary.Log, vocabulary.Sensor, vocabulary.Aside) ||
		words.Has(vocabulary.Person, vocabulary.Bottles, vocabulary.State, vocabulary.Material) ||
		words.Has(vocabulary.Hold) && !words.Has(vocabulary.Warehouse) ||
		words.Has(vocabulary.Lot, vocabulary.Article) && !words.Has(vocabulary.Vessel) ||
		ofWork && !words.Has(vocabulary.Vessel, vocabulary.Warehouse)
}

// standsBeside reports whether a table lists further vessels, and is not merely about those of another.
func (in *investigation) standsBeside(t, other *table) bool {
	linked := t.first(refersTo(other)) != nil || other.first(refersTo(t)) != nil
	plainly := func(t *table) bool {
		return t.words.Has(vocabulary.Vessel) && t.words.Only(vocabulary.Vessel)
	}
	sameNames := in.nameOf(t).share(func(name string) bool { return in.nameOf(other).counts[name] > 0 }) > 0.5 && in.nameOf(t).worded
	ofVessels := func(t *table) bool {
		return t.words.Has(vocabulary.Vessel) || isVesselsName(in.nameOf(t)) || in.stock.evidence(in.nameOf(t)) > 0
	}
	return !sameNames && (!linked || plainly(t) && plainly(other)) && ofVessels(t) && ofVessels(other)
}

// nameOf returns the column that the stock report calls a table's rows by, or else their label.
func (in *investigation) nameOf(t *table) *column {
	label := withClass(t.label())
	reported := best(append(slices.Clone(t.columns), label), func(c *column) float64 {
		evidence := in.stock.evidence(c)
		if evidence == 0 || c.target != nil && c != t.key || 10*len(c.counts) < 9*c.given() {
			return 0
		}
		return evidence + points(c == label, 0.01)
	})
	return cmp.Or(reported, label, t.key)
}

// isVesselsName reports whether a row's own name is such as its barrel_number.
func isVesselsName(name *column) bool {
	return name.words.Has(vocabulary.Vessel) && name.words.Has(vocabulary.Code, vocabulary.Name) && name.target == nil && name.unique()
}

// withClass puts a vessel's class before a number that others have too, as in FV1 and BBT1. It takes nil for none.
func withClass(number *column) *column {
	if number == nil || number.worded || number.unique() || number.table.rows == 0 {
		return number
	}
	t := number.table
	for _, class := range t.where((*column).isText, named(vocabulary.Class)) {
		name := derived(t, number.name, class.expr+" + string("+number.expr+")", func(row int) string { return class.values[row] + number.values[row] })
		if name.unique() {
			return name
		}
	}
	return number
}

// namesVessels reports whether a column holds the likes of "Tank 4" or "barrel", as the row's own name or class.
func (in *investigation) namesVessels(c *column) bool {
	return c.target == nil && !c.words.Has(vocabulary.Vessel) && !c.isProse() && in.says(c, vocabulary.Vessel) >= 0.5
}

func (in *investigation) listOf(t *table) *vesselList {
	l := &vesselList{table: t, name: in.nameOf(t)}
	votes := map[*column]float64{}
	for _, reference := range t.referrers {
		votes[reference.target] += points(reference.table.first((*column).isFigure) != nil, float64(reference.given())) + 1
	}
	l.identity = cmp.Or(best(t.columns, func(c *column) float64 { return votes[c] + points(c == t.key, 0.5) }), l.name)
	return l
}

// listOfNames is for apps that have no table of vessels, and write a vessel's name wherever they mean it.
func (in *investigation) listOfNames() *vesselList {
	var free []*column
	for _, t := range in.tables {
		free = append(free, t.where(func(c *column) bool {
			aboutVessel := c.words.Has(vocabulary.Class, vocabulary.Capacity, vocabulary.Note, vocabulary.State) || c.words.Has(vocabulary.OtherFigure)
			return c.target == nil && c != t.key && !c.isTime() && !soundsLikeVolume(c) && !aboutVessel && in.vesselScore(t) < surelyVessels
		})...)
	}
	called := func(c *column) bool {
		return c.words.Has(vocabulary.Vessel, vocabulary.Warehouse) && (c.isText() || c.words.Has(vocabulary.Key))
	}
	seed := best(free, func(c *column) float64 { return in.stock.evidence(c) + points(called(c), 1+float64(len(c.counts))/1e6) })
	if seed == nil {
		return nil
	}
	holders := filter(free, func(c *column) bool {
		shared := c.worded && c.share(func(name string) bool { return seed.counts[name] > 0 }) >= 0.5
		return c == seed || c.typ == seed.typ && (called(c) || shared)
	})
	return &vesselList{name: seed, holders: holders, numbers: map[string]int{}}
}

func (in *investigation) newCellar(prior float64, lists ...*vesselList) *cellar {
	c := &cellar{investigation: in, lists: lists, prior: prior}
	for _, l := range lists {
		l.first = len(c.names)
		if l.table != nil {
			c.names = append(c.names, l.name.values...)
		}
		for _, holder := range l.holders {
			for _, name := range holder.distinct() {
				if _, known := l.numbers[name]; !known {
					l.numbers[name], c.names = len(c.names), append(c.names, name)
				}
			}
		}
	}
	c.stocked = in.stock.goalFor(c.names)
	return c
}

func (c *cellar) tables() []*table {
	return filter(collect(c.lists, func(l *vesselList) *table { return l.table }), func(t *table) bool { return t != nil })
}

// listed returns a table's list, or nil if its rows are no vessels.
func (c *cellar) listed(t *table) *vesselList {
	return firstOf(filter(c.lists, func(l *vesselList) bool { return l.table == t }))
}

// number returns the vessel that a value points to, or -1.
func (l *vesselList) number(value string) int {
	if n, ok := l.numbers[value]; ok {
		return n
	}
	if l.table == nil || l.identity.row(value) < 0 {
		return -1
	}
	return l.first + l.identity.row(value)
}

func namedCapacity(t *table) *column {
	return t.first((*column).isFigure, named(vocabulary.Capacity), not(named(vocabulary.Temperature, vocabulary.OtherFigure, vocabulary.Alcohol)))
}

// looksLikeSizes reports whether figures recur or are round, as those of things that are bought.
func looksLikeSizes(c *column) bool {
	if !c.isFigure() || c.words.Has(vocabulary.OtherFigure, vocabulary.Current, vocabulary.Vintage) || 2*c.given() <= c.table.rows {
		return false
	}
	round := func(value string) bool {
		n, _ := number(value)
		return n > 0 && (math.Mod(n, 5) == 0 || c.counts[value] > 1)
	}
	return c.counts["0"] <= c.table.rows/3 && slices.Max(c.numbers()) >= 20 && c.share(round) >= 0.6 && !isYears(c)
}

func isYears(c *column) bool {
	return c.given() > 0 && c.all(func(value string) bool { return value == "0" || len(value) == 4 && value > "1970" && value < "2040" }) &&
		c.share(func(value string) bool { return value != "2000" && value != "0" }) > 0
}

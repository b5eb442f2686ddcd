package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// A log is a table that may record work, with all the ways in which it might be read.
type log struct {
	table *table
	// heading is the reference from a line to its job, or nil.
	heading *column
	// The first of shapes, and of quantities, is what the names suggest.
	shapes     []shape
	quantities []*quantity
	// code says what work a row is, and codes has a condition for each of its values. It may be nil.
	code  *column
	codes []*condition
	// prior is how much speaks for it, before it is added up.
	prior float64
}

// shape is the vessels that a row takes wine from and to. A log with one vessel to a row has only to.
type shape struct{ from, to *spot }

func (s shape) spots() []*spot {
	return filter([]*spot{s.from, s.to}, func(s *spot) bool { return s != nil })
}

func (s shape) uses(c *column) bool { return s.from.uses(c) || s.to.uses(c) }

const (
	// mostLogs of a cellar are added up.
	mostLogs = 16
	// likelyLog is the prior from which a table is taken for a log unless the volumes deny it.
	likelyLog = 2.5
)

func (c *cellar) findLogs() (logs []*log) {
	for _, t := range c.App.tables {
		if l := c.logOf(t); l != nil {
			logs = append(logs, l)
		}
	}
	// Lines that take a vessel from their heading have its wine too, and it must not count twice.
	for _, lines := range filter(logs, func(l *log) bool { return l.heading != nil }) {
		heading := firstOf(filter(logs, func(l *log) bool { return l.table == lines.heading.target.table }))
		s := lines.shapes[0]
		sharesVessels := s.from != nil && s.from.uses(lines.heading) != s.to.uses(lines.heading)
		switch {
		case heading == nil || heading.prior < likelyLog:
		case sharesVessels && lines.prior >= likelyLog && lines.quantities[0].figure != nil:
			heading.prior = min(heading.prior, likelyLog-1)
		case heading.quantities[0].prior > 1:
			lines.prior = min(lines.prior, likelyLog-1)
		default:
			heading.prior = min(heading.prior, likelyLog-1)
		}
	}
	return top(mostLogs, logs, func(l *log) float64 { return l.prior })
}

func (c *cellar) logOf(t *table) *log {
	if c.listed(t) != nil || t.words.Has(vocabulary.Article) && t.words.Only(vocabulary.Article, vocabulary.Hold) {
		return nil
	}
	l := &log{table: t, heading: c.headingOf(t)}
	if l.shapes = c.shapesOf(l); len(l.shapes) == 0 {
		return nil
	}
	l.setCode(c.codeOf(l))
	if l.quantities = c.quantitiesOf(l); len(l.quantities) == 0 {
		return nil
	}
	l.prior = c.logPrior(l)
	return l
}

func (l *log) setCode(code *column) {
	if l.code = code; code != nil {
		l.codes = collect(inOrder(slices.Concat(code.known(), code.distinct())), func(value string) *condition { return equals(code, value) })
	}
}

// columns returns a log's own columns, and then those of its heading.
func (l *log) columns() []*column {
	if l.heading == nil {
		return l.table.columns
	}
	return append(slices.Clone(l.table.columns), collect(l.heading.target.table.columns, l.heading.lookUp)...)
}

// things are what a row refers to, and is no line of.
var things = vocabulary.Union(vocabulary.Vessel, vocabulary.Lot, vocabulary.Person, vocabulary.Article, vocabulary.Outside,
	vocabulary.Tenant, vocabulary.Hold)

// headingOf returns the reference from a line of a job to the job, or nil.
func (c *cellar) headingOf(t *table) *column {
	usual := func(k *column) bool { return 2*k.given() > t.rows }
	dated := t.first((*column).isTime, not(named(vocabulary.Created, vocabulary.Changed)), usual) != nil
	return best(t.where(canLookUp), func(reference *column) float64 {
		job := reference.target.table
		if job == t || c.listed(job) != nil || job.words.Has(vocabulary.Class) || workTime(job.columns) == nil {
			return 0
		}
		isThing := job.words.Has(things)
		worded := job.words.Has(vocabulary.Log, vocabulary.Document) || len(c.speech.WorksIn(withoutSchema(job.name))) > 0
		if isThing && !worded || 2*reference.given() < t.rows {
			return 0
		}
		coded := job.first(func(k *column) bool { return c.worksShare(k) >= 0.5 }) != nil
		// A row with a date of its own is a job by itself, unless it is named after another.
		if dated && !t.words.Covers(job.words) && !job.words.Has(vocabulary.Document) && (!coded || isThing) {
			return 0
		}
		return points(worded, 1) +
			points(coded, 1) +
			points(t.words.Covers(job.words), 1) +
			points(t.first((*column).isTime) == nil && len(job.referrers) <= 2, 0.5)
	})
}

// shapesOf returns the ways in which a log's rows may name vessels: themselves, through their heading or through their lots.
func (c *cellar) shapesOf(l *log) (shapes []shape) {
	through := func(reference *column) []*spot {
		return c.spots(collect(reference.target.table.columns, reference.lookUp))
	}
	spots := c.spots(l.table.columns)
	switch {
	case len(spots) == 1 && l.heading != nil && len(through(l.heading)) == 1:
		spots = append(spots, through(l.heading)...)
	case len(spots) == 0:
		for _, reference := range l.table.where(canLookUp, not(refersTo(l.table)), not(named(vocabulary.Person))) {
			if !reference.target.table.listsArticles() { // An article's place is only where it usually lies.
				spots = append(spots, through(reference)...)
			}
		}
	}
	if len(spots) < 2 && workTime(l.columns()) != nil {
		spots = append(spots, c.guessedSpots(l.table)...)
	}
	spots = collect(spots[:min(len(spots), mostGuesses)], c.withinCellar)
	for _, from := range spots {
		for _, to := range spots {
			if from != to {
				shapes = append(shapes, shape{from, to})
			}
		}
	}
	for _, only := range spots {
		shapes = append(shapes, shape{to: only})
	}
	return top(len(shapes), shapes, func(s shape) float64 {
		guessed := s.to.guessed || s.from != nil && s.from.guessed
		return points(s.from != nil, 2) -
			points(guessed, 5) +
			points(s.from.named(vocabulary.From), 1) +
			points(s.to.named(vocabulary.To), 1) -
			points(s.from.named(vocabulary.To), 1) -
			points(s.to.named(vocabulary.From), 1) + c.watchedWay(l.table, s)/2
	})
}

// borrows reports whether a shape has a vessel from another row than the log's own or its heading.
func (l *log) borrows(s shape) bool {
	return slices.ContainsFunc(s.spots(), func(s *spot) bool {
		via := s.choices[0].column.via
		return via != nil && via != l.heading && via.target.table != s.choices[0].list.table
	})
}

// withinCellar makes a spot point to no vessel where it points to a place outside.
func (c *cellar) withinCellar(s *spot) *spot {
	outside := c.outside(s)
	if outside == nil || s.choices[0].only != nil {
		return s
	}
	narrowed := s.choices[0]
	narrowed.only = outside[0].opposite()
	return newSpot(narrowed)
}

func (c *cellar) logPrior(l *log) float64 {
	first, words := l.shapes[0], l.table.words
	if l.heading != nil {
		words = slices.Concat(words, l.heading.target.table.words)
	}
	works := c.worksOfTable(l)
	coded := l.code != nil && c.worksShare(l.code) >= 0.4
	treats := slices.Contains(works, vocabulary.Ignore)
	moves := slices.ContainsFunc(works, func(w vocabulary.Work) bool {
		return w != vocabulary.Ignore && (!treats || ledger.Kind(w) != ledger.KindAdjust)
	})
	prior := points(first.from != nil, 2) +
		points(coded, 2) +
		points(moves, 2) +
		points(words.Has(vocabulary.Log), 1.5) +
		points(l.quantities[0].prior >= 1.9, 1) -
		points(l.table.words.Without(vocabulary.Document).Has(vocabulary.Aside, vocabulary.Sensor), 3) -
		points(len(works) > 0 && !moves, 4) -
		points(l.quantities[0].prior < 0, 2) +
		points(c.wasWritten(l.table), 4) +
		points(first.from == nil && isSigned(l.quantities[0].volumes) && workTime(l.columns()) != nil, 1.5)
	prior -= points(l.table.words.Has(vocabulary.Supplies, vocabulary.Material), 5)
	// Where a lot lies today says little of what a row did, unless it is named as work.
	if l.borrows(first) && (!moves && !coded || l.quantities[0].figure == nil) {
		return min(prior, likelyLog-1)
	}
	if first.to.guessed {
		return min(prior/2, likelyLog-0.5)
	}
	return prior
}

// worksOfTable returns the work that a log's name speaks of, or its heading's.
func (c *cellar) worksOfTable(l *log) []vocabulary.Work {
	if taught := c.taught(l.table, nil, ""); taught != nil && l.code == nil {
		return taught
	}
	works := c.speech.WorksIn(withoutSchema(l.table.name))
	if works == nil && l.heading != nil {
		works = c.speech.WorksIn(withoutSchema(l.heading.target.table.name))
	}
	if works == nil && bottled(l.table) != nil {
		return []vocabulary.Work{vocabulary.Work(ledger.KindBottle)}
	}
	// As the name of a table, these say only that it is about stock.
	general := l.table.words.Has(vocabulary.Log) && l.table.words.Has(vocabulary.Hold)
	return filter(works, func(w vocabulary.Work) bool {
		return !general || w != vocabulary.Work(ledger.KindAdjust) && w != vocabulary.Work(ledger.KindTransfer)
	})
}

// isSigned reports whether more than a few figures are negative.
func isSigned(figures []float64) bool {
	return 8*len(filter(figures, func(n float64) bool { return n < 0 })) > len(figures)
}

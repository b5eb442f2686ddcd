package setup

import (
	"cmp"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// A quantity is a way to read how much wine a row of a log moved.
type quantity struct {
	// volumes arrive, and losses leave on top of them. Both are in litres if there are units.
	volumes, losses []float64
	// volume and loss are expressions. If left is set, each vessel has a figure of its own: that, and volume.
	volume, loss, left string
	// figure is the column that the unit goes by, or nil if the log has no figure.
	figure *column
	units  *unitColumn
	size   float64
	prior  float64
	why    string
}

const (
	// mostFigures of a log are combined with each other.
	mostFigures = 8
	// mostLost is the greatest share of a job's wine that is taken for its loss.
	mostLost = 0.25
)

// quantitiesOf returns the ways to read a log's figures, the likeliest first.
func (c *cellar) quantitiesOf(l *log) (all []*quantity) {
	first := l.shapes[0]
	isLoss := slices.Contains(c.worksOfTable(l), vocabulary.Work(ledger.KindLoss)) && first.from == nil
	prior := func(k *column) float64 {
		return figurePrior(k, isLoss) +
			points(c.watchedSize(k) > 0, 3) -
			points(slices.ContainsFunc(l.shapes, func(s shape) bool { return s.uses(k) }), 1)
	}
	free := func(k *column) bool { return k != l.code && (first.to.guessed || !first.uses(k)) }
	figures := top(mostFigures, l.table.where((*column).isFigure, free), prior)
	for _, a := range figures {
		all = append(all, plain(a, prior(a)))
		for _, b := range figures {
			if a != b {
				all = append(all, withLoss(plain(a, prior(a)), b)...)
			}
			if a != b && first.from != nil {
				all = append(all, leftAndArrived(a, b, min(prior(a), prior(b)))...)
			}
			if a != b && (first.from == nil || first.to.guessed) {
				all = append(all, differences(a, b, min(prior(a), prior(b)))...)
			}
		}
	}
	if first.from != nil {
		all = append(all, sided(figures)...)
		all = append(all, &quantity{volumes: make([]float64, l.table.rows), losses: make([]float64, l.table.rows), prior: 0.1})
	}
	all = top(4*mostFigures, append(all, bottled(l.table)...), func(q *quantity) float64 { return q.prior })
	for _, q := range filter(all, func(q *quantity) bool { return q.figure != nil && q.size == 0 }) {
		q.size = cmp.Or(c.watchedSize(q.figure), sizeIn(q.figure.words))
		if q.units = c.unitsOf(q.figure, c.tables()...); q.units != nil {
			q.volumes, q.losses, q.size = q.units.inLitres(q.volumes), q.units.inLitres(q.losses), 1
		}
	}
	return all
}

func figurePrior(c *column, ofLosses bool) float64 {
	running := c.unique() && c.table.rows > 5 && c.isWhole() && slices.IsSorted(c.numbers())
	lost := c.words.Has(vocabulary.Loss)
	return points(soundsLikeVolume(c) || lost && ofLosses, 2) +
		points(c.words.Has(vocabulary.Current), 0.5) -
		points(running, 2) -
		points(c.words.Has(vocabulary.Planned, vocabulary.Expected, vocabulary.Before, vocabulary.After), 1.5) -
		points(c.words.Has(vocabulary.OtherFigure, vocabulary.Bottles, vocabulary.Temperature, vocabulary.Alcohol, vocabulary.Capacity), 2.5) -
		points(c.isCategory(fewValues) && c.table.rows > 2*fewValues, 0.8) -
		points(lost && !ofLosses, 1.5) -
		points(c.table.rows > 0 && c.given() == 0, 1)
}

func combine(a, b []float64, with func(a, b float64) float64) []float64 {
	all := make([]float64, len(a))
	for i := range all {
		all[i] = with(a[i], b[i])
	}
	return all
}

func minus(a, b float64) float64 { return a - b }

// howOften returns the share of the rows with two figures in which those pass a test, and how many such rows there are.
func howOften(a, b []float64, test func(a, b float64) bool) (share float64, rows int) {
	passed := 0
	for i := range a {
		if a[i] != 0 && b[i] != 0 {
			rows++
			passed += int(points(test(math.Abs(a[i]), math.Abs(b[i])), 1))
		}
	}
	return ratio(passed, rows), rows
}

func plain(c *column, prior float64) *quantity {
	return &quantity{volumes: c.numbers(), losses: make([]float64, c.table.rows), volume: c.expr, figure: c, prior: prior}
}

// leftAndArrived reads two figures as what left one vessel and what entered the other, if the second is a little less.
func leftAndArrived(a, b *column, prior float64) []*quantity {
	nearly, both := howOften(a.numbers(), b.numbers(), func(a, b float64) bool { return b <= a && b >= (1-mostLost)*a })
	if slices.Equal(a.values, b.values) && both > 0 ||
		nearly < 0.9 && (both > 0 || !a.words.Has(vocabulary.Out) || !b.words.Has(vocabulary.In)) {
		return nil
	}
	q := twoFigures(a.numbers(), b.numbers(), a.term(), b.term(), b)
	q.prior = prior - 0.3 + points(a.words.Has(vocabulary.Out) || b.words.Has(vocabulary.In), 0.8)
	return []*quantity{q}
}

// differences reads a vessel's change as one figure less another, if they may be wine in and out, or after and before.
func differences(a, b *column, prior float64) []*quantity {
	_, both := howOften(a.numbers(), b.numbers(), func(_, _ float64) bool { return true })
	beside := math.Abs(float64(slices.Index(a.table.columns, a)-slices.Index(a.table.columns, b))) == 1
	difference := &quantity{
		volumes: combine(a.numbers(), b.numbers(), minus), losses: make([]float64, a.table.rows), volume: a.orZero() + " - " + b.orZero(), figure: a,
	}
	switch {
	case a.words.Has(vocabulary.In) && b.words.Has(vocabulary.Out) && both == 0:
		difference.prior, difference.why = 3, "a row has wine in or wine out"
	case a.words.Has(vocabulary.After) && b.words.Has(vocabulary.Before):
		difference.prior, difference.why = 1.9, "the volume after, less that before"
	case !isMeasure(a) && !soundsLikeVolume(a) || !isMeasure(b) && !soundsLikeVolume(b):
		return nil
	case both == 0 && a.given() > 0 && b.given() > 0 && 10*(a.given()+b.given()) >= 9*a.table.rows:
		difference.prior, difference.why = 1+points(a.numbers()[0] > 0, 0.2), "each row has just one of these"
	case beside:
		difference.prior = min(prior, 0) - 0.5
	default:
		return nil
	}
	return []*quantity{difference}
}

// withLoss returns a quantity with a loss on top of it, and with one that is a part of it, if a figure can be its loss.
func withLoss(q *quantity, loss *column) []*quantity {
	factor := 1.0
	if own, other := cmp.Or(q.size, sizeIn(q.figure.words)), sizeIn(loss.words); own > 0 && other > 0 {
		factor = other / own
	}
	losses := collect(loss.numbers(), func(n float64) float64 { return n * factor })
	small, both := howOften(q.volumes, losses, func(volume, lost float64) bool { return lost <= mostLost*volume })
	called := loss.words.Has(vocabulary.Loss) && !loss.words.Has(vocabulary.OtherFigure)
	if !called && (small < 0.9 || both == 0 || loss.words.Has(vocabulary.OtherFigure, vocabulary.Alcohol, vocabulary.Temperature)) {
		return nil
	}
	onTop := *q
	onTop.losses, onTop.loss, onTop.prior = losses, loss.expr, q.prior-0.6+points(called, 1.2)
	if factor != 1 {
		onTop.loss = times(loss.term(), factor)
	}
	onTop.why = "the loss leaves on top of it"
	within := onTop
	within.volumes, within.prior, within.why = combine(q.volumes, losses, minus), onTop.prior-0.1, "the log's figure includes the loss"
	within.volume = q.figure.term() + " - " + times(loss.orZero(), factor)
	if q.volume != q.figure.expr {
		return []*quantity{&onTop}
	}
	return []*quantity{&onTop, &within}
}

func twoFigures(left, arrived []float64, leftExpr, arrivedExpr string, figure *column) *quantity {
	return &quantity{
		volumes: combine(left, arrived, func(left, arrived float64) float64 { return cmp.Or(arrived, left) }),
		losses:  combine(left, arrived, func(left, arrived float64) float64 { return points(left != 0 && arrived != 0, left-arrived) }),
		left:    leftExpr, volume: arrivedExpr, figure: figure, why: "each vessel has a figure of its own",
	}
}

// sided finds logs that have each vessel's volume before and after: one falls by about what the other rises.
func sided(figures []*column) (all []*quantity) {
	type change struct {
		more, less *column
		by         []float64
	}
	const rowsTried = 300
	var changes []change
	for _, more := range figures {
		for _, less := range filter(figures, func(c *column) bool { return c != more }) {
			by := combine(more.numbers()[:min(more.table.rows, rowsTried)], less.numbers(), minus)
			if 4*len(filter(by, func(n float64) bool { return n < 0 })) <= len(filter(by, func(n float64) bool { return n > 0 })) {
				changes = append(changes, change{more, less, by})
			}
		}
	}
	for _, fall := range changes {
		for _, rise := range changes {
			if differing([]*column{fall.more, fall.less}, []*column{rise.more, rise.less}) < 4 {
				continue
			}
			alike, rows := howOften(fall.by, rise.by, func(fell, rose float64) bool { return rose <= fell+tiny && rose >= 0.88*fell })
			called := fall.more.words.Has(vocabulary.Before) && fall.less.words.Has(vocabulary.After) && rise.more.words.Has(vocabulary.After) &&
				rise.less.words.Has(vocabulary.Before) && !fall.more.words.Has(vocabulary.To) &&
				!fall.less.words.Has(vocabulary.To) && !rise.less.words.Has(vocabulary.From)
			if (alike < 0.8 || rows < 3) && !called {
				continue
			}
			q := twoFigures(combine(fall.more.numbers(), fall.less.numbers(), minus), combine(rise.more.numbers(), rise.less.numbers(), minus),
				fall.more.term()+" - "+fall.less.term(), rise.more.term()+" - "+rise.less.term(), rise.more)
			q.prior = 1.2 + points(called, 0.7)
			all = append(all, q)
		}
	}
	return all
}

// bottled returns bottles times their size, if a table has both.
func bottled(t *table) []*quantity {
	format := t.first((*column).isFigure, not(named(vocabulary.Loss)), func(c *column) bool {
		return c.words.Has(vocabulary.Capacity, vocabulary.Format) ||
			c.words.Has(vocabulary.Bottles) && soundsLikeVolume(c) && !c.words.Has(vocabulary.Amount)
	})
	count := t.first(named(vocabulary.Bottles), (*column).isFigure, func(c *column) bool { return c != format })
	if format == nil || count == nil {
		return nil
	}
	size, usual := sizeIn(format.words), median(format.numbers())
	switch {
	case size > 0:
	case slices.Contains(format.words, "cl") || usual >= 20 && usual < 180:
		size = 0.01
	case usual > 0 && usual < 20:
		size = 1
	default:
		size = 0.001
	}
	q := plain(count, 1.9)
	q.volumes = combine(count.numbers(), format.numbers(), func(n, each float64) float64 { return n * each * size })
	q.volume, q.size, q.why = count.term()+" * "+times(format.term(), size), 1, "the bottles times their size"
	all := []*quantity{q}
	for _, loss := range t.where((*column).isFigure, named(vocabulary.Loss), soundsLikeVolume) {
		all = append(all, withLoss(q, loss)...)
	}
	return all
}

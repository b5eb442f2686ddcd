package setup

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// suggested returns the reading that a log's names suggest, for volumes whose unit has a size or is not known.
func (c *cellar) suggested(l *log, size float64) *reading {
	r := &reading{log: l, off: l.prior < likelyLog, shape: l.shapes[0]}
	r.setQuantity(l.quantities[0], size)
	r.hidden = c.retired(filter(l.columns(), func(k *column) bool { return k != l.code }), cancellations)
	r.hidden = append(r.hidden, c.takenBack(l)...)
	r.hidden = append(r.hidden, c.watchedUndoing(l)...)
	if units := r.quantity.units; units.mixed() {
		r.hidden = append(r.hidden, units.others())
	}
	for _, code := range l.codes {
		if c.soundsStill(r, code) {
			r.still = append(r.still, code)
		}
	}
	c.direct(r)
	return r
}

func (r *reading) setQuantity(q *quantity, size float64) {
	r.quantity, r.scale = q, 1
	if size > 0 {
		r.scale = cmp.Or(q.size, size)
	}
}

// soundsStill reports whether a code's words are those of a treatment, or of work that is done within one vessel.
func (c *cellar) soundsStill(r *reading, code *condition) bool {
	works := c.worksOf(r.log, code.column, code.value)
	for row, hits := range code.hits {
		if hits && r.from.vessel(row) >= 0 && r.to.vessel(row) >= 0 && r.from.at[row] != r.to.at[row] {
			return false
		}
	}
	inPlace := r.from != nil && len(works) == 1 && ledger.Kind(works[0]).InPlace()
	return inPlace || slices.Contains(works, vocabulary.Ignore) && flowOf(works) == 0
}

// flowOf returns the one direction in which some works take wine into or out of the cellar, or 0.
func flowOf(works []vocabulary.Work) ledger.Flow {
	flows := collect(works, func(w vocabulary.Work) ledger.Flow { return ledger.Kind(w).Flow() })
	switch in, out := slices.Contains(flows, ledger.FlowIn), slices.Contains(flows, ledger.FlowOut); {
	case in && !out:
		return ledger.FlowIn
	case out && !in:
		return ledger.FlowOut
	}
	return 0
}

// direct says which way the rows of a log with one vessel go: by a column that says so, by their signs, or by their work.
func (c *cellar) direct(r *reading) {
	if r.from != nil {
		r.turned = filter(r.codes, func(code *condition) bool { return c.soundsTurned(r, code) })
		return
	}
	if side := c.sideOf(r.log); side != nil {
		r.turned = []*condition{side}
		return
	}
	negative := func(row int) bool { return r.quantity.volumes[row] < 0 }
	signed := isSigned(r.quantity.volumes) || r.quantity.prior == 3
	if r.code == nil || c.worksShare(r.code) == 0 && flowOf(c.worksOfTable(r.log)) != 0 {
		works := c.worksOfTable(r.log)
		fills := flowOf(works) == ledger.FlowIn || r.to.named(vocabulary.To) || slices.Contains(works, vocabulary.Work(ledger.KindTop)) ||
			slices.Contains(works, vocabulary.Work(ledger.KindAdjust))
		r.backwards = !signed && !fills
		return
	}
	for _, code := range r.codes {
		words := c.speech.PhraseOf(code.value + " " + code.column.captionOf(code.value))
		works := c.worksOf(r.log, code.column, code.value)
		out := flowOf(works) == ledger.FlowOut || flowOf(works) == 0 && words.Has(vocabulary.Out)
		if slices.Contains(works, vocabulary.Reversed) && flowOf(works) != 0 {
			out = !out
		}
		unknown := len(works) == 0 && !words.Has(vocabulary.In) && !signed && !r.opensVessels(code)
		if (out || unknown) && !code.anyRow(negative) && code.column.counts[code.value] > 0 || (out || unknown) && !signed {
			r.turned = append(r.turned, code)
		}
	}
	if len(r.turned) == len(r.codes) && len(r.codes) > 0 {
		r.turned, r.backwards = nil, true
	}
}

// soundsTurned is for logs that have a job's only vessel in their first column, whichever way its wine goes.
func (c *cellar) soundsTurned(r *reading, code *condition) bool {
	if code.column.counts[code.value] == 0 {
		return false
	}
	switch flowOf(c.worksOf(r.log, code.column, code.value)) {
	case ledger.FlowIn:
		return !code.anyRow(func(row int) bool { return r.to.at[row] >= 0 || r.quantity.volumes[row] < 0 })
	case ledger.FlowOut:
		return !r.to.named(vocabulary.To) && !code.anyRow(func(row int) bool { return r.from.at[row] >= 0 || r.quantity.volumes[row] < 0 })
	}
	return false
}

func (c *condition) anyRow(test func(row int) bool) bool {
	for row, hits := range c.hits {
		if hits && test(row) {
			return true
		}
	}
	return false
}

// opensVessels reports whether the first row of some vessel has a code, and so brought wine in.
func (r *reading) opensVessels(code *condition) bool {
	seen := map[int]bool{}
	for row, vessel := range r.to.at {
		if !seen[vessel] && code.hits[row] {
			return true
		}
		seen[vessel] = true
	}
	return false
}

// sideOf returns the condition under which a row's wine left, if a column of two values says that.
func (c *cellar) sideOf(l *log) *condition {
	for _, side := range l.table.where((*column).isText, func(k *column) bool { return len(k.counts) <= 2 }) {
		values := side.distinct()
		out := filter(values, func(value string) bool { return value == "-" || c.speech.PhraseOf(value).Has(vocabulary.Out) })
		in := filter(values, func(value string) bool { return value == "+" || c.speech.PhraseOf(value).Has(vocabulary.In) })
		if len(out) == 1 && len(in)+1 == len(values) && (len(in) == 1 || side.words.Has(vocabulary.Side)) {
			return equals(side, out[0])
		}
	}
	return nil
}

package setup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

func (a *account) operationEntry(r *reading) *entry {
	e := &entry{}
	e.rows(r.table)
	switch {
	case a.replayed.bearsOut():
		e.settings[0].remark = "read as below, " + a.replayEvidence()
	case len(a.stores) > 0:
		e.settings[0].remark = "by its names; its past alone does not lead to the volumes"
	}
	a.kinds(e, r)
	a.ends(e, r)
	a.loggedLot(e, r)
	a.figures(e, r)
	if jobs := a.jobsOf(r); jobs.column != nil {
		e.text("job", jobs.column.pointer())
		e.remark(fmt.Sprintf("under %d of its values, about as much arrives as leaves", jobs.whole))
	}
	if reverses := a.reversesOf(r); reverses != nil {
		e.text("reverses", reverses.pointer())
		e.remark("it holds the key of the row that is undone")
	}
	e.remarks(filter(r.columns(), func(c *column) bool { return c != r.code }), workTime(r.columns()))
	if workTime(r.columns()) == nil && r.table.rows > 0 {
		e.doubt("No time was found in %s, so its work is booked when it is saved. Map `time`, as in date(day, \"01/02/2006\").", r.table.name)
	}
	e.filter(filter(r.hidden, func(k *condition) bool { return k.why != byCounterEntry }))
	return e
}

// ends adds the vessels of a row.
func (a *account) ends(e *entry, r *reading) {
	from, to := r.from, r.to
	switch {
	case from == nil && r.isSigned():
		a.link(e, "vessel", to.exprIn)
		return
	case from == nil && r.backwards:
		from, to = to, nil
	}
	turnable := func(usual, other *spot) func(*vesselList) string {
		return func(l *vesselList) string {
			if len(r.turned) == 0 || usual.exprIn(l)+other.exprIn(l) == "" {
				return usual.exprIn(l)
			}
			return choose(anyOf(r.turned), cmp.Or(other.exprIn(l), "nil"), cmp.Or(usual.exprIn(l), "nil"))
		}
	}
	a.link(e, "from", turnable(from, to))
	a.link(e, "to", turnable(to, from))
	a.groups(e, r)
}

// isSigned reports whether the rows of a log with one vessel go both ways.
func (r *reading) isSigned() bool {
	return len(r.turned) > 0 || r.code != nil && !r.backwards || slices.ContainsFunc(r.quantity.volumes, func(n float64) bool { return n < 0 })
}

// groups adds the groups of barrels that a row may name in place of a vessel.
func (a *account) groups(e *entry, r *reading) {
	for _, t := range a.tables() {
		group := t.first(named(vocabulary.Group), canLookUp)
		if group == nil || len(a.stores) == 0 {
			continue
		}
		references := r.table.where(refersTo(group.target.table))
		for i, reference := range references[:min(len(references), 2)] {
			key := "to_group"
			if reference.words.Has(vocabulary.From) || i == 0 && len(references) > 1 && !reference.words.Has(vocabulary.To) {
				key = "from_group"
			}
			if !slices.ContainsFunc(e.settings, func(s setting) bool { return s.key == key }) {
				e.field(key, spelledOut(reference))
			}
		}
	}
}

// signedVolume is negative for wine that left a log's one vessel.
func (r *reading) signedVolume() string {
	volume := r.quantity.volume
	if r.from != nil || !r.backwards && len(r.turned) == 0 {
		return volume
	}
	if volume == r.quantity.figure.expr {
		volume = r.quantity.figure.term()
	}
	negative := "-" + grouped(volume)
	switch {
	case len(r.turned) == 0:
		return negative
	case r.backwards:
		return choose(anyOf(r.turned), volume, negative)
	}
	return choose(anyOf(r.turned), negative, volume)
}

// figures adds what was moved and lost, and in which unit.
func (a *account) figures(e *entry, r *reading) {
	q := r.quantity
	if q.figure == nil {
		return
	}
	volume, loss := q.volume, q.loss
	if r.from == nil && r.isSigned() {
		volume = r.signedVolume()
	}
	if q.left != "" {
		loss = grouped(q.left) + " - " + grouped(q.volume)
	}
	if q.left != "" && r.from != nil && (r.code != nil || slices.Contains(r.from.at, -1) || slices.Contains(r.to.at, -1)) {
		volume = choose(r.to.isGiven(), q.volume, q.left)
		loss = choose(r.from.isGiven()+" && "+r.to.isGiven(), loss, "nil")
	}
	size, why := r.scale*a.factor, "as the volumes are"
	if q.size > 0 && !a.replayed.bearsOut() && len(a.stores) > 0 {
		size = q.size
	}
	if alike(size, sizeIn(q.figure.words)) {
		why = byName
	}
	unit, factor := unitOfSize(size)
	e.text("volume", times(volume, factor))
	e.remark(q.why)
	e.text("loss", times(loss, factor))
	e.units(q.units, unit, cmp.Or(a.whySize, why))
}

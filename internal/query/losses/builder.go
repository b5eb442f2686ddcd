package losses

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// builder makes a report from movements that come in the order of their times.
type builder struct {
	report   Report
	question *Question
	cellar   *cellar
	chosen   *selection
	from     time.Time
	meters   []*meter
	books    books
	// premises is nil unless the US rule applies.
	premises *premises
	// index finds a lot, class or vessel among the report's parts.
	index map[string]int
	// period is that of the last part, where parts are periods.
	period dates.Span
}

func newBuilder(q *Question, c *cellar, chosen *selection, p *premises, from time.Time) *builder {
	meters := metersOf(q.Limits, monthsAt(from, q.Zone))
	for _, m := range meters {
		m.allLosses = m.Stage == limits.Overall || m.Stage == limits.Winemaking && p != nil
	}
	return &builder{question: q, cellar: c, chosen: chosen, premises: p, from: from, index: map[string]int{}, meters: meters, books: books{}}
}

// open books the stock that the period begins with, which is that of an earlier moment.
func (t *builder) open(holdings []projection.Holding, at time.Time, seq int64) {
	t.chosen.describeUpTo(at, seq, t.cross) // No wine is booked yet, so none crosses.
	var opening []charge
	for _, h := range holdings {
		opening = append(opening, charge{holding: holding{h.VesselID, h.LotID}, step: Opening, change: h.Volume})
	}
	t.books.post(opening)
	t.chosen.post(opening)
	t.book(t.concerned(opening))
}

func (t *builder) add(m *movement.Movement) {
	t.chosen.describeUpTo(m.EventTime, m.Seq, t.cross)
	charges := charges(m)
	t.books.post(charges)
	t.chosen.post(charges)
	if t.premises != nil {
		t.premises.exempt(charges, m.EventTime)
	}
	charges = t.concerned(charges)
	t.enter(m.EventTime, charges)
	t.cite(&m.Event, charges)
}

// cross books the wine that a change of attributes brought into the selection, or took out of it.
func (t *builder) cross(at time.Time, charges []charge) {
	t.enter(at, slices.DeleteFunc(charges, func(c charge) bool { return !t.cellar.concerns(t.question, c.holding) }))
}

// enter books what happened to the question's wine at one time.
func (t *builder) enter(at time.Time, charges []charge) {
	if len(charges) == 0 {
		return
	}
	if by := t.question.By; by.isPeriod() && (len(t.report.Parts) == 0 || !at.Before(t.period.Until)) {
		t.period = dates.Unit(by).Around(at, t.question.Zone)
		part := Part{ID: t.period.Name, Name: t.period.Name}
		part.book(Opening, t.report.Total[Closing])
		t.report.Parts = append(t.report.Parts, part)
	}
	t.advance(at)
	t.book(charges)
}

func (t *builder) concerned(charges []charge) []charge {
	return slices.DeleteFunc(charges, func(c charge) bool { return !t.cellar.concerns(t.question, c.holding) || !t.chosen.chooses(c.holding) })
}

func (t *builder) advance(to time.Time) {
	now := monthsAt(to, t.question.Zone)
	for _, m := range t.meters {
		m.advance(now)
	}
}

// book enters one movement's charges. Wine that moves within a part is not moved in or out.
func (t *builder) book(charges []charge) {
	var moved ledger.Volume
	movedIn := map[int]ledger.Volume{}
	for _, c := range charges {
		for _, m := range t.meters {
			m.book(c, t.cellar)
		}
		part := t.part(c.holding)
		if c.step == MovedIn {
			moved, movedIn[part] = moved+c.change, movedIn[part]+c.change
			continue
		}
		t.report.Total.charge(c)
		if part >= 0 {
			t.report.Parts[part].charge(c)
		}
	}
	t.report.Total.move(moved)
	for part, change := range movedIn {
		if part >= 0 {
			t.report.Parts[part].move(change)
		}
	}
}

// part returns the index of the part that a holding is booked to just now, or -1.
func (t *builder) part(h holding) int {
	if by := t.question.By; by == "" || by.isPeriod() {
		return len(t.report.Parts) - 1
	}
	id, name := t.cellar.partOf(t.question.By, h)
	if _, seen := t.index[id]; !seen {
		t.index[id], t.report.Parts = len(t.report.Parts), append(t.report.Parts, Part{ID: id, Name: name})
	}
	return t.index[id]
}

func (t *builder) cite(e *ledger.Event, charges []charge) {
	if len(charges) == 0 {
		return
	}
	count := func(into *Events, step Step) {
		into.count(e, charges, func(c charge) bool { return c.step == step }, t.cellar)
	}
	done := [Closing + 1]bool{Opening: true, MovedIn: true}
	for _, c := range charges {
		if !done[c.step] {
			done[c.step] = true
			count(&t.report.Behind[c.step], c.step)
		}
	}
	if e.Basis == ledger.Unexplained {
		count(&t.report.UnexplainedShortage, Shortage)
		count(&t.report.UnexplainedSurplus, Surplus)
	}
	for _, m := range t.meters {
		m.lost.count(e, charges, func(c charge) bool { return m.counts(c, t.cellar) }, t.cellar)
	}
}

func (t *builder) close(until time.Time) *Report {
	r := &t.report
	if until.After(t.from) {
		r.From, r.Until = t.from, until
		t.advance(until)
		for _, m := range t.meters {
			r.Ceilings = append(r.Ceilings, m.comparison())
		}
	}
	if !t.question.By.isPeriod() {
		slices.SortFunc(r.Parts, func(a, b Part) int {
			return cmp.Or(cmp.Compare(b.Gone(), a.Gone()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
		})
	}
	return r
}

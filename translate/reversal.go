package translate

import (
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// undoing is an event to reverse. Deleted says that its row of the app's log is gone.
type undoing struct {
	Seq     int64 `json:"seq"`
	Deleted bool  `json:"deleted,omitempty"`
}

// amend returns the movement that an updated or deleted row of a log calls for, or
// nil: one that undoes what the row booked, and does what it says now.
func (t *Translator) amend(r *mapping.LogRow) *movement {
	if t.ofFile() { // It is raised again if the row is still wrong.
		t.ledger.Clear(findingID(Unbookable, r.Table.Name, r.OldKey))
	}
	doubtful := true
	if waiting := t.window.operations[rowName{r.Table.Name, r.OldKey}]; waiting != nil && waiting.Matched {
		t.force(waiting)
		t.bookReady()
	} else if waiting != nil {
		// It has booked nothing yet, so what it says now takes its place.
		if cited := waiting.citation(r).row(); len(cited.Columns) > 0 {
			r.Recall(cited)
		}
		doubtful = waiting.Doubtful
		t.retire(waiting)
	}
	booked := t.bookedBy(r)
	if len(booked) == 0 {
		var m *movement
		if r.Values != "" { // It may have just been marked as done, or be older than the ledger.
			m = t.operation(r, doubtful)
		}
		if m == nil { // What it once said is no longer to be proposed.
			t.ledger.Clear(findingID(MovedNothing, r.Table.Name, r.OldKey))
			t.ledger.Clear(findingID(AlreadyDipped, r.Table.Name, r.OldKey))
		}
		return m
	}
	if r.Values == "" {
		return t.undoing(nil, r, booked)
	}
	return t.edited(r, booked)
}

// edited judges an edit against what its row has booked. The mapping and the rows that
// it looks up may have changed since, so only what the edit itself changed counts.
func (t *Translator) edited(r *mapping.LogRow, booked []ledger.Event) *movement {
	was, _ := t.state(r.Table, r.Recall(citedRow(&booked[0], r)))
	now, err := t.state(r.Table, r.Values.Unpack())
	kind := booked[slices.IndexFunc(booked, func(e ledger.Event) bool { return e.Kind != ledger.KindRestate })].Kind
	recoded, counts := was.Code != now.Code || was.Ignored != now.Ignored, now.Code != "" || now.Ignored
	switch remark := mapping.IsRemark(now.Kind); {
	case err == nil && counts && was.SameWine(now) && (!recoded || mapping.SameWay(now.Kind, kind)):
		if recoded && !remark {
			kind = now.Kind
		}
		if (kind != booked[0].Kind && recoded || was.Said.Time != now.Said.Time) && !t.window.undoing[booked[0].Seq] {
			t.rebook(booked, kind, r, now)
		}
		return nil
	case remark && kind == ledger.KindAdjust:
		return t.operation(r, true) // The difference is one more reading.
	case remark:
		return t.undoing(nil, r, booked)
	}
	return t.undoing(t.operation(r, false), r, booked)
}

// bookedBy returns the events that stand for a row. If its key has been used again,
// they are those of the latest row that had it.
func (t *Translator) bookedBy(r *mapping.LogRow) []ledger.Event {
	booked := t.booked(r.Table.Name, r.OldKey)
	if !slices.ContainsFunc(booked, func(e ledger.Event) bool { return e.Kind != ledger.KindRestate }) {
		return nil
	}
	latest := citedRow(&booked[len(booked)-1], r).Columns
	return slices.DeleteFunc(booked, func(e ledger.Event) bool { return !slices.Equal(citedRow(&e, r).Columns, latest) })
}

// undoing has a movement reverse some events first, because of a row. Without one it
// returns a movement that does nothing else, or nil if there is nothing left to reverse.
func (t *Translator) undoing(m *movement, r *mapping.LogRow, booked []ledger.Event) *movement {
	if m == nil {
		m = &movement{N: t.number(), At: t.now, Due: t.windows(1, t.now)}
		m.Cites = []citation{{Table: r.Table.Name, Key: r.Key, table: r.Table, values: r.Values}}
	}
	m.Doubtful = true
	byVessel := m.sidesByVessel()
	for i := range booked {
		// In a log with a row per leg, another row of the same movement may have come first.
		if e := &booked[i]; !t.window.undoing[e.Seq] {
			t.window.undoing[e.Seq] = true
			m.Undoes = append(m.Undoes, undoing{Seq: e.Seq, Deleted: r.Values == ""})
			for _, s := range t.undoSides(e) {
				m.join(s, byVessel)
			}
		}
	}
	if len(m.Sides) == 0 {
		return nil
	}
	return m
}

// citation returns a movement's citation of a row.
func (m *movement) citation(r *mapping.LogRow) *citation {
	return &m.Cites[slices.IndexFunc(m.Cites, func(c citation) bool { return c.Table == r.Table.Name && c.Key == r.OldKey })]
}

func citedRow(e *ledger.Event, r *mapping.LogRow) ledger.Row {
	for _, row := range e.Evidence.Rows {
		if facts.OfLog(row) && row.Table == r.Table.Name && row.Key == r.OldKey {
			return row
		}
	}
	return ledger.Row{}
}

func (t *Translator) reversal(of *ledger.Event, m *movement, reason string) *ledger.Event {
	e := of.Reversal()
	e.Reason, e.Evidence = reason, t.event(ledger.KindReversal, m.At, mapping.Said{}).Evidence
	e.Evidence.Correction, e.Evidence.Temperature = of.Evidence.Correction, of.Evidence.Temperature
	for i := range e.Postings {
		if v := t.vesselByID(e.Postings[i].VesselID); v != nil {
			e.Postings[i].Vessel = v.Name
		}
	}
	m.cite(&e)
	return &e
}

// undo reverses what a movement undoes, now that the volumes have followed.
func (t *Translator) undo(m *movement) {
	var undone []ledger.Event
	for _, u := range m.Undoes {
		e := t.standing(u.Seq)
		if e == nil {
			return // The change that followed it is left to be read.
		}
		undone = append(undone, *e)
	}
	byVessel := m.sidesByVessel()
	var reversals []*ledger.Event
	for i, u := range m.Undoes {
		reason := "the operation was voided in the app"
		switch {
		case u.Deleted:
			reason = "the operation was deleted in the app"
		case m.takenBack:
			reason = "the work was taken back in the app"
		case m.Kind != "":
			reason = "the operation was edited in the app"
		}
		e := t.reversal(&undone[i], m, reason)
		cited := map[*vessel]bool{}
		for _, posting := range e.Postings {
			v := t.vesselByID(posting.VesselID)
			if v == nil {
				continue
			}
			if v.Book() == 0 && e.Evidence.Correction == ledger.Corrected {
				v.Corrected = 1
			}
			v.Holding(posting.LotID).Book += posting.Volume
			if !cited[v] {
				cited[v], v.Last = true, lastPart{}
				v.dropRepeat(u.Seq)
				v.Dips = slices.DeleteFunc(v.Dips, func(d dip) bool { return d.Seq == u.Seq })
				m.Sides[byVessel[v]].leg.cite(e)
			}
		}
		t.emit(e)
		t.ledger.Clear(findingID(UnstatedGap, strconv.FormatInt(u.Seq, 10)))
		t.ledger.Clear(findingID(BelowZero, strconv.FormatInt(u.Seq, 10)))
		reversals = append(reversals, e)
	}
	for _, s := range m.Sides {
		t.followUndo(&s)
		for i := 0; i < len(reversals) && len(s.vessel.Twice) > 0; i++ {
			t.keepDip(reversals[i], &s)
		}
	}
}

// followUndo moves a vessel's gauge after its book. The reversal posted to the lots
// of its time; where the app has the wine under others now, a relabel follows.
func (t *Translator) followUndo(s *side) {
	v, l := s.vessel, s.leg
	var behind []book.Portion
	for _, h := range v.Holdings {
		if lag := h.Book - h.Gauge; lag.Abs() > t.tolerance().slack(min(h.Book.Abs(), h.Gauge.Abs())) {
			behind = append(behind, book.Portion{Lot: h.Lot, Volume: lag})
		}
	}
	t.touchVessel(v)
	// If the corrected event comes next, the leg shows only the difference between the two.
	if s.Role != "" && book.Sum(behind) == s.Undo {
		l.add(-1, behind...)
		v.Regauge(behind)
		return
	}
	v.Regauge(l.draw(s.Undo, l.unbooked == 1 && s.Role == "", l.mainLot()))
	t.realign(l, "the reversed wine has had another lot since")
}

// realign books a relabel, if a vessel's book has its wine under other lots than the app.
func (t *Translator) realign(l *leg, why string) {
	v := l.vessel
	astray := slices.ContainsFunc(v.Holdings, func(h book.Holding) bool {
		return (h.Book-h.Gauge).Abs() > share.Scale(h.Gauge.Abs(), book.MostCorrection) || v.Corrected == 0 && v.Tolerated == 0 && !equal(h.Book, h.Gauge)
	})
	if astray && v.Gauge() != 0 {
		t.postRelabel(l, nil, why)
	}
}

// rebook reverses events and books their postings again under another time or
// kind. No volume changes, so there is nothing to wait for.
func (t *Translator) rebook(booked []ledger.Event, kind ledger.Kind, r *mapping.LogRow, now mapping.Statement) {
	edited := citation{Table: r.Table.Name, Key: r.Key, table: r.Table, values: r.Values, volume: now.Volume.Text, unit: now.Volume.Unit}
	m := &movement{At: t.now, Cites: []citation{edited}}
	for i := range booked {
		was := &booked[i]
		t.emit(t.reversal(was, m, "the operation's time or kind was edited in the app"))
		t.ledger.Clear(findingID(BelowZero, strconv.FormatInt(was.Seq, 10)))
		e := t.event(kind, m.At, now.Said)
		if was.Kind == ledger.KindRestate || was.Kind == ledger.KindAdjust {
			e.Kind, e.Reason = was.Kind, was.Reason
		}
		e.Group, e.Basis, e.Evidence.Rule, e.Evidence.Facts = was.Group, was.Basis, was.Evidence.Rule, was.Evidence.Facts
		e.Evidence.Correction, e.Evidence.Temperature = was.Evidence.Correction, was.Evidence.Temperature
		for _, row := range was.Evidence.Rows {
			if role := row.Role; facts.OfLog(row) && row.Table == edited.Table && row.Key == r.OldKey {
				row = edited.row()
				row.Role = role
			}
			e.Evidence.Rows = append(e.Evidence.Rows, row)
		}
		for _, posting := range was.Postings {
			if posting.Account == was.Kind.Party() || e.Kind == ledger.KindLoss && posting.Account != ledger.AccountVessel {
				posting.Account = e.Kind.Party()
			}
			e.Postings = append(e.Postings, posting)
		}
		seq := t.emit(e)
		for v, amount := range t.amounts(e) {
			if amount < 0 && v.Work == nil {
				t.raiseIfBelowZero(v, e, seq)
			} else {
				v.Rose = max(v.Rose, e.EventTime.Unix())
				t.touchVessel(v)
			}
		}
	}
}

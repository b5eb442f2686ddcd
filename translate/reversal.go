package translate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// undoing is an event to reverse, and the row of the app's log that it came from.
type undoing struct {
	Seq     int64  `json:"seq"`
	Table   string `json:"table"`
	Key     string `json:"key"`
	Deleted bool   `json:"deleted,omitempty"`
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
		at := slices.IndexFunc(waiting.Cites, func(c citation) bool { return c.Table == r.Table.Name && c.Key == r.OldKey })
		r.Recall(waiting.Cites[at].row())
		doubtful = waiting.Doubtful
		t.retire(waiting)
	}
	booked := t.booked(r.Table.Name, r.OldKey)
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

	m := &movement{N: t.number(), At: t.now, Due: t.windows(1, t.now)}
	if r.Values != "" {
		was, _ := t.state(r.Table, r.Recall(citedRow(&booked[0], r)))
		now, err := t.state(r.Table, r.Values.Unpack())
		if err == nil && was.SameWine(now) {
			if (was.Kind != now.Kind || was.Said.Time != now.Said.Time) && !t.window.undoing[booked[0].Seq] {
				t.rebook(booked, t.operation(r, false))
			}
			return nil
		}
		m = cmp.Or(t.operation(r, false), m)
	}
	if mapping.WorkOf(m.Kind).Flow == mapping.Remark {
		m.Kind, m.Sides = "", nil
	}
	if m.Doubtful = true; m.Cites == nil {
		m.Cites = []citation{{Table: r.Table.Name, Key: r.Key, table: r.Table, values: r.Values}}
	}
	byVessel := m.sidesByVessel()
	for i := range booked {
		// In a log with a row per leg, another row of the same movement may have come first.
		if e := &booked[i]; !t.window.undoing[e.Seq] {
			t.window.undoing[e.Seq] = true
			m.Undoes = append(m.Undoes, undoing{Seq: e.Seq, Table: r.Table.Name, Key: r.OldKey, Deleted: r.Values == ""})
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

func citedRow(e *ledger.Event, r *mapping.LogRow) ledger.Row {
	for _, row := range e.Evidence.Rows {
		if row.Role == ledger.RoleOperation && row.Table == r.Table.Name && row.Key == r.OldKey {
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
	booked := map[rowName][]ledger.Event{}
	for _, u := range m.Undoes {
		name := rowName{u.Table, u.Key}
		if booked[name] == nil {
			booked[name] = t.booked(u.Table, u.Key)
		}
		at := slices.IndexFunc(booked[name], func(e ledger.Event) bool { return e.Seq == u.Seq })
		if at < 0 {
			return // It no longer stands, so the change that followed it is left to be read.
		}
		undone = append(undone, booked[name][at])
	}
	byVessel := m.sidesByVessel()
	var reversals []*ledger.Event
	for i, u := range m.Undoes {
		reason := "the operation was voided in the app"
		if u.Deleted {
			reason = "the operation was deleted in the app"
		} else if m.Kind != "" {
			reason = "the operation was edited in the app"
		}
		e := t.reversal(&undone[i], m, reason)
		cited := map[*vessel]bool{}
		for _, posting := range e.Postings {
			v := t.vesselByID(posting.VesselID)
			if v == nil {
				continue
			}
			if v.book() == 0 && e.Evidence.Correction == ledger.Corrected {
				v.Corrected = 1
			}
			if v.holding(posting.LotID).Book += posting.Volume; !cited[v] {
				cited[v] = true
				m.Sides[byVessel[v]].leg.cite(e)
			}
		}
		t.emit(e)
		t.ledger.Clear(findingID(UnstatedGap, strconv.FormatInt(u.Seq, 10)))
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
	var behind []portion
	for _, h := range v.Holdings {
		if lag := h.Book - h.Gauge; lag.Abs() > t.tolerance().slack(min(h.Book.Abs(), h.Gauge.Abs())) {
			behind = append(behind, portion{h.Lot, lag})
		}
	}
	t.unsaved.vessels[v] = struct{}{}
	// If the corrected event comes next, the leg shows only the difference between the two.
	if s.Role != "" && sum(behind) == s.Undo {
		for _, p := range behind {
			l.add(portion{p.Lot, -p.Volume})
		}
		v.regauge(behind)
		return
	}
	v.regauge(l.draw(s.Undo, l.unbooked == 1 && s.Role == "", l.mainLot()))
	t.realign(l, "the reversed wine has had another lot since")
}

// realign books a relabel, if a vessel's book has its wine under other lots than the app.
func (t *Translator) realign(l *leg, why string) {
	v := l.vessel
	astray := slices.ContainsFunc(v.Holdings, func(h holding) bool {
		return (h.Book-h.Gauge).Abs() > scale(h.Gauge.Abs(), mostCorrection) || v.Corrected == 0 && v.Tolerated == 0 && !equal(h.Book, h.Gauge)
	})
	if astray && v.gauge() != 0 {
		t.postRelabel(l, nil, why)
	}
}

// rebook reverses events and books their postings again under another time or
// kind. No volume changes, so there is nothing to wait for.
func (t *Translator) rebook(booked []ledger.Event, m *movement) {
	for i := range booked {
		was := &booked[i]
		kind := m.Kind
		if was.Kind == ledger.KindRestate {
			kind = was.Kind
		}
		t.emit(t.reversal(was, m, "the operation's time or kind was edited in the app"))
		e := t.event(kind, m.At, m.Said)
		e.Group, e.Basis, e.Evidence.Rule, e.Evidence.Facts = was.Group, was.Basis, was.Evidence.Rule, was.Evidence.Facts
		e.Evidence.Correction, e.Evidence.Temperature = was.Evidence.Correction, was.Evidence.Temperature
		m.cite(e)
		for _, row := range was.Evidence.Rows {
			if row.Role != ledger.RoleOperation || row.Table != m.Cites[0].Table || row.Key != m.Cites[0].Key {
				e.Evidence.Rows = append(e.Evidence.Rows, row)
			}
		}
		for _, posting := range was.Postings {
			if posting.Account == mapping.WorkOf(was.Kind).Party || kind == ledger.KindLoss && posting.Account != ledger.AccountVessel {
				posting.Account = mapping.WorkOf(m.Kind).Party
			}
			e.Postings = append(e.Postings, posting)
		}
		t.emit(e)
	}
}

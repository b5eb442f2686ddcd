package translate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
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
func (t *Translator) amend(r *loggedRow) *movement {
	if t.ofFile() { // It is raised again if the row is still wrong.
		t.ledger.Clear(findingID(Unbookable, r.table.name, r.oldKey))
	}
	doubtful := true
	if waiting := t.window.operations[rowName{r.table.name, r.oldKey}]; waiting != nil && waiting.Matched {
		t.force(waiting)
		t.bookReady()
	} else if waiting != nil {
		// It has booked nothing yet, so what it says now takes its place.
		at := slices.IndexFunc(waiting.Cites, func(c citation) bool { return c.Table == r.table.name && c.Key == r.oldKey })
		r.recall(waiting.Cites[at].row())
		doubtful = waiting.Doubtful
		t.retire(waiting)
	}
	booked := t.booked(r.table.name, r.oldKey)
	if len(booked) == 0 {
		var m *movement
		if r.values != "" { // It may have just been marked as done, or be older than the ledger.
			m = t.operation(r, doubtful)
		}
		if m == nil { // What it once said is no longer to be proposed.
			t.ledger.Clear(findingID(MovedNothing, r.table.name, r.oldKey))
			t.ledger.Clear(findingID(AlreadyDipped, r.table.name, r.oldKey))
		}
		return m
	}

	m := &movement{N: t.number(), At: t.now, Due: t.windows(1, t.now)}
	if r.values != "" {
		was, _ := t.state(r.table, r.recall(citedRow(&booked[0], r)))
		now, err := t.state(r.table, r.values.unpack())
		if err == nil && was.sameWine(now) {
			if (was.kind != now.kind || was.said.Time != now.said.Time) && !t.window.undoing[booked[0].Seq] {
				t.rebook(booked, t.operation(r, false))
			}
			return nil
		}
		m = cmp.Or(t.operation(r, false), m)
	}
	if works[m.Kind].flow == remark {
		m.Kind, m.Sides = "", nil
	}
	if m.Doubtful = true; m.Cites == nil {
		m.Cites = []citation{{Table: r.table.name, Key: r.key, table: r.table, values: r.values}}
	}
	byVessel := m.sidesByVessel()
	for i := range booked {
		// In a log with a row per leg, another row of the same movement may have come first.
		if e := &booked[i]; !t.window.undoing[e.Seq] {
			t.window.undoing[e.Seq] = true
			m.Undoes = append(m.Undoes, undoing{Seq: e.Seq, Table: r.table.name, Key: r.oldKey, Deleted: r.values == ""})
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

// sameWine reports whether two statements move the same litres the same way.
func (st statement) sameWine(other statement) bool {
	return st.from == other.from && st.to == other.to && works[st.kind].flow == works[other.kind].flow &&
		st.volume.Volume == other.volume.Volume && st.loss.Volume == other.loss.Volume
}

func citedRow(e *ledger.Event, r *loggedRow) ledger.Row {
	for _, row := range e.Evidence.Rows {
		if row.Role == ledger.RoleOperation && row.Table == r.table.name && row.Key == r.oldKey {
			return row
		}
	}
	return ledger.Row{}
}

// recall returns the values that a row had when it was cited, and takes from them
// what its update left out.
func (r *loggedRow) recall(cited ledger.Row) capture.Row {
	was := make(capture.Row, len(r.table.columns))
	for i, name := range r.table.columns {
		was[i] = null
		if at := slices.IndexFunc(cited.Columns, func(c ledger.Column) bool { return c.Name == name }); at >= 0 {
			was[i] = capture.Value{Type: r.table.types[i], Text: cited.Columns[at].After}
		}
	}
	if r.values != "" {
		r.values = r.table.pack(fill(r.values.unpack(), was))
	}
	return was
}

func (t *Translator) reversal(of *ledger.Event, m *movement, reason string) *ledger.Event {
	e := of.Reversal()
	e.Reason, e.Evidence = reason, t.event(ledger.KindReversal, m.At, remarks{}).Evidence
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
		if lag := h.Book - h.Gauge; lag.Abs() > t.plan.slack(min(h.Book.Abs(), h.Gauge.Abs())) {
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
			if posting.Account == works[was.Kind].party || kind == ledger.KindLoss && posting.Account != ledger.AccountVessel {
				posting.Account = works[m.Kind].party
			}
			e.Postings = append(e.Postings, posting)
		}
		t.emit(e)
	}
}

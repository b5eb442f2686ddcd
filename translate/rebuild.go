package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Rebuilder makes a translator whose saved state is lost, from the ledger's events.
//
// They give the vessels, lots and books exactly. They also say what the app last had in each vessel, so that
// the next snapshot takes only a vessel that has changed since for a reading, and what was booked by hand stands.
// Where that figure is off, the vessel is read although it has not changed, which gives no adjust if book and app agree.
type Rebuilder struct {
	t    *Translator
	past Ledger
	// request are the latest events by hand, which are taken in together.
	request []ledger.Event
	byHand  map[int64]bool
	// apart is what has been booked by hand since the app last gave each vessel's volume, by lot.
	apart map[*vessel]map[string]ledger.Volume
}

// NewRebuilder returns one that has seen none of a ledger's events.
func NewRebuilder(plan *mapping.Plan, past Ledger) *Rebuilder {
	t, _ := New(plan, unheard{past}, nil) // Only a state can be at fault.
	return &Rebuilder{t: t, past: past, byHand: map[int64]bool{}, apart: map[*vessel]map[string]ledger.Volume{}}
}

// unheard drops the findings that old events raised in their time.
type unheard struct{ Ledger }

func (unheard) Raise(Finding) {}
func (unheard) Clear(string)  {}

// Take takes the ledger's next event.
func (r *Rebuilder) Take(e *ledger.Event) {
	if len(r.request) > 0 && requestOf(e) != requestOf(&r.request[0]) {
		r.takeRequest()
	}
	for _, p := range e.Postings {
		r.enter(p)
	}
	if e.Evidence.Epoch == 0 {
		r.request, r.byHand[e.Seq] = append(r.request, *e), true
		return
	}
	at := &r.t.progress
	at.Epoch, at.Clock = max(at.Epoch, e.Evidence.Epoch), e.Evidence.CommitTime
	if at.Captured.IsZero() {
		at.Captured = e.Evidence.CommitTime
	}
	if e.Evidence.Origin == ledger.OriginSnapshot && at.Epoch == 1 && (at.Opened.IsZero() || e.EventTime.Before(at.Opened)) {
		at.Opened = e.EventTime
	}
	switch {
	case e.Subject != nil:
		r.takeSubject(e)
	case e.Reading != nil:
		r.takeReading(e)
	case e.Reverses != nil && r.byHand[*e.Reverses]: // The app's own entry has taken its place.
		r.takeByHand([]ledger.Event{*e})
	default:
		r.takePostings(e)
	}
}

// requestOf is the same for the events that were booked by hand together, and for all of the source's.
func requestOf(e *ledger.Event) string {
	if e.Evidence.Epoch > 0 {
		return ""
	}
	return e.Evidence.Request + "/" + facts.Of(e, facts.Proposal)
}

// enter makes sure of a posting's vessel and lot, although they should have been described.
func (r *Rebuilder) enter(p ledger.Posting) {
	t := r.t
	if p.VesselID != "" && t.vessels.byID[p.VesselID] == nil {
		t.vessels.enter(&subject{Subject: ledger.Subject{Type: ledger.SubjectVessel, ID: p.VesselID, Name: p.Vessel}})
	}
	if lot := t.lots.byID[p.LotID]; lot != nil {
		lot.Unused = false
	}
}

func (r *Rebuilder) takeRequest() {
	r.takeByHand(r.request)
	r.request = nil
}

func (r *Rebuilder) takeByHand(events []ledger.Event) {
	r.t.TakeIn(events)
	for _, e := range events {
		for _, p := range e.Postings {
			v := r.t.vesselByID(p.VesselID)
			if v == nil {
				continue
			}
			if r.apart[v] == nil {
				r.apart[v] = map[string]ledger.Volume{}
			}
			r.apart[v][p.LotID] += p.Volume
			v.ungauged = v.ungauged || r.t.progress.Epoch == 0
		}
	}
}

func (r *Rebuilder) takeSubject(e *ledger.Event) {
	register := r.t.lots
	if e.Subject.Type == ledger.SubjectVessel {
		register = r.t.vessels
	}
	s := cmp.Or(register.byID[e.Subject.ID], &subject{Unused: register == r.t.lots})
	if s.unbound() {
		delete(register.unbound, fold.Name(s.Name))
	}
	s.Subject, s.Listed = *e.Subject, s.Listed || len(e.Evidence.Rows) > 0
	register.enter(s)
	if !s.Removed && s.ID != unplaced && !IsInWork(s.ID) {
		r.t.point(register, register.targetOf(s.ID, e.Evidence.Rows), s)
	}
}

// targetOf returns the key that gave a subject its id, or else that of the row which described it.
// If the key has changed since, the snapshot finds the subject by its name.
func (r *register) targetOf(id string, rows []ledger.Row) mapping.Target {
	if at := strings.LastIndexByte(id, '#'); at > 0 && r.byID[id[:at]] != nil {
		id = id[:at]
	}
	table, key, _ := strings.Cut(id, "/")
	switch {
	case len(rows) > 0 && table != rows[0].Table:
		return mapping.Target{Table: rows[0].Table, Key: rows[0].Key}
	case table == noTable && len(rows) == 0:
		return mapping.Target{Key: key}
	}
	return mapping.Target{Table: table, Key: key}
}

// setGauge keeps a vessel's whole gauge under no lot. Translator divides it.
func setGauge(v *vessel, to ledger.Volume) { v.Regauge([]book.Portion{{Volume: to - v.Gauge()}}) }

func (r *Rebuilder) takeReading(e *ledger.Event) {
	v := r.t.vesselByID(e.Reading.VesselID)
	if v == nil || e.Reading.Instrument != ledger.Dip || e.Reading.Book != v.Book() {
		return // It is not of the whole vessel.
	}
	setGauge(v, e.Reading.Measured)
	takeCorrection(v, e)
	v.Tolerated = v.Book() - e.Reading.Volume
	r.agree(v)
}

// agree notes that the app has given a vessel's volume.
func (r *Rebuilder) agree(v *vessel) {
	v.settleRepeats()
	v.Counted, v.ungauged = false, false
	delete(r.apart, v)
}

func takeCorrection(v *vessel, e *ledger.Event) {
	v.Corrected, v.Agreed = 0, cmp.Or(e.Evidence.Temperature, v.Agreed)
	if e.Evidence.Correction == ledger.Corrected {
		v.Corrected = 1
	}
}

func (r *Rebuilder) takePostings(e *ledger.Event) {
	t := r.t
	posted := map[*vessel][]book.Portion{}
	for _, p := range e.Postings {
		v := t.vesselByID(p.VesselID)
		if v == nil {
			continue
		}
		if posted[v] == nil && (v.Book() == 0 || e.Kind == ledger.KindRestate) {
			takeCorrection(v, e)
		}
		posted[v] = append(posted[v], book.Portion{Lot: p.LotID, Volume: p.Volume})
		v.Holding(p.LotID).Book += p.Volume
	}
	r.moveGauges(e)
	for v, portions := range posted {
		r.follow(v, e, portions)
	}
}

// moveGauges moves the app's figures by a movement, or back by its reversal or that of an opening.
func (r *Rebuilder) moveGauges(e *ledger.Event) {
	sign := ledger.Volume(-1)
	if e.Reverses != nil {
		reversed, _, err := r.past.Event(*e.Reverses)
		r.t.fail(err)
		e, sign = &reversed, 1
	}
	if !e.Kind.Moves() && (e.Kind != ledger.KindOpeningBalance || sign < 0) {
		return
	}
	for _, s := range r.t.undoSides(e) {
		setGauge(s.vessel, s.vessel.Gauge()+sign*s.Undo)
	}
}

// follow brings the rest of what is known of a vessel up to an event of the source's.
func (r *Rebuilder) follow(v *vessel, e *ledger.Event, posted []book.Portion) {
	amount := book.Sum(posted)
	switch e.Kind {
	case ledger.KindOpeningBalance:
		factor := r.t.factor(&leg{vessel: v, Celsius: e.Evidence.Temperature, Lots: posted})
		setGauge(v, v.Gauge()+share.Scale(amount, 1/factor))
	case ledger.KindReversal:
		v.Dips = slices.DeleteFunc(v.Dips, func(d dip) bool { return d.Seq == *e.Reverses })
	case ledger.KindAdjust:
		v.Tolerated = 0
		if e.Reason != gapReason {
			v.noteDip(dip{Time: e.EventTime, Gap: amount, Seq: e.Seq})
		}
	}
	if amount > 0 {
		v.Rose = max(v.Rose, e.EventTime.Unix())
	}
	if v.Book() == 0 && (r.apart[v] == nil || v.Gauge() == 0) {
		setGauge(v, 0)
		v.Tolerated = 0
		r.agree(v)
	}
}

// Translator returns the translator, all of which is unsaved. If the events have any from a source, it must go on with a snapshot.
func (r *Rebuilder) Translator() *Translator {
	r.takeRequest()
	t := r.t
	t.ledger, t.rebuilt = r.past, true
	for _, s := range slices.Concat(t.lots.sorted(), t.vessels.sorted()) {
		t.unsaved.subjects[s] = struct{}{}
		if s.Type == ledger.SubjectVessel {
			r.divideGauge(t.vessel(s))
			t.touchVessel(s.vessel)
		}
	}
	return t
}

// Captured reports whether any of the events came from a source.
func (r *Rebuilder) Captured() bool { return r.t.progress.Epoch > 0 }

// divideGauge shares a vessel's gauge among its lots, as their books would be without what was booked by hand.
func (r *Rebuilder) divideGauge(v *vessel) {
	gauge := v.Gauge()
	setGauge(v, 0)
	if IsInWork(v.ID) {
		v.Work, gauge = &work{Drawn: max(0, v.Book()), Delivered: max(0, -v.Book())}, v.Book()
	}
	books := map[string]ledger.Volume{}
	for _, h := range v.All() {
		books[h.Lot] = h.Book
	}
	for lot, amount := range r.apart[v] {
		books[lot] -= amount
	}
	var lots []book.Portion
	for _, lot := range slices.Sorted(maps.Keys(books)) {
		lots = append(lots, book.Portion{Lot: lot, Volume: books[lot]})
	}
	if !v.ungauged && book.Sum(lots) != 0 {
		for i, part := range share.Out(gauge, book.Volumes(lots)) {
			h := v.Holding(lots[i].Lot)
			h.Gauge = part
			if v.Work == nil {
				h.Seen = part
			}
		}
	}
	v.Prune()
}

// unreadRow is a row that the snapshot after a rebuild cannot read, and the vessel that it names.
type unreadRow struct {
	stock  *mapping.Stock
	vessel mapping.Target
}

// keepUnreadWine leaves with each such row the wine that no other row of its vessel has. What the
// row last held was lost with the state, and the wine has not gone just because its figure is mistyped.
func (t *Translator) keepUnreadWine() {
	for _, row := range t.snapshot.unread {
		s := t.referredTo(t.vessels, row.vessel)
		if s == nil {
			continue
		}
		var kept []mapping.KeptWine
		for _, h := range t.vessel(s).All() {
			if h.Stored == 0 && h.Seen != 0 {
				kept = append(kept, mapping.KeptWine{Lot: h.Lot, Volume: h.Seen})
			}
		}
		row.stock.Vessel, row.stock.Kept = s.ID, &kept
		t.storeKept(*row.stock, 1)
	}
}

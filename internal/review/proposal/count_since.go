package proposal

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// A count may be entered late. This is how it meets what has happened since.

// finish adds a vessel's events to the count's, with those that keep its later dips true.
func (r *recount) finish() {
	v := r.v
	p := &planner{draft: &Draft{Kind: ledger.KindReversal, Reason: "the count in " + r.File + " takes its place", Operator: r.By}}
	for i := range r.undone {
		p.undo(&r.undone[i])
		p.reversals[i].Evidence.Facts = r.facts("")
	}
	var anchors []*knownVolume
	posted := map[int64][]ledger.Posting{}
	for _, e := range slices.Concat(p.reversals, r.booked) {
		if a := r.anchorOf(&e); a != nil && len(e.Postings) > 0 {
			if _, seen := posted[a.seq]; !seen {
				anchors = append(anchors, a)
			}
			posted[a.seq] = add(posted[a.seq], v.postings(&e)...)
		}
	}
	for _, v.anchor = range anchors {
		p.hold(&v.vessel, posted[v.anchor.seq])
	}
	events := slices.Concat(p.reversals, r.booked, p.gaps)
	changed := v.postings(pointers(events)...)
	r.line.After = sum(v.postings(v.history...)) + sum(changed)
	events = append(events, r.realign(changed)...)
	r.gathered, r.line.Outranked = append(r.gathered, events...), len(p.reversals) > len(r.undone) || len(p.gaps) > 0
	r.tellApp(positive(add(v.postings(v.history...), v.postings(pointers(events)...)...)))
	r.Lines = append(r.Lines, r.line)
	for _, e := range r.before() {
		if e.Kind.Moves() && r.At.Sub(e.EventTime) < day {
			r.sameDay[e.Seq] = true
		}
	}
}

func (r *recount) facts(mark string) []ledger.Fact {
	return []ledger.Fact{{Name: countFact, Value: strings.TrimSpace(string(r.Purpose) + " " + mark)}, {Name: fileFact, Value: r.SHA256}}
}

// inApp returns what the source stores for the vessel.
func (r *recount) inApp() []translate.Holding {
	if !r.sourced {
		return nil
	}
	return r.translator.HoldingsIn(r.v.ID)
}

// realign leaves today's book under the lots that the app has today.
func (r *recount) realign(posted []ledger.Posting) []ledger.Event {
	v := r.v
	var inApp []ledger.Posting
	for _, h := range r.inApp() {
		if h.Accounted > 0 {
			inApp = append(inApp, v.posting(h.LotID, h.Lot, h.Accounted))
		}
	}
	astray := otherLots(add(v.postings(v.history...), posted...), inApp)
	if len(inApp) == 0 || len(astray) == 0 || len(posted) == 0 {
		return v.relabel(posted, r.now)
	}
	return []ledger.Event{{
		Kind: ledger.KindRelabel, Basis: ledger.Inferred, EventTime: r.now,
		Postings: append(negated(astray), shared(sum(astray), inApp)...), Evidence: ledger.Evidence{Rule: ruleAppsLots},
	}}
}

// tellApp works out what the app should store: the count, with the movements since.
func (r *recount) tellApp(lots []ledger.Posting) {
	if !r.sourced {
		return
	}
	var stored, waiting ledger.Volume
	for _, h := range r.inApp() {
		stored, waiting = stored+h.Stored, waiting+h.Stored-h.Accounted
	}
	r.line.InApp = &stored
	if r.counted == nil || r.anchorOf(&ledger.Event{EventTime: r.At}) != nil {
		return
	}
	var since ledger.Volume
	for _, e := range r.v.history {
		if e.EventTime.After(r.At) && e.Kind != ledger.KindOpeningBalance && e.Kind != ledger.KindRestate && !slices.Contains(r.v.recounted, e.Seq) {
			since += changeOf(e, r.v.ID)
		}
	}
	if r.factor != 1 { // Nobody dips to the millilitre.
		const decilitre = ledger.Litre / 10
		since = share.Scale(since, 1/r.factor/float64(decilitre)) * decilitre
	}
	should := r.line.Measured + since + waiting
	if (should - stored).Abs() < ledger.Litre/10 {
		return
	}
	r.line.ToType = &should
	if len(lots) > 1 && stored != 0 {
		for _, p := range shared(should, lots) {
			r.line.ToTypeByLot = append(r.line.ToTypeByLot, LotFigure{p.Lot, p.Volume})
		}
	}
}

// followApp books the adjust by which an opening count gives way to the app's volume.
func (p *planner) followApp() error {
	d := p.draft
	v, err := p.vessel(d.FromID + d.ToID)
	if err != nil {
		return err
	}
	gap, book, lots := d.Volume, sum(v.heldAt(d.Time)), v.heldAt(d.Time)
	if d.FromID != "" {
		gap = -gap
	}
	if len(lots) == 0 {
		lot, _ := p.book.store.Subject(ledger.SubjectLot, d.LotID) // Wine may have no lot.
		lots = []ledger.Posting{v.posting(d.LotID, lot.Name, 1)}
	}
	adjust := ledger.Event{
		Kind: ledger.KindAdjust, Basis: ledger.Unexplained, Reason: d.Reason, EventTime: d.Time, Postings: balanced(shared(gap, lots), ledger.AccountVariance),
	}
	p.booked = append(p.booked, ledger.Event{Kind: ledger.KindObserve, Basis: ledger.Stated, Reason: d.Reason, EventTime: d.Time, Reading: &ledger.Reading{
		VesselID: v.ID, Vessel: v.Name, Instrument: ledger.Dip, Measured: book + gap, Volume: book + gap, Book: book,
	}}, adjust)
	v.findAnchor(d.Time, 0)
	p.hold(v, v.postings(&adjust))
	return nil
}

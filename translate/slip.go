package translate

import (
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
)

// A figure that was mistyped when the ledger opened was never wine. If the app is put
// right before the openings are signed, the opening is corrected, and nothing is lost.

const slipReason = "the first snapshot had a slip, which was corrected in the app"

// wasSlip reports whether a typed volume shows that the one before cannot have been meant.
func (v *vessel) wasSlip(before, after ledger.Volume) bool {
	if before < 0 {
		return after >= 0
	}
	if c := v.Capacity; c != nil && before > *c+*c/2 {
		// A vessel that is merely emptied may as well have the wrong capacity.
		return after > 0 && (after <= *c || after <= before/10) || after == 0 && before > 10**c
	}
	pointMoved := after > 0 && equal(before/1000, after) && before >= 100_000*ledger.Litre
	return pointMoved || before%ledger.Litre != 0 && after == before*1000
}

// mendOpening is the first step of a reading. If that corrects a slip, it books the opening anew.
func (t *Translator) mendOpening(l *leg) {
	v := l.vessel
	if v.Opening == 0 || t.history != nil {
		return
	}
	seq, measured := v.Opening, v.Gauge()+book.Sum(l.Lots)
	if t.progress.Signed || !v.wasSlip(v.Gauge(), measured) {
		if v.Capacity == nil || v.Gauge() <= *v.Capacity {
			v.Opening = 0 // This reading has borne it out.
		}
		return
	}
	opening := t.standing(seq)
	if opening == nil || float64(postedTo(v, opening))/float64(v.Gauge()) < 0.5 {
		return // The slip came later.
	}
	reversal := t.reversal(opening, &movement{At: l.At}, slipReason)
	l.cite(reversal)
	for _, p := range reversal.Postings {
		if p.VesselID == v.ID {
			v.Holding(p.LotID).Book += p.Volume
		}
	}
	t.emit(reversal)

	volume := max(0, share.Scale(measured, t.factor(l))-v.Book())
	v.Regauge(l.Lots)
	l.Lots = nil
	e := t.openingEvent(l, nil, volume)
	e.EventTime, e.Reason, e.Evidence.Origin = opening.EventTime, slipReason, ledger.OriginSnapshot
	v.Opening = t.emit(e)
}

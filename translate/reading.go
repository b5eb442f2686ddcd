package translate

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Step 3: what no movement explains is a volume that someone typed.

const (
	ruleRelabel   = "one lot fell as another rose in the same vessel"
	removedReason = "the row was removed"
	dipsKept      = 4
)

// readRest books what the movements have left of a leg.
func (t *Translator) readRest(l *leg) {
	v := l.vessel
	if v.Work != nil {
		t.pauseWork(l)
		return
	}
	t.touchVessel(v)
	if len(l.Lots) > 0 && t.readLots(l) {
		v.Prune()
		return
	}
	t.relabel(l)
	typed := slices.ContainsFunc(l.Lots, func(p book.Portion) bool { return !equal(p.Volume, 0) })
	if typed || v.Gauge()+book.Sum(l.Lots) == 0 && v.Book() != 0 {
		t.read(l)
		if v.settleRepeats() {
			t.realign(l, ruleOtherLot)
		}
		t.settleCount(l)
	} else {
		v.Regauge(l.Lots)
	}
	v.Prune()
}

// relabel books a change of lot within a vessel: where the lots balance, or where
// those that fell are gone. Otherwise each lot may just have been dipped.
func (t *Translator) relabel(l *leg) {
	var fell, rose []book.Portion
	gone := true
	for _, p := range l.Lots {
		if p.Volume < 0 {
			fell, gone = append(fell, p), gone && equal(l.vessel.Holding(p.Lot).Gauge, -p.Volume)
		} else {
			rose = append(rose, p)
		}
	}
	if len(fell) == 0 || len(rose) == 0 || !gone && !t.tolerance().balances(-book.Sum(fell), book.Sum(rose)) {
		return
	}
	for i, part := range share.Out(-book.Sum(fell), book.Volumes(rose)) {
		rose[i].Volume = part
	}
	moved := slices.Concat(fell, rose)
	l.add(-1, moved...)
	t.postRelabel(l, moved, ruleRelabel)
}

func (t *Translator) postRelabel(l *leg, moved []book.Portion, why string) {
	e := t.event(ledger.KindRelabel, l.At, l.Said)
	e.Basis, e.Evidence.Rule = ledger.Inferred, why
	if t.snapshot != nil {
		e.Reason = l.Rest
	}
	e.Postings = t.post(l.vessel, moved, 0)
	if len(e.Postings) > 0 {
		l.cite(e)
		setCorrection(e, l.vessel.Corrected, nil)
		t.emit(e)
	}
}

// read books a reading, and an adjust if it is too far from the book. Since the
// gap is always to the book, small losses add up until they show.
func (t *Translator) read(l *leg) {
	v := l.vessel
	t.mendOpening(l)
	observe := t.event(ledger.KindObserve, l.At, l.Said)
	t.restate(l, observe, nil)
	if v.Book() == 0 && l.Celsius == nil {
		v.Corrected = 0
	}
	measured := v.Gauge() + book.Sum(l.Lots)
	volume, booked := share.Scale(measured, t.factor(l)), v.Book()
	v.Doubt = min(v.Doubt, share.Scale(volume.Abs(), share.Gauge))
	allowance := v.Allowance(l.Celsius, volume) + v.Doubt
	tolerance := allowance + share.Scale(volume.Abs(), t.plan.Mapping.DipTolerance)
	observe.Reading = &ledger.Reading{
		VesselID: v.ID, Vessel: v.Name, Instrument: ledger.Dip, Measured: measured, Volume: volume, Book: booked, Tolerance: tolerance,
	}
	if v.Counted && t.repeats(l, v.Gauge(), book.Sum(l.Lots), booked) {
		observe.Evidence.Facts = typedFact
	}
	l.cite(observe)
	setCorrection(observe, v.Corrected, l.Celsius)
	t.emit(observe)

	gap := volume - booked
	if gap.Abs() <= max(tolerance, share.Hair) && measured != 0 && l.sameLots() {
		v.Regauge(l.Lots)
		v.Doubt = min(v.Doubt, gap.Abs()) // Now it is known how much there was to it.
		v.Tolerated = -gap - min(allowance, max(-allowance, -gap))
		if equal(gap, 0) {
			v.Agree(l.Celsius)
		}
		return
	}
	adjust := t.event(ledger.KindAdjust, l.At, l.Said)
	adjust.Evidence = observe.Evidence
	if change := book.Sum(l.Lots); !equal(change, gap) {
		adjust.Evidence.Facts = append(slices.Clip(adjust.Evidence.Facts), ledger.Fact{Name: facts.Changed, Value: change.String()})
	}
	t.explain(adjust, l)
	v.Regauge(l.Lots)
	v.Agree(l.Celsius)
	adjust.Postings = t.post(v, nil, gap)
	if len(adjust.Postings) == 0 {
		return
	}
	if gap != 0 {
		adjust.Postings = append(adjust.Postings, ledger.Posting{Account: ledger.AccountVariance, Volume: -gap})
	}
	if gap > 0 {
		v.Rose = max(v.Rose, adjust.EventTime.Unix())
	}
	if seq := t.emit(adjust); l.Rest != gapReason {
		v.noteDip(dip{Time: adjust.EventTime, Gap: gap, Seq: seq})
	}
}

// sameLots reports whether a reading finds every lot that the book has. One that
// has gone is no matter of tolerance.
func (l *leg) sameLots() bool {
	return !slices.ContainsFunc(l.Lots, func(p book.Portion) bool {
		h := l.vessel.Holding(p.Lot)
		return h.Gauge+p.Volume == 0 && h.Book != 0
	})
}

// explain gives an adjust its reason: what was said, else what is known, else a
// rule's, else none. A note that only names the work is kept as evidence, and is no reason.
func (t *Translator) explain(adjust *ledger.Event, l *leg) {
	removed := l.RowClosed && !l.RowOpened && l.Claimed == 0
	note := l.Said.Note
	if note != "" && (t.plan.IsRemarkCode(note) || vocabulary.OnlyNamesAnAdjust(note)) {
		adjust.Evidence.Facts = append(slices.Clip(adjust.Evidence.Facts), ledger.Fact{Name: facts.Note, Value: ledger.Cut(note)})
		note = ""
	}
	var r *mapping.Rule
	if note == "" && l.Rest == "" {
		r = t.ruleForLone(l, book.Sum(l.Lots))
	}
	switch {
	case note != "":
	case l.Rest == gapReason:
		adjust.Reason, adjust.Basis, adjust.Evidence.Rule = gapReason, ledger.Inferred, "the operation's figure is the reference"
	case r != nil && r.Reason != "":
		adjust.Reason, adjust.Basis, adjust.Evidence.Rule = r.Reason, ledger.Inferred, r.Name
	case removed:
		adjust.Reason, adjust.Basis = removedReason, ledger.Unexplained
		return
	default:
		adjust.Reason, adjust.Basis = cmp.Or(l.Rest, ledger.ReasonUnknown), ledger.Unexplained
	}
	if removed {
		adjust.Reason += " (" + removedReason + ")"
	} else if l.Rest == gapReason && note != "" {
		adjust.Reason += " (" + gapReason + ")"
	}
}

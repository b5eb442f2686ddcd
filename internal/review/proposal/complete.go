package proposal

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// partnerWithin is how far apart two vessels may have been dipped after one movement.
const partnerWithin = 7 * 24 * time.Hour

// complete fills in what a draft leaves open.
//
// An adjust that it explains gives the vessel, the litres and the time. A movement
// with no time and no such adjust explains the last event of one of its vessels, if
// that is an unexplained gap which covers it; to book it on top would double it.
func (o *Order) complete(d *Draft) error {
	if !d.Kind.Moves() && d.Kind != ledger.KindAdjust {
		return nil
	}
	dated := !d.Time.IsZero()
	o.Sooner = time.Time{}
	d.takeTotals()
	named, err := o.takeAdjusts(d)
	if err == nil {
		err = o.spread(d)
	}
	if err != nil {
		return err
	}
	// A line is not dated before an earlier one that it may depend on.
	var earliest time.Time
	for _, side := range d.sides() {
		if worked := o.worked[side.VesselID]; worked.After(earliest) {
			earliest = worked
		}
	}
	for _, side := range d.sides() {
		v, err := loadVessel(o.book, side.VesselID)
		if err != nil {
			return err
		}
		if v.ID == d.FromID {
			d.From = v.Name
		}
		if v.ID == d.ToID {
			d.To = v.Name
		}
		if dated || named[v.ID] {
			continue
		}
		if adjust := v.gapFor(side.Volume, d.Time); adjust != nil && adjust.EventTime.Before(earliest) {
			o.Sooner = adjust.EventTime
		} else if adjust != nil {
			if seq := o.book.firstOf(adjust); seq != 0 {
				d.Explains = append(d.Explains, seq)
			}
			d.noLaterThan(adjust, false)
		}
	}
	if d.Time.IsZero() {
		d.Time = o.now.UTC().Truncate(time.Microsecond)
	}
	return nil
}

// takeAdjusts fills in what the adjusts that a draft names tell of it, and returns their vessels.
func (o *Order) takeAdjusts(d *Draft) (named map[string]bool, err error) {
	dated, named := !d.Time.IsZero(), map[string]bool{}
	for _, seq := range d.Explains {
		adjust, err := o.book.gap(seq)
		if err != nil {
			return nil, err
		}
		id, gap := gapOf(adjust)
		named[id] = true
		alone := gap < 0 && len(d.Sources) == 0 || gap > 0 && len(d.Destinations) == 0
		if alone && gap < 0 && d.Kind.Draws() {
			d.FromID = cmp.Or(d.FromID, id)
		} else if alone && d.Kind.Fills() && gap > 0 {
			d.ToID = cmp.Or(d.ToID, id)
		}
		if alone && d.Volume == 0 {
			d.Volume = gap.Abs() - min(d.Loss, max(0, -gap))
		}
		d.noLaterThan(adjust, dated)
	}
	return named, nil
}

func (d *Draft) noLaterThan(adjust *ledger.Event, dated bool) {
	if !dated && (d.Time.IsZero() || adjust.EventTime.Before(d.Time)) {
		d.Time = adjust.EventTime
	}
}

// gapFor returns the unexplained adjust that covers a change, or nearly does: the
// nearest to a time or, without one, the last thing that changed the vessel.
func (v *vessel) gapFor(change ledger.Volume, near time.Time) (found *ledger.Event) {
	for _, e := range slices.Backward(v.history) {
		gap := changeOf(e, v.ID)
		covers := isUnexplained(e) && gap > 0 == (change > 0) && (gap.Abs() >= change.Abs() || cancel(gap, -change))
		away := e.EventTime.Sub(near).Abs()
		if covers && (near.IsZero() || away <= partnerWithin && (found == nil || away < found.EventTime.Sub(near).Abs())) {
			found = e
		}
		if near.IsZero() && gap != 0 {
			break
		}
	}
	return found
}

// cancel reports whether two changes go opposite ways, and are within 2 % of each other.
func cancel(a, b ledger.Volume) bool {
	return a > 0 != (b > 0) && 50*(a+b).Abs() <= max(a.Abs(), b.Abs())
}

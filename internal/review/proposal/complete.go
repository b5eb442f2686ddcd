package proposal

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// partnerWithin is how far apart two vessels may have been dipped after one movement.
const partnerWithin = 7 * 24 * time.Hour

// Complete fills in what a draft leaves open, so that whoever approves it sees
// what will be booked.
//
// An adjust that it explains gives the vessel, the litres and the time. A movement
// with no time and no such adjust explains the last event of one of its vessels, if
// that is an unexplained gap which covers it; to book it on top would double it.
func (d *Draft) Complete(store *projection.Store, now time.Time) error {
	moves := d.Kind.Moves()
	if !moves && d.Kind != ledger.KindAdjust {
		return nil
	}
	dated, named := !d.Time.IsZero(), map[string]bool{}
	for _, seq := range d.Explains {
		adjust, err := standingAdjust(store, seq)
		if err != nil {
			return err
		}
		id, gap := gapOf(adjust)
		named[id] = true
		if gap < 0 && d.Kind.Draws() {
			d.FromID = cmp.Or(d.FromID, id)
		} else if gap > 0 && d.Kind.Fills() {
			d.ToID = cmp.Or(d.ToID, id)
		}
		if d.Volume == 0 {
			d.Volume = gap.Abs() - min(d.Loss, max(0, -gap))
		}
		if d.Still && gap < 0 && d.Volume+d.Loss > -gap || d.Still && gap > 0 && d.Volume > gap {
			return refuse("event %d is a gap of %s: explain no more than that", seq, litres(gap.Abs()))
		}
		d.noLaterThan(adjust, dated)
	}
	for _, side := range []struct {
		id     string
		name   *string
		change ledger.Volume
	}{{d.FromID, &d.From, -d.Volume - d.Loss}, {d.ToID, &d.To, d.Volume}} {
		if side.id == "" {
			continue
		}
		v, err := loadVessel(store, side.id)
		if err != nil {
			return err
		}
		*side.name = v.Name
		if dated || named[v.ID] {
			continue
		}
		if adjust := v.gapFor(side.change, d.Time); adjust != nil {
			d.Explains = append(d.Explains, adjust.Seq)
			d.noLaterThan(adjust, false)
		}
	}
	if d.Time.IsZero() {
		d.Time = now.UTC().Truncate(time.Microsecond)
	}
	return nil
}

func (d *Draft) noLaterThan(adjust *ledger.Event, dated bool) {
	if !dated && (d.Time.IsZero() || adjust.EventTime.Before(d.Time)) {
		d.Time = adjust.EventTime
	}
}

// gapFor returns the unexplained adjust that covers a change, or nearly does: the
// nearest to a time or, without one, the last thing that changed the vessel.
func (v *vessel) gapFor(change ledger.Volume, near time.Time) (found *ledger.Event) {
	for i, e := range slices.Backward(v.history) {
		gap := sum(v.postings(e))
		covers := isUnexplained(&e) && gap > 0 == (change > 0) && (gap.Abs() >= change.Abs() || cancel(gap, -change))
		away := e.EventTime.Sub(near).Abs()
		if covers && (near.IsZero() || away <= partnerWithin && (found == nil || away < found.EventTime.Sub(near).Abs())) {
			found = &v.history[i]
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

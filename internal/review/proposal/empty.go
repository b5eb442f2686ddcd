package proposal

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Empty has a draft take all that some of its sources held, to the millilitre. It comes before [Order.Add].
// An undated draft is dated now, lest it be taken for an earlier gap and leave the wine where it is.
func (o *Order) Empty(d *Draft, vesselIDs []string) error {
	if len(vesselIDs) == 0 {
		return nil
	}
	if d.Time.IsZero() {
		d.Time = o.now
	}
	held := map[string]ledger.Volume{}
	var all ledger.Volume
	for _, id := range vesselIDs {
		v, err := loadVessel(o.book, id)
		if err != nil {
			return err
		}
		held[id] = max(0, sum(v.heldAt(d.Time)))
		all += held[id]
	}
	if all == 0 {
		return refuse("there was no wine to take at the time: give an earlier one, or explain the adjust that emptied the vessel")
	}
	if d.FromID != "" {
		d.Volume = all - d.Loss
	}
	for i, part := range slices.Backward(d.Sources) {
		if volume, emptied := held[part.VesselID]; emptied && volume == 0 {
			d.Sources = slices.Delete(d.Sources, i, i+1)
		} else if emptied {
			d.Sources[i].Volume = volume
		}
	}
	return nil
}

package losses

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// cited is how many events a figure names.
const cited = 3

// count adds a movement's part in the figure: the charges that count towards it.
// Of equal ones, the earlier is cited.
func (e *Events) count(m *ledger.Event, charges []charge, counts func(charge) bool, c *cellar) {
	var volume ledger.Volume
	for _, ch := range charges {
		if counts(ch) {
			volume += ch.change.Abs()
		}
	}
	if volume == 0 {
		return
	}
	e.Count, e.Volume = e.Count+1, e.Volume+volume
	rank := len(e.Largest)
	for rank > 0 && e.Largest[rank-1].Volume < volume {
		rank--
	}
	if rank == cited {
		return
	}
	borne, most := map[string]ledger.Volume{}, ""
	for _, ch := range charges {
		if counts(ch) {
			borne[ch.vesselID] += ch.change.Abs()
			if borne[ch.vesselID] > borne[most] {
				most = ch.vesselID
			}
		}
	}
	e.Largest = slices.Insert(e.Largest[:min(len(e.Largest), cited-1)], rank, Citation{
		Seq: m.Seq, Time: m.EventTime, Kind: m.Kind, Reason: m.Reason, Operator: m.Operator,
		Volume: volume, Vessel: c.vessels[most].name, Others: len(borne) - 1,
	})
}

package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Between two versions, a vessel may have been emptied of one lot and filled with
// another, as when tanks are racked one into the next. Its net change is then no
// amount that ever moved.

// turnedOver reports whether a vessel's net change hides wine that went the other
// way. A rise may be a blend, under a new name for the lot.
func (l *leg) turnedOver() bool {
	return l.Change < 0 && slices.ContainsFunc(l.Lots, func(p portion) bool { return p.Volume > 0 })
}

// unfold makes two legs of each vessel that was emptied and filled, if another vessel
// shows where a lot went or came from. Those that operations name are left to them.
func (t *Translator) unfold(legs []*leg, operations []*movement) []*leg {
	named, byLot := map[*vessel]bool{}, map[string][]*leg{}
	for _, m := range operations {
		for _, s := range m.Sides {
			named[s.vessel] = true
		}
	}
	for _, l := range legs {
		for _, p := range l.Lots {
			if p.Lot != "" && len(byLot[p.Lot]) < horizon {
				byLot[p.Lot] = append(byLot[p.Lot], l)
			}
		}
	}
	var turned []*leg
	for _, l := range legs {
		if len(l.Lots) != 2 || named[l.vessel] || l.vessel.wanted.Len() > 0 {
			continue
		}
		out, in := outAndIn(l.Lots)
		went, came := t.counterpart(out, byLot[out.Lot]), t.counterpart(in, byLot[in.Lot])
		// Two vessels cannot swap their wine, though they can swap labels.
		if out.Volume < 0 && in.Volume > 0 && equal(l.Before, -out.Volume) && went != came {
			turned = append(turned, l)
		}
	}
	for _, l := range turned {
		out, in := outAndIn(l.Lots)
		filled := *l
		filled.N, filled.Before, filled.Held, filled.RowClosed = t.number(), 0, nil, false
		filled.Change, filled.Lots, filled.Rows = in.Volume, []portion{in}, slices.Clone(l.Rows)
		l.Change, l.Lots, l.RowOpened = out.Volume, []portion{out}, false
		legs = append(legs, &filled)
	}
	return legs
}

func outAndIn(two []portion) (out, in portion) {
	if two[0].Volume > two[1].Volume {
		return two[1], two[0]
	}
	return two[0], two[1]
}

// counterpart returns a leg in which a portion's lot went the other way by about as
// much, by itself or with all the others in which it did. It is nil if there is none.
func (t *Translator) counterpart(p portion, legs []*leg) (last *leg) {
	var all ledger.Volume
	for _, l := range legs {
		for _, q := range l.Lots {
			if q.Lot != p.Lot || !sameWay(q.Volume, -p.Volume) {
				continue
			}
			if all, last = all+q.Volume, l; t.tolerance().balances(q.Volume, -p.Volume) {
				return l
			}
		}
	}
	if !t.tolerance().balances(all, -p.Volume) {
		return nil
	}
	return last
}

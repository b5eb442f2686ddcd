package proposal

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// A work order may name several vessels, or a whole stack of barrels, and give only the total.

func total(parts []translate.Part) (litres ledger.Volume) {
	for _, part := range parts {
		litres += part.Volume
	}
	return litres
}

func isOpen(part translate.Part) bool { return part.Volume == 0 }

// allGiven reports whether there are parts, and each has its litres.
func allGiven(parts []translate.Part) bool {
	return len(parts) > 0 && !slices.ContainsFunc(parts, isOpen)
}

// takeTotals fills in a movement's litres and loss where its vessels' figures give them.
func (d *Draft) takeTotals() {
	if allGiven(d.Destinations) {
		d.Volume = cmp.Or(d.Volume, total(d.Destinations))
	}
	if allGiven(d.Sources) {
		d.Volume = cmp.Or(d.Volume, total(d.Sources)-d.Loss)
		d.Loss = cmp.Or(d.Loss, max(0, total(d.Sources)-d.Volume))
	}
}

// spread gives each of a movement's vessels its litres, and drops those that take no part.
func (o *Order) spread(d *Draft) error {
	if len(d.Sources)+len(d.Destinations) == 0 {
		return nil
	}
	held, err := o.eachOpen(d, d.Sources, func(_ *vessel, held ledger.Volume) (ledger.Volume, error) { return held, nil })
	if err != nil {
		return err
	}
	room, err := o.eachOpen(d, d.Destinations, d.roomIn)
	if err != nil {
		return err
	}
	switch {
	case d.Volume != 0:
	case d.Kind == ledger.KindTop && len(room) > 0:
		d.Volume = total(d.Destinations) + share.Sum(room)
	case len(held) > 0:
		d.Volume = total(d.Sources) + share.Sum(held) - d.Loss
	}
	if d.Volume <= 0 {
		return refuse(`give the volume, such as "10 %s", in all or for each vessel: the book does not tell it`, o.unit)
	}
	leaving, arriving := d.Volume+d.Loss-total(d.Sources), d.Volume-total(d.Destinations)
	switch {
	case len(held) > 0 && leaving > share.Sum(held):
		return refuse("those vessels held %s at the time, which is less than %s", o.unit.Brief(share.Sum(held)), o.unit.Brief(leaving))
	case len(room) > 0 && d.Kind != ledger.KindTop && arriving > share.Sum(room):
		return refuse("those vessels have room for %s, which is less than %s", o.unit.Brief(share.Sum(room)), o.unit.Brief(arriving))
	case len(held) > 0 && leaving > 0:
		fill(d.Sources, share.Out(leaving, held))
	}
	if len(room) > 0 && arriving > 0 && d.Kind == ledger.KindTop {
		fill(d.Destinations, topped(arriving, room))
	} else if len(room) > 0 && arriving > 0 {
		fill(d.Destinations, inTurn(arriving, room))
	}
	d.Sources, d.Destinations = slices.DeleteFunc(d.Sources, isOpen), slices.DeleteFunc(d.Destinations, isOpen)
	return nil
}

// eachOpen measures each vessel whose litres are left open, by what it held at the movement's time.
func (o *Order) eachOpen(d *Draft, parts []translate.Part, measure func(*vessel, ledger.Volume) (ledger.Volume, error)) (all []ledger.Volume, err error) {
	at := d.Time
	if at.IsZero() {
		at = o.now
	}
	for _, part := range parts {
		if !isOpen(part) {
			continue
		}
		v, err := loadVessel(o.book, part.VesselID)
		if err != nil {
			return nil, err
		}
		// Where the app has this work as typed volumes, the dips tell each vessel's part.
		way := ledger.Volume(1)
		if slices.ContainsFunc(d.Sources, func(source translate.Part) bool { return source.VesselID == v.ID }) {
			way = -1
		}
		figure, err := measure(v, sum(v.heldAt(at)))
		if adjust := v.gapFor(way, d.Time); adjust != nil && isWork(d.Kind, v, adjust) {
			figure, err = changeOf(adjust, v.ID).Abs(), nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, figure)
	}
	return all, nil
}

// isWork reports whether a vessel's gap is more than a dip finds by itself. Any rise in a barrel is a topping's.
func isWork(kind ledger.Kind, v *vessel, adjust *ledger.Event) bool {
	gap := changeOf(adjust, v.ID)
	return kind == ledger.KindTop && gap > 0 || 2*gap.Abs() > v.effect.Before
}

func (d *Draft) roomIn(v *vessel, held ledger.Volume) (ledger.Volume, error) {
	if v.Capacity == nil && (d.Kind != ledger.KindTop || d.Volume == 0) {
		return 0, refuse("%s has no capacity in the app, so give the volume that went into it", v.Name)
	}
	return max(0, *cmp.Or(v.Capacity, &held)-held), nil
}

// topped divides a topping by the barrels' ullage. What is more than that has evaporated from all alike.
func topped(amount ledger.Volume, ullage []ledger.Volume) []ledger.Volume {
	if amount <= share.Sum(ullage) {
		return share.Out(amount, ullage)
	}
	parts := share.Out(amount-share.Sum(ullage), slices.Repeat([]ledger.Volume{1}, len(ullage)))
	for i := range parts {
		parts[i] += ullage[i]
	}
	return parts
}

// inTurn fills one vessel after another.
func inTurn(amount ledger.Volume, room []ledger.Volume) (parts []ledger.Volume) {
	for _, most := range room {
		parts = append(parts, min(amount, most))
		amount -= min(amount, most)
	}
	return parts
}

func fill(parts []translate.Part, figures []ledger.Volume) {
	for i := range parts {
		if isOpen(parts[i]) {
			parts[i].Volume, figures = figures[0], figures[1:]
		}
	}
}

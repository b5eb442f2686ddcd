package proposal

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// clockSlack is how far the clock of who proposes may be ahead of the writer's.
const clockSlack = 5 * time.Minute

// sides returns what a movement does to each of its vessels, those that the wine leaves first.
func (d *Draft) sides() (sides []translate.Part) {
	if d.FromID != "" {
		sides = append(sides, translate.Part{VesselID: d.FromID, Vessel: d.From, Volume: -d.Volume - d.Loss})
	}
	for _, part := range d.Sources {
		part.Volume *= -1
		sides = append(sides, part)
	}
	if d.ToID != "" {
		sides = append(sides, translate.Part{VesselID: d.ToID, Vessel: d.To, Volume: d.Volume})
	}
	return append(sides, d.Destinations...)
}

func (p *planner) checkMovement() error {
	d := p.draft
	draws, fills := d.FromID != "" || len(d.Sources) > 0, d.ToID != "" || len(d.Destinations) > 0
	switch {
	case !d.Kind.Moves():
		return refuse("%.40q is no kind of movement: choose from %s", d.Kind, strings.Join(ledger.Movements(), ", "))
	case d.Kind.Draws() && !draws:
		return refuse("a %s needs the vessel that the wine came from", d.Kind)
	case d.Kind.Fills() && !fills:
		return refuse("a %s needs the vessel that the wine went to; for work within one vessel, book a loss", d.Kind)
	case !d.Kind.Draws() && (draws || d.Loss != 0):
		return refuse("a %s comes from outside the cellar: give only the vessel that it went to, and the volume that arrived", d.Kind)
	case !d.Kind.Fills() && fills:
		return refuse("a %s leaves the cellar: give only the vessel that it came from", d.Kind)
	case d.FromID != "" && d.FromID == d.ToID:
		return refuse("the wine would go from %s to itself; for work within one vessel, book a loss", d.From)
	case d.Volume <= 0 || d.Loss < 0 || d.Volume > ledger.MaxVolume || d.Loss > ledger.MaxVolume-d.Volume:
		return refuse("the volume must be above zero, and any loss not below; together they may be %s", p.unit.Brief(ledger.MaxVolume))
	case d.Time.IsZero() || d.Time.After(p.now.Add(clockSlack)):
		return refuse("the movement is dated in the future: propose it once it has been done")
	case len(d.Sources) > 0 && (d.FromID != "" || total(d.Sources) != d.Volume+d.Loss):
		return refuse("%s leave those vessels, where %s arrive and %s are lost", p.unit.Brief(total(d.Sources)), p.unit.Brief(d.Volume), p.unit.Brief(d.Loss))
	case len(d.Destinations) > 0 && (d.ToID != "" || total(d.Destinations) != d.Volume):
		return refuse("%s go into those vessels, where the movement has %s", p.unit.Brief(total(d.Destinations)), p.unit.Brief(d.Volume))
	case slices.ContainsFunc(slices.Concat(d.Sources, d.Destinations), func(p translate.Part) bool { return p.Volume <= 0 || p.Volume > ledger.MaxVolume }):
		return refuse("the volume of each vessel must be above zero")
	}
	return nil
}

func (p *planner) move() error {
	d := p.draft
	if err := cmp.Or(p.checkMovement(), p.explained()); err != nil {
		return err
	}
	named := slices.Clone(p.vessels)
	for _, side := range d.sides() {
		v, err := p.vessel(side.VesselID)
		if err != nil {
			return err
		}
		if v.part != 0 {
			return refuse("the movement has %s twice; for work within one vessel, book a loss", v.Name)
		}
		v.part = side.Volume
	}
	for _, v := range named {
		if err := p.accountsFor(v); err != nil {
			return err
		}
	}
	if err := p.superseded(); err != nil {
		return err
	}
	e := ledger.Event{Kind: d.Kind, Basis: ledger.Stated, Reason: d.Reason, Operator: d.Operator, EventTime: d.Time}
	var drawn []ledger.Posting
	for _, side := range d.sides() {
		v := p.byID[side.VesselID]
		if slices.ContainsFunc(v.history, func(e *ledger.Event) bool { return e.Kind == ledger.KindOpeningBalance && e.EventTime.After(d.Time) }) {
			return refuse("the %s is dated before the opening balance of %s, which has it already", d.Kind, v.Name)
		}
		v.findAnchor(d.Time, 0)
		posted, err := p.post(v, drawn)
		if err != nil {
			return err
		}
		if v.part < 0 {
			drawn = add(drawn, negated(posted)...)
		}
		e.Postings = append(e.Postings, posted...)
		p.hold(v, add(nil, posted...))
	}
	if twin := p.twinOf(); twin != nil {
		return refuse("event %d (%s) moves the same %s the same way, and may be this work; if it is not, propose it with `again`", twin.Seq, twin.Kind, p.unit.Name())
	}
	p.bookMovement(e, d.Loss)
	return nil
}

// accountsFor refuses a movement that cannot be what a vessel's adjust found.
func (p *planner) accountsFor(v *vessel) error {
	d, gap, seq := p.draft, sum(v.found()), v.anchor.adjust.Seq
	// A topping may also replace what had evaporated, and the app's own figure needs no dip to bear it out.
	mayExceed := d.Kind == ledger.KindTop && v.part > 0 || d.Logged != ""
	switch {
	case v.part == 0 || gap == 0 || v.part > 0 != (gap > 0):
		return refuse("event %d changed %s by %s, which this %s does not account for", seq, v.Name, p.unit.Brief(gap), d.Kind)
	case d.Time.After(v.anchor.time):
		return refuse("the %s is dated after event %d, and so cannot explain it: leave out the time, or give an earlier one", d.Kind, seq)
	case v.part.Abs() > gap.Abs() && !cancel(gap, -v.part) && !mayExceed:
		return refuse("the gap in %s is %s (adjust %d), and this %s is larger, with %s: explain no more than that, "+
			"or propose it with its time and no adjust, which leaves the difference unexplained", v.Name, p.unit.Brief(gap.Abs()), seq, d.Kind, p.unit.Brief(v.part.Abs()))
	}
	return nil
}

package proposal

import (
	"errors"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// Effect is what a plan does to one vessel.
type Effect struct {
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Before   ledger.Volume `json:"before_litres_20c"`
	After    ledger.Volume `json:"after_litres_20c"`
	// Replaces is the adjust whose place the correction takes, if any, and
	// Unexplained the gap that is left at that reading.
	Replaces    int64         `json:"replaces,omitempty"`
	Unexplained ledger.Volume `json:"unexplained_litres_20c,omitempty"`
	Evaporated  ledger.Volume `json:"evaporated_litres_20c,omitempty" jsonschema:"How much of a topping only replaces what had evaporated, and is booked as a loss."`
}

// planner gathers a plan's events: first the reversals, then what really
// happened, and last the gaps that remain.
type planner struct {
	book  *Book
	draft *Draft
	now   time.Time
	unit  units.Display

	vessels                 []*vessel
	byID                    map[string]*vessel
	reversals, booked, gaps []ledger.Event
	// old is the movement that the draft supersedes, and left what the draft leaves of it.
	old  *ledger.Event
	left []ledger.Posting
}

// plan returns the draft's events, and leaves each vessel's effect with that vessel.
func (p *planner) plan() (events []ledger.Event, err error) {
	switch d := p.draft; {
	case d.Gone: // The writer empties them.
		for _, part := range d.Parts {
			p.add(&vessel{Subject: ledger.Subject{ID: part.VesselID}, effect: Effect{VesselID: part.VesselID, Vessel: part.Vessel, Before: -part.Volume}})
		}
		return nil, nil
	case d.Covers != 0:
		err = p.cover()
	case d.FollowsApp:
		err = p.followApp()
	case d.Kind == ledger.KindReversal:
		err = p.reverse()
	case d.Kind == ledger.KindAdjust:
		err = p.giveReason()
	case len(d.Parts) > 0:
		err = p.job()
	default:
		err = p.move()
	}
	if err != nil {
		return nil, err
	}
	p.rebookLeft()
	events = slices.Concat(p.reversals, p.booked, p.gaps)
	var all []ledger.Posting
	for i := range events {
		all = append(all, events[i].Postings...)
	}
	_, lots := byVessel(all)
	for _, v := range p.vessels {
		posted := lots[v.ID]
		v.effect.After = v.effect.Before + sum(posted)
		if err := p.check(v); err != nil {
			return nil, err
		}
		events = append(events, v.relabel(posted, p.now)...)
	}
	for i := range events {
		events[i].Evidence.Origin = ledger.OriginPerson
	}
	return events, nil
}

// overfull is the share of its capacity by which a vessel's book may pass that,
// since cold wine counts for more at 20 °C.
const overfull = 100

func (p *planner) check(v *vessel) error {
	switch e := v.effect; {
	case e.After == e.Before:
	case p.draft.Still:
		return refuse("no dip of %s shows these %s, so its volume would change from %s to %s: correct the volumes in the app",
			v.Name, p.unit.Name(), p.unit.Brief(e.Before), p.unit.Brief(e.After))
	case e.After < min(0, e.Before):
		return refuse("%s holds %s, and would be left with %s", v.Name, p.unit.Brief(e.Before), p.unit.Brief(e.After))
	case e.After > e.Before && v.Capacity != nil && e.After > *v.Capacity+*v.Capacity/overfull:
		return refuse("%s takes %s, and would hold %s", v.Name, p.unit.Brief(*v.Capacity), p.unit.Brief(e.After))
	}
	return nil
}

// explained loads the vessels of the adjusts that the draft names, each held to its adjust.
func (p *planner) explained() error {
	// A job, a typo or a late entry that the bridge found rests on just the adjusts that it saw.
	find := p.book.gap
	if d := p.draft; d.Logged == "" && (len(d.Parts) > 0 || d.Kind == ledger.KindReversal || d.Covers != 0) {
		find = p.book.adjust
	}
	for i, seq := range append(slices.Clip(p.draft.Explains), p.draft.Likely) {
		adjust, err := find(seq)
		if i == len(p.draft.Explains) && errors.Is(err, ErrImpossible) {
			break
		} else if err != nil {
			return err
		}
		id, _ := gapOf(adjust)
		v, err := p.vessel(id)
		if err != nil {
			return err
		}
		if v.anchor != nil {
			return refuse("it explains two adjusts of %s: give one for each vessel", v.Name)
		}
		v.anchor = &knownVolume{time: adjust.EventTime, seq: adjust.Seq, adjust: adjust, named: true}
	}
	return nil
}

// gapOf returns an adjust's vessel, and by how much it changed that.
func gapOf(adjust *ledger.Event) (vesselID string, gap ledger.Volume) {
	found := facts.GapOf(adjust)
	return found.VesselID, found.Volume
}

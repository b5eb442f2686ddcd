package proposal

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// clockSlack is how far the clock of who proposes may be ahead of the writer's.
const clockSlack = 5 * time.Minute

func (d *Draft) checkMovement(now time.Time) error {
	switch {
	case !d.Kind.Moves():
		return refuse("%.40q is no kind of movement: choose from %s", d.Kind, strings.Join(ledger.Movements(), ", "))
	case d.Kind.Draws() && d.FromID == "":
		return refuse("a %s needs the vessel that the wine came from", d.Kind)
	case d.Kind.Fills() && d.ToID == "":
		return refuse("a %s needs the vessel that the wine went to; for work within one vessel, book a loss", d.Kind)
	case !d.Kind.Draws() && (d.FromID != "" || d.Loss != 0):
		return refuse("a %s comes from outside the cellar: give only the vessel that it went to, and the litres that arrived", d.Kind)
	case !d.Kind.Fills() && d.ToID != "":
		return refuse("a %s leaves the cellar: give only the vessel that it came from", d.Kind)
	case d.FromID == d.ToID:
		return refuse("the wine would go from %s to itself; for work within one vessel, book a loss", d.From)
	case d.Volume <= 0 || d.Loss < 0 || d.Volume > ledger.MaxVolume || d.Loss > ledger.MaxVolume-d.Volume:
		return refuse("the litres must be above zero, and any loss not below; together they may be %s", litres(ledger.MaxVolume))
	case d.Time.IsZero() || d.Time.After(now.Add(clockSlack)):
		return refuse("the movement is dated in the future: propose it once it has been done")
	}
	return nil
}

func (p *planner) move() error {
	d := p.draft
	if err := cmp.Or(d.checkMovement(p.now), p.explained()); err != nil {
		return err
	}
	e := ledger.Event{Kind: d.Kind, Basis: ledger.Stated, Reason: d.Reason, Operator: d.Operator, EventTime: d.Time}
	for _, v := range p.vessels {
		switch gap := sum(v.found()); {
		case v.ID != d.FromID && gap <= 0, v.ID != d.ToID && gap >= 0:
			return refuse("event %d changed %s by %s, which this %s does not account for", v.anchor.adjust.Seq, v.Name, litres(gap), d.Kind)
		case d.Time.After(v.anchor.time):
			return refuse("the %s is dated after event %d, and so cannot explain it: leave out the time, or give an earlier one", d.Kind, v.anchor.adjust.Seq)
		}
	}
	for _, id := range []string{d.FromID, d.ToID} {
		if id == "" {
			continue
		}
		if _, err := p.vessel(id); err != nil {
			return err
		}
	}
	if err := p.superseded(); err != nil {
		return err
	}
	for _, side := range []struct {
		id   string
		post func(*vessel, *ledger.Event) error
	}{{d.FromID, p.draw}, {d.ToID, p.pour}} {
		if side.id == "" {
			continue
		}
		v := p.byID[side.id]
		if slices.ContainsFunc(v.history, func(e ledger.Event) bool { return e.Kind == ledger.KindOpeningBalance && e.EventTime.After(d.Time) }) {
			return refuse("the %s is dated before the opening balance of %s, which has it already", d.Kind, v.Name)
		}
		v.findAnchor(d.Time, 0)
		if err := side.post(v, &e); err != nil {
			return err
		}
		p.hold(v, v.postings(e))
	}
	if twin := p.twinOf(&e); twin != nil {
		return refuse("event %d (%s) moves the same litres the same way, and may be this work; if it is not, propose it with `again`", twin.Seq, twin.Kind)
	}
	p.book(e, d.Loss)
	return nil
}

// twinOf returns a standing movement that a new one would repeat: of the same day,
// or entered since the draft was made. A dip that misses most of the litres proves them
// new. Against an inferred movement, which is just what late-logged work looks like,
// each vessel's dip must miss them all, or the draft must name its adjust.
func (p *planner) twinOf(e *ledger.Event) *ledger.Event {
	d := p.draft
	missed, proved := false, true
	for _, v := range p.vessels {
		gap := sum(v.found())
		missed = missed || 2*gap.Abs() >= d.Volume && gap < 0 == (v.ID == d.FromID)
		proved = proved && (v.ID == d.FromID && cancel(gap, d.Volume+d.Loss) || v.ID == d.ToID && cancel(gap, -d.Volume))
	}
	if d.Again || proved || d.Supersedes != 0 || missed && len(d.Explains) > 0 {
		return nil
	}
	for _, other := range p.vessels[0].history {
		later := other.EventTime.Sub(e.EventTime)
		same := other.Kind.Draws() == (d.FromID != "") && other.Kind.Fills() == (d.ToID != "") && later >= -day && (later <= day || other.RecordedTime.After(d.Drafted))
		for _, v := range p.vessels {
			var left, arrived ledger.Volume
			for _, posting := range other.Postings {
				if posting.VesselID == v.ID {
					left, arrived = left+min(0, posting.Volume), arrived+max(0, posting.Volume)
				}
			}
			same = same && (v.ID == d.FromID && cancel(left, d.Volume+d.Loss) || v.ID == d.ToID && cancel(arrived, -d.Volume))
		}
		if same && (!missed || other.Basis == ledger.Inferred) {
			return &other
		}
	}
	return nil
}

// draw posts what leaves a vessel: of the lots that its dip found missing if that
// covers it, and else of all that it held.
func (p *planner) draw(v *vessel, e *ledger.Event) error {
	amount, lots := p.draft.Volume+p.draft.Loss, positive(negated(v.found()))
	if v.anchor == nil || !v.anchor.named || sum(lots) < amount {
		lots = v.heldAt(e.EventTime)
	}
	if sum(lots) < amount {
		return refuse("%s held %s at the time, which is less than %s", v.Name, litres(sum(lots)), litres(amount))
	}
	e.Postings = append(e.Postings, shared(-amount, lots)...)
	return nil
}

func (v *vessel) replaceable() int64 {
	if v.found() == nil {
		return 0
	}
	return v.anchor.adjust.Seq
}

// pour posts what arrives in a vessel: under the lots that its dip found, else
// under those that it held, else under its own.
func (p *planner) pour(v *vessel, e *ledger.Event) error {
	lots := positive(v.found())
	if len(lots) == 0 {
		lots = v.heldAt(e.EventTime)
	}
	if len(lots) == 0 {
		lots = negated(e.Postings)
	}
	if len(lots) == 0 {
		lots = []ledger.Posting{{Account: ledger.AccountVessel, LotID: p.draft.LotID, Volume: 1}}
		if lot, err := p.store.Subject(ledger.SubjectLot, p.draft.LotID); p.draft.LotID != "" {
			lots[0].Lot = lot.Name
			if err != nil {
				return refuse("no lot has the id %.100q", p.draft.LotID)
			}
		}
	}
	for i := range lots {
		lots[i].VesselID, lots[i].Vessel = v.ID, v.Name
	}
	e.Postings = append(e.Postings, shared(p.draft.Volume, lots)...)
	if e.Kind == ledger.KindTop {
		e.Postings = append(e.Postings, shared(min(p.draft.Volume, p.room(v))-p.draft.Volume, lots)...)
	}
	return nil
}

// room is how much of a topping adds to a vessel's book. The rest replaces what evaporated.
func (p *planner) room(v *vessel) ledger.Volume {
	switch {
	case v.anchor != nil:
		return max(0, sum(v.found()))
	case p.draft.Still, p.draft.Logged != "": // The app left the barrel's volume as it was.
		return 0
	case v.Capacity != nil:
		return max(0, *v.Capacity-v.effect.Before)
	}
	return p.draft.Volume
}

package proposal

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Plan is what approving a draft would do now.
type Plan struct {
	// Events lack their site and id, and who proposed and approved them.
	Events  []ledger.Event
	Effects []Effect
}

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
}

// planner gathers a plan's events: first the reversals, then what really
// happened, and last the gaps that remain.
type planner struct {
	store *projection.Store
	draft *Draft
	now   time.Time

	vessels                 []*vessel
	byID                    map[string]*vessel
	reversals, booked, gaps []ledger.Event
	// old is the movement that the draft supersedes, and left what the draft leaves of it.
	old  *ledger.Event
	left []ledger.Posting
}

// Plan holds a draft against the book. What that does not allow is an [ErrImpossible].
func (d *Draft) Plan(store *projection.Store, now time.Time) (Plan, error) {
	p := &planner{store: store, draft: d, now: now}
	var err error
	switch {
	case d.Gone:
		return Plan{Effects: d.emptied()}, nil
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
		return Plan{}, err
	}
	p.rebookLeft()
	plan := Plan{Events: slices.Concat(p.reversals, p.booked, p.gaps)}
	var all []ledger.Posting
	for i := range plan.Events {
		all = append(all, plan.Events[i].Postings...)
	}
	_, lots := byVessel(all)
	for _, v := range p.vessels {
		posted := lots[v.ID]
		v.effect.After = v.effect.Before + sum(posted)
		if err := p.check(v); err != nil {
			return Plan{}, err
		}
		plan.Effects = append(plan.Effects, v.effect)
		plan.Events = append(plan.Events, v.relabel(posted, now)...)
	}
	for i := range plan.Events {
		plan.Events[i].Evidence.Origin = ledger.OriginPerson
	}
	return plan, nil
}

// emptied shows what the writer will do to the first of the vessels whose wine is gone.
func (d *Draft) emptied() (effects []Effect) {
	for _, part := range d.Parts {
		effects = append(effects, Effect{VesselID: part.VesselID, Vessel: part.Vessel, Before: -part.Volume})
	}
	return effects
}

// overfull is the share of its capacity by which a vessel's book may pass that,
// since cold wine counts for more at 20 °C.
const overfull = 100

func (p *planner) check(v *vessel) error {
	switch e := v.effect; {
	case e.After == e.Before:
	case p.draft.Still:
		return refuse("no dip of %s shows these litres, so its volume would change from %s to %s; if that is right, propose the movement instead",
			v.Name, litres(e.Before), litres(e.After))
	case e.After < min(0, e.Before):
		return refuse("%s holds %s, and would be left with %s", v.Name, litres(e.Before), litres(e.After))
	case e.After > e.Before && v.Capacity != nil && e.After > *v.Capacity+*v.Capacity/overfull:
		return refuse("%s takes %s, and would hold %s", v.Name, litres(*v.Capacity), litres(e.After))
	}
	return nil
}

// standing returns an event that has not been reversed.
func standing(store *projection.Store, seq int64) (*ledger.Event, error) {
	e, reversedBy, err := store.Event(seq)
	switch {
	case errors.Is(err, projection.ErrNoEvent):
		return nil, refuse("there is no event %d; the ledger ends at %d", seq, store.Head().Seq)
	case err != nil:
		return nil, err
	case reversedBy != 0:
		return nil, refuse("event %d has been reversed already, by event %d", seq, reversedBy)
	}
	return &e, nil
}

func standingAdjust(store *projection.Store, seq int64) (*ledger.Event, error) {
	e, err := standing(store, seq)
	if err == nil && e.Kind != ledger.KindAdjust {
		return nil, refuse("event %d is no adjust, but has the kind %s; a vessel's history lists its adjusts", seq, e.Kind)
	}
	return e, err
}

// explained loads the vessels of the adjusts that the draft names, each held to its adjust.
func (p *planner) explained() error {
	for i, seq := range append(slices.Clip(p.draft.Explains), p.draft.Likely) {
		adjust, err := p.adjustAt(seq)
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

// adjustAt returns an adjust that the draft names. Several rows of the app's log may
// share one, so a row makes do with what the others have left of it.
func (p *planner) adjustAt(seq int64) (*ledger.Event, error) {
	adjust, refusal := standingAdjust(p.store, seq)
	if p.draft.Logged == "" || !errors.Is(refusal, ErrImpossible) {
		return adjust, refusal
	}
	_, reversedBy, err := p.store.Event(seq)
	if err != nil || reversedBy == 0 {
		return nil, refusal
	}
	request := ""
	for next := reversedBy; next <= p.store.Head().Seq; next++ {
		e, _, err := p.store.Event(next)
		if err != nil {
			return nil, err
		}
		request = cmp.Or(request, e.Evidence.Request)
		if request == "" || e.Evidence.Request != request {
			break
		}
		if isUnexplained(&e) && facts.Of(&e, facts.Replaces) == strconv.FormatInt(seq, 10) {
			return p.adjustAt(next)
		}
	}
	return nil, refusal
}

// gapOf returns an adjust's vessel, and by how much it changed that.
func gapOf(adjust *ledger.Event) (vesselID string, gap ledger.Volume) {
	for _, p := range adjust.Postings {
		if p.Account == ledger.AccountVessel {
			vesselID, gap = p.VesselID, gap+p.Volume
		}
	}
	return vesselID, gap
}

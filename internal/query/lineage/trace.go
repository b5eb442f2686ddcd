package lineage

import (
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/ledger"
)

// Question chooses some wine, by one of LotID, Attributes, VesselID and Seq, and
// asks where it went or where it came from.
type Question struct {
	Scope
	Backwards bool

	// Forwards, lots choose the wine that came into the cellar as them. Backwards,
	// they choose what is held, was bottled or was dispatched under their names.
	LotID string
	// Attributes choose the lots that have all of them, in any case and accents. Forwards, they also
	// choose wine that goes by the name of such a lot and would be missed otherwise.
	Attributes []ledger.Fact
	// VesselID chooses all the wine that has been in a vessel or, backwards, what it holds.
	VesselID string
	// Since leaves out wine that had left the vessel before then, and is only for forwards.
	Since *time.Time
	// Seq chooses what an event drew or, backwards, what it delivered.
	Seq int64

	// Flows asks for [Trace.Flows], whose size grows with the movements on the way.
	Flows bool
}

// Trace is the way of some wine through the cellar. From and To each add up to
// Volume. They are in the order of accounts, and within each the largest is first.
type Trace struct {
	Volume ledger.Volume `json:"litres_20c"`
	From   []End         `json:"from"`
	To     []End         `json:"to"`
	// Flows lead from the ends in From to those in To, in the order of time.
	Flows []Flow `json:"flows,omitempty"`
	// MadeHere says that a lot was neither received nor opening stock, so that
	// the trace begins wherever wine was given its name.
	MadeHere bool `json:"made_here,omitempty"`
}

// Place is a vessel, an outside account or the [Overdraft].
type Place struct {
	Account  ledger.Account `json:"account"`
	VesselID string         `json:"vessel_id,omitempty"`
	Vessel   string         `json:"vessel,omitempty"`
}

// End is where some of the wine begins or ends. Each receipt, typed-in volume,
// bottling and dispatch is an end of its own, with its event and its main vessel.
type End struct {
	Place
	// The lot is that as which wine came in, or under which it was bottled or dispatched.
	LotID     string        `json:"lot_id,omitempty"`
	Lot       string        `json:"lot,omitempty"`
	Seq       int64         `json:"seq,omitempty"`
	EventTime time.Time     `json:"event_ts,omitzero"`
	Volume    ledger.Volume `json:"litres_20c"`
	// Share is of the trace's volume, from 0 to 1.
	Share float64 `json:"share"`
	// Unconfirmed marks a source whose wine was typed in, and never received.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Flow is traced wine that an event took from one place to another.
type Flow struct {
	Seq       int64         `json:"seq"`
	Kind      ledger.Kind   `json:"kind"`
	EventTime time.Time     `json:"event_ts"`
	From      Place         `json:"from"`
	To        Place         `json:"to"`
	Volume    ledger.Volume `json:"litres_20c"`
}

// Trace answers a question. It mixes again only the movements that the wine took part in.
func (x *Index) Trace(ctx context.Context, q Question) (trace Trace, err error) {
	choices := []bool{q.LotID != "", len(q.Attributes) > 0, q.VesselID != "", q.Seq != 0}
	if len(slices.DeleteFunc(choices, func(made bool) bool { return !made })) != 1 {
		return Trace{}, mistake.Wrong("say which wine to trace: one lot, some attributes, one vessel or one event")
	}
	if q.Since != nil && (q.VesselID == "" || q.Backwards) {
		return Trace{}, mistake.Wrong("only a vessel that is traced forwards takes a time to start from")
	} else if q.Since != nil && q.AsOf != nil && q.Since.After(*q.AsOf) {
		return Trace{}, mistake.Wrong("the trace would end before it starts: give an earlier start or a later end")
	}
	err = x.askOf(ctx, q.Scope, func(line *timeline) error {
		trace, err = line.walked(ctx, q, (*tracer).choose)
		if err != nil || q.LotID == "" || q.Backwards || trace.beginsIn(bringsIn) {
			return err
		}
		named, err := line.walked(ctx, q, (*tracer).chooseNamed)
		named.MadeHere = named.beginsIn(func(a ledger.Account) bool { return a == ledger.AccountVessel })
		if named.MadeHere || trace.Volume == 0 {
			trace = named
		}
		return err
	})
	return trace, err
}

func (t Trace) beginsIn(wanted func(ledger.Account) bool) bool {
	return slices.ContainsFunc(t.From, func(e End) bool { return wanted(e.Account) })
}

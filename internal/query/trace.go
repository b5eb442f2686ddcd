package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

var _ = declare(About{
	Command: "trace", Route: "/trace", Tool: "trace", Schema: "Trace",
	Summary: "Show where some wine went, or where it came from",
	Help: `Follow wine through every blend, topping, split and relabel. Both ends of a trace
add up to the same litres.

             forwards                           backwards
  LOT        what came in as that lot*          what is held or has left under its name
  NAME=VALUE the same, for each such lot*       the same, for each such lot
  --vessel   all that has been in it            what it holds*
  --event    what it drew (a receipt*)          what it delivered (any other event*)

The star marks the direction that is taken unless a flag gives one. A value alone,
such as Grenache, will do if no lot or vessel has that name.`,
	Examples: `  cellar trace variety=Grenache vintage=2025
  cellar trace GRE-25 --as-of 2026-03-31 --steps
  cellar trace --event 412
  cellar trace --vessel T12 --forwards --from 2026-03-02`,
	Use: "Where some wine went, or where it came from, as for a recall. Give one of lot, attributes, vessel and seq. " +
		"Lots and receipts go forwards unless direction is given, and the rest backwards.",
}, (*Site).Trace, replyTrace)

const forwards, backwards = "forwards", "backwards"

// TraceParams choose some wine, and the way to follow it.
type TraceParams struct {
	// Wine is what a person types: a lot, a vessel, or attributes with their values.
	Wine       []string `json:"-" arg:"[LOT | ATTRIBUTE=VALUE...]"`
	Lot        string   `json:"lot,omitempty" value:"LOT" help:"trace this lot"`
	Attributes string   `json:"attributes,omitempty" flag:"-" help:"trace the lots that have all of these, as in variety=Grenache;vintage=2025"`
	Vessel     string   `json:"vessel,omitempty" value:"VESSEL" help:"trace the wine of this vessel"`
	Seq        int64    `json:"seq,omitempty" flag:"event" value:"SEQ" help:"trace the wine of the event with this seq, such as a bottling"`
	Direction  string   `json:"direction,omitempty" flag:"forwards|backwards" help:"forwards shows where the wine went, and backwards where it came from"`
	From       string   `json:"from,omitempty" value:"DATE" help:"with a vessel and forwards, only wine that was in it from this date or time on"`
	Steps      bool     `json:"steps,omitempty" help:"list each movement on the way, instead of the two ends"`
	When
	Paging
}

// Trace is the way of some wine through the cellar.
type Trace struct {
	lineage.Trace
	// Name is what to call the wine.
	Name  string
	Asked lineage.Question
	// others are what else a bare word may have meant.
	others []ledger.Fact
}

// Trace follows wine through the cellar.
func (s *Site) Trace(ctx context.Context, p TraceParams) (a Trace, err error) {
	if a.Asked, a.Name, err = s.traced(p); err != nil {
		return a, err
	}
	if len(p.Wine) == 1 {
		if a.others, err = s.OtherMeanings(p.Wine[0], a.Asked); err != nil {
			return a, err
		}
	}
	a.Asked.Flows = p.Steps
	if a.Asked.AsOf, a.Asked.KnownAt, err = s.when(p.When); err != nil {
		return a, err
	}
	direction, err := oneOf("direction", p.Direction, forwards, backwards)
	if err != nil {
		return a, err
	} else if direction != "" {
		a.Asked.Backwards = direction == backwards
	}
	if p.From != "" && (a.Asked.VesselID == "" || a.Asked.Backwards) {
		return a, mistake.Wrong("%s needs a vessel and the direction forwards; %s ends any trace at a time", s.param("from"), s.param("as_of"))
	}
	if a.Asked.Since, err = s.first("from", p.From); err != nil {
		return a, err
	}
	index, err := s.Lineage()
	if err != nil {
		return a, err
	}
	a.Trace, err = index.Trace(ctx, a.Asked)
	return a, err
}

// Print implements [Answer].
func (a Trace) Print(_ context.Context, p Printer) error {
	switch {
	case a.Volume == 0 && a.Asked.VesselID != "":
		p.Say("There is nothing to trace: %s has no wine at that time.", a.Name)
	case a.Volume == 0 && a.Asked.Backwards:
		p.Say("There is nothing to trace: no wine is held, or was bottled or dispatched, as %s. Try --forwards.", a.Name)
	case a.Volume == 0:
		p.Say("There is nothing to trace: no wine had come in as %s. For a blend, try --backwards.", a.Name)
	case a.MadeHere:
		p.Say("%s was neither received nor opening stock, so the trace begins where wine got that name. --backwards shows what it is made of.", a.Name)
	}
	if len(a.others) > 0 {
		p.Say("There is also %s, with a trace of its own.", anyOf(a.others))
	}
	if p.Format == render.Table && a.Volume > 0 {
		way := "went"
		if a.Asked.Backwards {
			way = "came from"
		}
		fmt.Fprintf(p.To, "Where the wine of %s %s, in %s at 20 °C\n\n", show.Text(a.Name), way, p.Unit.Name())
	}
	if a.Asked.Flows {
		return p.Flows(a.Flows)
	}
	return p.Trace(a.Trace)
}

func replyTrace(_ context.Context, s *Site, p TraceParams, a Trace) (r traceReply, err error) {
	r = traceReply{Stamp: s.stamp, Direction: forwards, Volume: a.Volume, MadeHere: a.MadeHere}
	var from, to []end
	from, r.From = side("from", a.From)
	to, r.To = side("to", a.To)
	ends := slices.Concat(to, from)
	if a.Asked.Backwards {
		r.Direction, ends = backwards, slices.Concat(from, to)
	}
	if !p.Steps {
		r.Ends, r.Page, err = page(s, p.Paging, ends, place)
		for i := 0; i < len(r.Ends) && err == nil; i++ {
			r.Ends[i].cited, err = s.cite(r.Ends[i].Seq)
		}
		return r, err
	}
	flows, whole, err := page(s, p.Paging, a.Flows, place)
	r.Steps, r.Page = make([]flow, len(flows)), whole
	for i := 0; i < len(flows) && err == nil; i++ {
		r.Steps[i].Flow = flows[i]
		r.Steps[i].cited, err = s.cite(flows[i].Seq)
	}
	return r, err
}

// traceReply has either ends or steps. From and To each add up to its volume.
type traceReply struct {
	Stamp
	Direction string                           `json:"direction" jsonschema:"forwards or backwards"`
	Volume    ledger.Volume                    `json:"litres_20c"`
	MadeHere  bool                             `json:"made_here,omitempty" jsonschema:"The lot was neither received nor opening stock, so the trace begins where wine got its name."`
	From      map[ledger.Account]ledger.Volume `json:"from_litres_20c_by_account"`
	To        map[ledger.Account]ledger.Volume `json:"to_litres_20c_by_account"`
	Ends      []end                            `json:"ends,omitzero" jsonschema:"The side that was asked about comes first."`
	Steps     []flow                           `json:"steps,omitzero"`
	Page
}

type end struct {
	Side string `json:"side" jsonschema:"from or to"`
	lineage.End
	cited
}

type flow struct {
	lineage.Flow
	cited
}

// cited is what a line takes from its event, if it has one.
type cited struct {
	Operator string `json:"operator,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

func side(name string, all []lineage.End) (ends []end, sums map[ledger.Account]ledger.Volume) {
	sums = map[ledger.Account]ledger.Volume{}
	for _, e := range all {
		ends = append(ends, end{Side: name, End: e})
		sums[e.Account] += e.Volume
	}
	return ends, sums
}

func (s *Site) cite(seq int64) (cited, error) {
	if seq == 0 {
		return cited{}, nil
	}
	e, _, err := s.Store.Event(seq)
	return cited{s.note(e.Operator), s.note(e.Reason)}, err
}

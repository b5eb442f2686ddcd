package query

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// TraceQuestion chooses some wine, and asks where it went or came from.
type TraceQuestion struct {
	Lot        string `json:"lot,omitempty" jsonschema:"Trace this lot: forwards, unless direction is given"`
	Attributes string `json:"attributes,omitempty" jsonschema:"Trace the lots that have all of these, as in variety=Grenache;vintage=2025: forwards"`
	Vessel     string `json:"vessel,omitempty" jsonschema:"Trace what this vessel holds: backwards"`
	Seq        int64  `json:"seq,omitempty" jsonschema:"Trace this event's wine: a receipt forwards, any other backwards"`
	Direction  string `json:"direction,omitempty" jsonschema:"forwards (where it went) or backwards (where it came from)"`
	From       string `json:"from,omitempty" jsonschema:"With a vessel and forwards: only wine that was in it from this date or time on"`
	Steps      bool   `json:"steps,omitempty" jsonschema:"List each movement on the way, instead of the ends"`
	When
	Paging
}

// Trace has either ends or steps. From and To each add up to its volume.
type Trace struct {
	Stamp
	Direction string                           `json:"direction"`
	Volume    ledger.Volume                    `json:"litres_20c"`
	MadeHere  bool                             `json:"made_here,omitempty"`
	From      map[ledger.Account]ledger.Volume `json:"from_litres_20c_by_account"`
	To        map[ledger.Account]ledger.Volume `json:"to_litres_20c_by_account"`
	// Ends has the side that was asked about first.
	Ends  []end  `json:"ends,omitzero"`
	Steps []flow `json:"steps,omitzero"`
	Page
}

type end struct {
	Side string `json:"side"`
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

const forwards, backwards = "forwards", "backwards"

// Trace follows wine through the cellar.
func (s *Site) Trace(ctx context.Context, q TraceQuestion) (a Trace, err error) {
	if a.Stamp, err = s.begin(ctx); err != nil {
		return a, err
	}
	asked, err := s.traced(q)
	if err != nil {
		return a, err
	}
	t, err := s.index.Trace(ctx, asked)
	if refusal, refused := errors.AsType[lineage.QuestionError](err); refused {
		return a, mistake("%s", refusal)
	} else if err != nil {
		return a, err
	}
	var from, to []end
	from, a.From = side("from", t.From)
	to, a.To = side("to", t.To)
	ends := slices.Concat(to, from)
	a.Direction, a.Volume, a.MadeHere = forwards, t.Volume, t.MadeHere
	if asked.Backwards {
		a.Direction, ends = backwards, slices.Concat(from, to)
	}
	if !q.Steps {
		a.Ends, a.Page, err = page(s, q.Paging, ends, place)
		for i := 0; i < len(a.Ends) && err == nil; i++ {
			a.Ends[i].cited, err = s.cite(a.Ends[i].Seq)
		}
		return a, err
	}
	flows, whole, err := page(s, q.Paging, t.Flows, place)
	a.Steps, a.Page = make([]flow, len(flows)), whole
	for i := 0; i < len(flows) && err == nil; i++ {
		a.Steps[i].Flow = flows[i]
		a.Steps[i].cited, err = s.cite(flows[i].Seq)
	}
	return a, err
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

func (s *Site) traced(q TraceQuestion) (asked lineage.Question, err error) {
	choices := 0
	for _, given := range []bool{q.Lot != "", q.Attributes != "", q.Vessel != "", q.Seq != 0} {
		if given {
			choices++
		}
	}
	if choices != 1 {
		return asked, mistake("say which wine to trace, by one of lot, attributes, vessel and seq")
	}
	asked = lineage.Question{Seq: q.Seq, Flows: q.Steps, Backwards: q.Vessel != ""}
	if asked.AsOf, asked.KnownAt, err = s.when(q.When); err != nil {
		return asked, err
	}
	if asked.VesselID, asked.LotID, err = s.wine(q.Vessel, q.Lot); err != nil {
		return asked, err
	}
	if asked.Attributes, err = s.facts(q.Attributes); err != nil {
		return asked, err
	}
	if q.Seq != 0 {
		e, _, err := s.Store.Event(q.Seq)
		if err != nil && !errors.Is(err, projection.ErrNoEvent) { // The trace says that.
			return asked, err
		}
		asked.Backwards = e.Kind != ledger.KindReceive && e.Kind != ledger.KindOpeningBalance
	}
	direction, err := oneOf("direction", q.Direction, forwards, backwards)
	if err != nil {
		return asked, err
	} else if direction != "" {
		asked.Backwards = direction == backwards
	}
	if q.From != "" && (q.Vessel == "" || asked.Backwards) {
		return asked, mistake("from needs a vessel and the direction forwards; as_of ends any trace at a time")
	}
	asked.Since, err = s.moment("from", q.From, dates.First)
	return asked, err
}

func (s *Site) facts(typed string) (facts []ledger.Fact, err error) {
	if typed == "" {
		return nil, nil
	}
	for pair := range strings.SplitSeq(typed, ";") {
		name, value, _ := strings.Cut(pair, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" || value == "" || lineage.Attribute(facts, name) != "" {
			return nil, mistake("attributes has %.60q: give each once, as in variety=Grenache;vintage=2025", pair)
		}
		if name, err = s.attribute("an attribute", name); err != nil {
			return nil, err
		}
		facts = append(facts, ledger.Fact{Name: name, Value: value})
	}
	return facts, nil
}

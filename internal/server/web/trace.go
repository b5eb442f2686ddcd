package web

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	endsShown  = 15
	flowsShown = 25
	lotsShown  = 24
)

type tracePage struct {
	Typed, Problem string
	// Lots are offered while no wine is chosen.
	Lots []heldLot

	// Name is that of the chosen wine. Mixed is false while the index is being built.
	Name      string
	Mixed     bool
	Backwards bool
	Ways      []choice
	Trace     lineage.Trace
	Diagram   *diagram
	Sides     []side
	Flows     []lineage.Flow
	Pager     pager
}

type heldLot struct {
	ID, Name string
	Volume   ledger.Volume
}

// side is the largest ends of one side of a trace.
type side struct {
	Title  string
	Source bool
	Ends   []lineage.End
	Others int
	Rest   ledger.Volume
}

func sideOf(title string, source bool, ends []lineage.End) side {
	ends = slices.SortedStableFunc(slices.Values(ends), func(a, b lineage.End) int { return cmp.Compare(b.Volume, a.Volume) })
	s := side{Title: title, Source: source, Ends: ends[:min(len(ends), endsShown)]}
	for _, e := range ends[len(s.Ends):] {
		s.Others, s.Rest = s.Others+1, s.Rest+e.Volume
	}
	return s
}

func (s *server) trace(r request) (answer, error) {
	p := &tracePage{Typed: r.field("q")}
	v := view{template: "trace", Title: "Trace", Data: p}
	err := s.follow(r, p)
	if mistake.Is(err) {
		v.status, p.Problem, p.Name = http.StatusBadRequest, err.Error(), ""
	} else if err != nil {
		return nil, err
	}
	if p.Name == "" {
		return v, s.present.read(s.Store, nil, func() { p.Lots = largestLots(&s.present) })
	}
	p.Ways = []choice{
		{Label: "Where it came from", URL: r.with("way", "backwards"), Chosen: p.Backwards},
		{Label: "Where it went", URL: r.with("way", "forwards"), Chosen: !p.Backwards},
	}
	if p.Trace.Volume > 0 {
		p.Diagram = newDiagram(p.Trace, s.words)
		p.Sides = []side{sideOf("From", true, p.Trace.From), sideOf("To", false, p.Trace.To)}
		p.Flows, p.Pager = pageOf(r, p.Trace.Flows, flowsShown)
	}
	return v, nil
}

// follow traces the wine that a request chooses, if it chooses any.
func (s *server) follow(r request, p *tracePage) (err error) {
	asked := query.TraceParams{Lot: r.Form.Get("lot"), Vessel: r.Form.Get("vessel"), Direction: r.field("way"), Steps: true}
	switch {
	case strings.Contains(p.Typed, "="):
		asked.Wine = strings.Split(p.Typed, ",")
	case p.Typed != "":
		asked.Wine = []string{p.Typed}
	case r.field("event") != "":
		if asked.Seq, err = parseSeq(r.field("event")); err != nil {
			return err
		}
	case asked.Lot+asked.Vessel == "":
		return nil
	}
	p.Name, p.Mixed = cmp.Or(p.Typed, "this wine"), s.mixed()
	if !p.Mixed {
		return nil
	}
	found, err := s.Trace(r.Context(), asked)
	p.Trace, p.Name, p.Backwards = found.Trace, found.Name, found.Asked.Backwards
	return err
}

func largestLots(stock *stock) []heldLot {
	held := map[string]heldLot{}
	for _, v := range stock.vessels {
		for _, h := range v.holdings {
			held[h.lotID] = heldLot{h.lotID, stock.lots[h.lotID], held[h.lotID].Volume + h.volume}
		}
	}
	delete(held, "")
	lots := slices.SortedFunc(maps.Values(held), func(a, b heldLot) int { return cmp.Or(cmp.Compare(b.Volume, a.Volume), cmp.Compare(a.ID, b.ID)) })
	return lots[:min(len(lots), lotsShown)]
}

package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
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
	q, err := s.chooseWine(r, p)
	if err == nil && p.Name != "" {
		if way := r.field("way"); way != "" {
			q.Backwards = way == "backwards"
		}
		q.Flows, p.Backwards = true, q.Backwards
		p.Mixed, err = s.withLineage(r.Context(), func(index *lineage.Index) (err error) {
			p.Trace, err = index.Trace(r.Context(), q)
			return err
		})
	}
	if visitors(err) {
		v.status, p.Problem, p.Name = http.StatusBadRequest, err.Error(), ""
	} else if err != nil {
		return nil, err
	}
	if p.Name == "" {
		return v, s.present.read(s.Store, nil, func() { p.Lots = largestLots(&s.present) })
	}
	p.Ways = []choice{
		{Label: "Where it came from", URL: r.with("way", "backwards"), Chosen: q.Backwards},
		{Label: "Where it went", URL: r.with("way", "forwards"), Chosen: !q.Backwards},
	}
	if p.Trace.Volume > 0 {
		p.Diagram = newDiagram(p.Trace, s.words)
		p.Sides = []side{sideOf("From", true, p.Trace.From), sideOf("To", false, p.Trace.To)}
		p.Flows, p.Pager = pageOf(r, p.Trace.Flows, flowsShown)
	}
	return v, nil
}

// chooseWine names the wine on the page, and returns the question in the direction that suits it.
func (s *server) chooseWine(r request, p *tracePage) (q lineage.Question, err error) {
	lot, vessel := r.Form.Get("lot"), r.Form.Get("vessel")
	if p.Typed != "" {
		if lot, vessel, q.Attributes, err = s.meant(p.Typed); err != nil {
			return q, err
		}
	}
	switch {
	case len(q.Attributes) > 0:
		p.Name = strings.ReplaceAll(p.Typed, "=", " ")
	case lot != "":
		q.LotID = lot
		p.Name, err = s.nameOf(ledger.SubjectLot, lot)
	case vessel != "":
		q.VesselID, q.Backwards = vessel, true
		p.Name, err = s.nameOf(ledger.SubjectVessel, vessel)
	case r.field("event") != "":
		if q.Seq, err = parseSeq(r.field("event")); err == nil {
			e, _, _ := s.Store.Event(q.Seq) // The trace says what is wrong with it.
			q.Backwards, p.Name = e.Kind != ledger.KindReceive && e.Kind != ledger.KindOpeningBalance, fmt.Sprintf("event %d", q.Seq)
		}
	}
	return q, err
}

func (s *server) nameOf(of ledger.SubjectType, id string) (string, error) {
	subject, err := s.Store.Subject(of, id)
	if errors.Is(err, projection.ErrNoSubject) {
		err = mistake("no %s has the id %.100q", of, id)
	}
	return cmp.Or(subject.Name, id), err
}

// meant finds a lot or else a vessel by its name, or else reads attributes.
func (s *server) meant(typed string) (lotID, vesselID string, attributes []ledger.Fact, err error) {
	if lotID, err = names.Lot(s.Store, typed); !visitors(err) {
		return lotID, "", nil, err
	}
	if called, err := s.Store.VesselsCalled(typed); err != nil {
		return "", "", nil, err
	} else if len(called) > 0 {
		vessel, err := names.Vessel(s.Store, typed)
		return "", vessel.ID, nil, err
	}
	for pair := range strings.SplitSeq(typed, ",") {
		name, value, paired := strings.Cut(pair, "=")
		if !paired {
			return "", "", nil, err
		}
		attributes = append(attributes, ledger.Fact{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
	}
	return "", "", attributes, nil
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

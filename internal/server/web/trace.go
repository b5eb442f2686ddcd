package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/search"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	flowsShown = 25
	// flowsKept is how many steps can be paged through. A variety in a large cellar takes millions.
	flowsKept = 10_000
	lotsShown = 24
	// lotsOffered is how many lots a typed text may be asked to mean.
	lotsOffered = 12
)

type tracePage struct {
	Typed, Problem, Day string
	AsOf                *time.Time
	// Lots are offered while no wine is chosen, and Meanings are what else a typed text may be.
	Lots     []heldLot
	Meanings []choice
	// Kept are the fields that another day keeps. Today, All and File are the addresses of the same trace
	// at present, with all its ends, and as CSV.
	Kept             url.Values
	Today, All, File string

	// Name is that of the chosen wine. Mixed is false while the index is being built.
	Name      string
	Mixed     bool
	Backwards bool
	Ways      []choice
	traced
	Sides []render.TraceSide
	Flows []lineage.Flow
	Pager pager
}

// traced is as much of a trace as a page keeps.
type traced struct {
	Trace   query.Trace
	Diagram *diagram
	// Omitted counts the steps that are not kept.
	Omitted int
}

type heldLot struct {
	ID, Name string
	Volume   ledger.Volume
}

func (s *server) trace(r request) (answer, error) {
	p := &tracePage{Typed: r.field("q"), Kept: r.URL.Query(), Today: r.with("day", ""), All: r.with("all", "yes"), File: "/trace.csv?" + r.URL.Query().Encode()}
	p.Kept.Del("day")
	p.Kept.Del("page")
	status := http.StatusOK
	err := s.follow(r, p)
	if mistake.Is(err) {
		status, p.Problem, p.Name = http.StatusBadRequest, err.Error(), ""
	} else if err != nil {
		return nil, err
	}
	// Another wine is no remedy for a wrong day.
	if _, _, wrongDay := s.asOf(r); wrongDay == nil {
		if err := s.offerMeanings(p); err != nil {
			return nil, err
		}
	}
	v := view{template: "trace", status: status, Title: "Trace", Day: p.Day, Data: p}
	if p.Name == "" {
		stock := s.stockAt(p.AsOf)
		return v, stock.read(s.Store, p.AsOf, func() { p.Lots = largestLots(stock) })
	}
	p.Ways = []choice{
		{Label: "Where it came from", URL: r.with("way", "backwards"), Chosen: p.Backwards},
		{Label: "Where it went", URL: r.with("way", "forwards"), Chosen: !p.Backwards},
	}
	if p.Trace.Volume > 0 {
		p.Sides = s.words.Sides(p.Trace.Trace, r.field("all") != "")
		p.Flows, p.Pager = pageOf(r, p.Trace.Flows, flowsShown)
	}
	return v, nil
}

// follow traces the wine that a request chooses, if it chooses any.
func (s *server) follow(r request, p *tracePage) error {
	day, asOf, err := s.asOf(r)
	if err != nil {
		return err
	}
	p.Day, p.AsOf = s.dayOf(asOf), asOf
	asked, err := tracedBy(r, day)
	if err != nil || len(asked.Wine) == 0 && asked.Seq == 0 && asked.Lot+asked.Vessel == "" {
		return err
	}
	p.Name, p.Mixed = cmp.Or(p.Typed, "this wine"), s.mixed()
	if !p.Mixed {
		return nil
	}
	asked.Steps = true
	seq := s.Store.Head().Seq
	p.traced, err = s.traceMemo.get(r, fmt.Sprintf("%#v", asked), seq, func(ctx context.Context) (traced, error) {
		found, err := s.Trace(ctx, asked)
		t := traced{Trace: found, Omitted: max(0, len(found.Flows)-flowsKept)}
		if err == nil && found.Volume > 0 {
			t.Diagram = newDiagram(found.Trace, s.words)
			t.Trace.Flows = slices.Clone(found.Flows[:len(found.Flows)-t.Omitted])
		}
		return t, err
	})
	p.Name, p.Backwards = p.Trace.Name, p.Trace.Asked.Backwards
	return err
}

// tracedBy reads which wine a request chooses.
func tracedBy(r request, day string) (asked query.TraceParams, err error) {
	asked = query.TraceParams{Lot: r.Form.Get("lot"), Vessel: r.Form.Get("vessel"), Direction: r.field("way"), When: query.When{AsOf: day}}
	switch typed := r.field("q"); {
	case strings.Count(typed, "=") > 1:
		asked.Wine = strings.Split(typed, ",")
	case typed != "":
		asked.Wine = []string{typed}
	case r.field("event") != "":
		asked.Seq, err = parseSeq(r.field("event"))
	}
	return asked, err
}

// offerMeanings lists the attributes and lots that a typed text finds, other than the one that was traced.
func (s *server) offerMeanings(p *tracePage) error {
	if p.Typed == "" || strings.Contains(p.Typed, "=") {
		return nil
	}
	others, err := s.OtherMeanings(p.Typed, p.Trace.Asked)
	if err != nil {
		return err
	}
	for _, fact := range others {
		p.Meanings = append(p.Meanings, choice{Label: fact.Name + " " + fact.Value, URL: link("/trace", "q", fact.Name+"="+fact.Value, "day", p.Day)})
	}
	if p.Problem == "" {
		return nil
	}
	lots, err := s.Store.Subjects(ledger.SubjectLot)
	typed := search.For(p.Typed)
	lots = slices.DeleteFunc(lots, func(lot ledger.Subject) bool { return !typed.Finds("", lot.Name) })
	for _, lot := range lots[:min(len(lots), lotsOffered)] {
		p.Meanings = append(p.Meanings, choice{Label: "lot " + lot.Name, URL: link("/trace", "lot", lot.ID, "day", p.Day)})
	}
	return err
}

// traceFile has every end of a trace, as `cellar trace --csv` gives them.
func (s *server) traceFile(r request) (answer, error) {
	day, asOf, err := s.asOf(r)
	if err != nil {
		return nil, err
	}
	asked, err := tracedBy(r, day)
	if err != nil {
		return nil, err
	}
	found, err := s.Trace(r.Context(), asked)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = s.csv(&file).Trace(found.Trace)
	return s.attachment(s.dayOf(cmp.Or(asOf, new(time.Now())))+"-trace.csv", csvType, &file), err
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

package web

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	linesShown   = 25
	originsShown = 12
)

type vesselPage struct {
	Card card
	Day  string
	AsOf *time.Time
	// Short and Over are the litres of its unexplained adjusts.
	Short, Over ledger.Volume
	LastDip     *line

	Chart *chart
	Lines []*line
	Pager pager

	// Mixed is false while the composition is still being worked out.
	Mixed        bool
	Origins      []lineage.Origin
	OtherOrigins int
	Claims       []lineage.Claim
}

// line is an event as one vessel saw it.
type line struct {
	*projection.Entry
	Change, Balance ledger.Volume
}

// Undone says that it is a reversal, or was reversed.
func (l *line) Undone() bool { return l.ReversedBy != 0 || l.Kind == ledger.KindReversal }

// Open says that it is an adjust which nobody has explained.
func (l *line) Open() bool {
	return l.Kind == ledger.KindAdjust && l.Basis == ledger.Unexplained && l.ReversedBy == 0
}

func (l *line) dips(vesselID string) bool {
	return l.Reading != nil && l.Reading.Instrument == ledger.Dip && l.Reading.VesselID == vesselID
}

func (s *server) vessel(r request) (answer, error) {
	asOf, err := s.asOf(r)
	if err != nil {
		return nil, err
	}
	id := r.Form.Get("id")
	subject, err := s.Store.Subject(ledger.SubjectVessel, id)
	if errors.Is(err, projection.ErrNoSubject) {
		return nil, missing("no vessel has the id %.100q", id)
	} else if err != nil {
		return nil, err
	}
	p := &vesselPage{AsOf: asOf, Card: card{Vessel: projection.Vessel{ID: id, Name: subject.Name, Class: subject.Class, Removed: subject.Removed}}}
	if subject.Capacity != nil && *subject.Capacity > 0 {
		p.Card.Capacity = subject.Capacity
	}
	if asOf != nil {
		p.Day = asOf.In(s.zone).Format(time.DateOnly)
	}
	history, err := s.Store.History(id)
	if err != nil {
		return nil, err
	}
	lines := p.journal(history)
	p.Chart = newChart(lines, p.Card, *cmp.Or(asOf, new(time.Now())), s.zone)
	slices.Reverse(lines)
	p.Lines, p.Pager = pageOf(r, lines, linesShown)

	holdings, err := s.Store.Holdings(projection.Scope{VesselID: id, AsOf: asOf})
	if err != nil {
		return nil, err
	}
	for _, h := range holdings {
		p.Card.Lots = append(p.Card.Lots, cmp.Or(h.Lot, "no lot"))
	}
	p.Mixed, err = s.withLineage(r.Context(), func(index *lineage.Index) error {
		c, err := index.Composition(r.Context(), id, lineage.Scope{AsOf: asOf})
		p.Origins, p.Claims = c.Origins[:min(len(c.Origins), originsShown)], s.words.Claims(c.Claims(s.Config.Limits))
		p.OtherOrigins = len(c.Origins) - len(p.Origins)
		return err
	})
	return view{template: "vessel", Title: subject.Name, Data: p}, err
}

// journal gives the lines up to the page's day, in order of time, and adds them up.
func (p *vesselPage) journal(history []projection.Entry) (lines []*line) {
	for i := range history {
		l := &line{Entry: &history[i]}
		if p.AsOf != nil && l.EventTime.After(*p.AsOf) {
			break
		}
		for _, posting := range l.Postings {
			if posting.VesselID == p.Card.ID {
				l.Change += posting.Volume
			}
		}
		p.Card.Volume += l.Change
		l.Balance, lines = p.Card.Volume, append(lines, l)
		if l.Open() {
			p.Short, p.Over = p.Short+max(0, -l.Change), p.Over+max(0, l.Change)
		} else if l.dips(p.Card.ID) {
			p.LastDip = l
		}
	}
	return lines
}

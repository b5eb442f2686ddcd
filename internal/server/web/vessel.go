package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	linesShown     = 25
	originsShown   = 12
	proposalsShown = 5
)

type vesselPage struct {
	Card card
	Day  string
	AsOf *time.Time
	// Short and Over are the litres of its unexplained adjusts.
	Short, Over ledger.Volume
	LastDip     *line

	// Proposals are the largest of those that concern it, and List is their form.
	Proposals      []*taskCard
	OtherProposals int
	List           checklist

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
	day, asOf, err := s.asOf(r)
	if err != nil {
		return nil, err
	}
	history, err := s.History(r.Context(), query.HistoryParams{Vessel: r.Form.Get("id"), To: day})
	if err != nil {
		return nil, err
	}
	id, when := history.Vessel.ID, query.When{AsOf: day}
	described, err := s.Store.DescribedAt(ledger.SubjectVessel, []string{id}, s.Store.Head().Seq, asOf)
	if err != nil {
		return nil, err
	}
	p := &vesselPage{AsOf: asOf, Day: s.dayOf(asOf), Card: card{Vessel: history.Vessel, Volume: history.Closing}}
	if len(described) > 0 {
		p.Card.describe(described[0])
	}
	if asOf == nil {
		if err := s.addProposals(r, p); err != nil {
			return nil, err
		}
	}
	lines := p.journal(history.Steps)
	p.Chart = newChart(lines, p.Card, *cmp.Or(asOf, new(time.Now())), s.words)
	slices.Reverse(lines)
	p.Lines, p.Pager = pageOf(r, lines, linesShown)

	balance, err := s.Balance(r.Context(), query.BalanceParams{Vessel: id, When: when})
	if err != nil {
		return nil, err
	}
	for _, h := range balance.Books[0].Holdings {
		p.Card.Lots = append(p.Card.Lots, cmp.Or(h.Lot, "no lot"))
	}
	p.Mixed = s.mixed()
	if p.Mixed {
		var c query.Composition
		c, err = s.Composition(r.Context(), query.CompositionParams{Vessel: id, When: when})
		p.Origins, p.Claims = c.Origins[:min(len(c.Origins), originsShown)], s.words.Claims(c.Claims)
		p.OtherOrigins = len(c.Origins) - len(p.Origins)
	}
	return view{template: "vessel", Title: p.Card.Name, Day: p.Day, Data: p, Books: len(p.Proposals) > 0}, err
}

func (s *server) addProposals(r request, p *vesselPage) error {
	q, err := s.recentQueue(r.Context())
	if err != nil {
		return err
	}
	var tasks []query.Task
	for _, task := range q.Tasks {
		if task.Proposal != nil && slices.Contains(task.Proposal.VesselIDs(), p.Card.ID) {
			tasks = append(tasks, task)
		}
	}
	p.List, p.OtherProposals = checklistOf(r), max(0, len(tasks)-proposalsShown)
	p.Proposals, err = s.cardsOf(r.user, tasks[:len(tasks)-p.OtherProposals])
	return err
}

// journal makes the lines of a vessel's story, and notes its gaps and its last dip.
func (p *vesselPage) journal(steps []render.Step) (lines []*line) {
	for _, step := range steps {
		l := &line{Entry: step.Entry, Change: step.Change, Balance: step.Balance}
		lines = append(lines, l)
		if l.Open() {
			p.Short, p.Over = p.Short+max(0, -l.Change), p.Over+max(0, l.Change)
		} else if l.dips(p.Card.ID) {
			p.LastDip = l
		}
	}
	return lines
}

package query

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

// HistoryQuestion asks for one vessel's story.
type HistoryQuestion struct {
	Vessel string `json:"vessel" jsonschema:"The vessel's name or id"`
	From   string `json:"from,omitempty" jsonschema:"The first date (2026-03-04) or time"`
	To     string `json:"to,omitempty" jsonschema:"The last date or time"`
	Paging
}

// History has the latest line first. All but its lines is about the whole period, so
// that a gap shows on the first page however long ago it was.
type History struct {
	Stamp
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Opening  ledger.Volume `json:"opening_litres_20c"`
	Closing  ledger.Volume `json:"closing_litres_20c"`
	// ByKind adds up to the difference of those. A reversed event counts nowhere.
	ByKind      map[ledger.Kind]ledger.Volume `json:"litres_20c_by_kind"`
	Unexplained gaps                          `json:"unexplained"`
	Lines       []line                        `json:"lines"`
	Page
}

// line is an event as one vessel saw it.
type line struct {
	Seq        int64          `json:"seq"`
	EventTime  time.Time      `json:"event_ts"`
	Kind       ledger.Kind    `json:"kind"`
	Basis      ledger.Basis   `json:"basis"`
	What       string         `json:"what"`
	Change     ledger.Volume  `json:"litres_20c"`
	Balance    ledger.Volume  `json:"balance_litres_20c"`
	Reading    *ledger.Volume `json:"reading_litres_20c,omitempty"`
	Book       *ledger.Volume `json:"book_litres_20c,omitempty"`
	Lots       []string       `json:"lots,omitempty"`
	Operator   string         `json:"operator"`
	Reason     string         `json:"reason"`
	Reverses   *int64         `json:"reverses,omitempty"`
	ReversedBy *int64         `json:"reversed_by,omitempty"`
}

// gaps are the adjusts that stand and have no known cause.
type gaps struct {
	Count  int           `json:"count"`
	Short  ledger.Volume `json:"short_litres_20c"`
	Over   ledger.Volume `json:"over_litres_20c"`
	Latest []line        `json:"latest"`
}

const latestGaps = 5

// History tells a vessel's story, with a running balance.
func (s *Site) History(ctx context.Context, q HistoryQuestion) (a History, err error) {
	if a.Stamp, err = s.begin(ctx); err != nil {
		return a, err
	}
	from, err := s.moment("from", q.From, dates.First)
	if err != nil {
		return a, err
	}
	to, err := s.moment("to", q.To, dates.Last)
	if err != nil {
		return a, err
	} else if from != nil && to != nil && to.Before(*from) {
		return a, mistake("from is after to: give the earlier date first")
	}
	vessel, err := s.vessel(q.Vessel)
	if err != nil {
		return a, err
	}
	steps, err := s.steps(vessel, to, nil)
	if err != nil {
		return a, err
	}
	for from != nil && len(steps) > 0 && steps[0].EventTime.Before(*from) {
		a.Opening, steps = steps[0].Balance, steps[1:]
	}
	slices.Reverse(steps)
	a.VesselID, a.Vessel = vessel.ID, vessel.Name
	a.sumUp(steps)
	a.Lines, a.Page, err = page(s, q.Paging, steps, func(i int) string { return strconv.FormatInt(steps[i].Seq, 10) })
	return a, err
}

func (h *History) sumUp(steps []line) {
	h.Closing, h.ByKind, h.Unexplained.Latest = h.Opening, map[ledger.Kind]ledger.Volume{}, []line{}
	for _, step := range steps {
		h.Closing += step.Change
		if step.Change == 0 || step.Reverses != nil || step.ReversedBy != nil {
			continue
		}
		h.ByKind[step.Kind] += step.Change
		if g := &h.Unexplained; step.Kind == ledger.KindAdjust && step.Basis == ledger.Unexplained {
			g.Short, g.Over = g.Short+max(0, -step.Change), g.Over+max(0, step.Change)
			g.Count++
			if g.Count <= latestGaps {
				g.Latest = append(g.Latest, step)
			}
		}
	}
}

// steps returns a vessel's story from its beginning. Either end may be nil.
func (s *Site) steps(vessel projection.Vessel, asOf, knownAt *time.Time) ([]line, error) {
	entries, err := s.Store.History(vessel.ID)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e projection.Entry) bool {
		return asOf != nil && e.EventTime.After(*asOf) || knownAt != nil && e.RecordedTime.After(*knownAt)
	})
	met := map[string]bool{}
	for i := range entries {
		e := &entries[i]
		e.Reason, e.Operator = s.note(e.Reason), s.note(e.Operator)
		for _, p := range e.Postings {
			met[p.VesselID] = true
		}
	}
	others, err := s.Store.VesselsWith(slices.Collect(maps.Keys(met)))
	lines := make([]line, len(entries))
	for i, s := range render.Steps(vessel, entries, others) {
		lines[i] = line{
			Seq: s.Seq, EventTime: s.EventTime, Kind: s.Kind, Basis: s.Basis, What: s.What, Change: s.Change, Balance: s.Balance,
			Lots: s.Lots, Operator: s.Operator, Reason: s.Reason, Reverses: s.Reverses, ReversedBy: s.ReversedBy,
		}
		if r := s.Reading; r != nil {
			lines[i].Reading, lines[i].Book = &r.Volume, &r.Book
		}
	}
	return lines, err
}

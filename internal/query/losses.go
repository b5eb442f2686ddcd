package query

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/ledger"
)

// LossQuestion asks where wine was lost.
type LossQuestion struct {
	Period string `json:"period,omitempty" jsonschema:"2026, 2026-Q1, 2026-03, 2026-W10 or 2025-08..2026-07. Without it, from or as_of: the whole ledger"`
	From   string `json:"from,omitempty" jsonschema:"The first date or time"`
	When
	Vessel string `json:"vessel,omitempty" jsonschema:"Count only this vessel"`
	Lot    string `json:"lot,omitempty" jsonschema:"Count only this lot"`
	Class  string `json:"class,omitempty" jsonschema:"Count only this class of vessel, such as barrel"`
	By     string `json:"by,omitempty" jsonschema:"Also divide it by lot, class, vessel, week, month, quarter or year"`
	Paging
}

// Losses is a waterfall. Only its parts are paged.
type Losses struct {
	Stamp
	From    time.Time     `json:"from_ts,omitzero"`
	Until   time.Time     `json:"until_ts,omitzero"`
	Handled ledger.Volume `json:"handled_litres_20c"`
	Gone    ledger.Volume `json:"gone_litres_20c"`
	// Steps are the two stocks and all others that have any wine.
	Steps    []lossStep `json:"steps"`
	Shortage behind     `json:"unexplained_shortage"`
	Surplus  behind     `json:"unexplained_surplus"`
	Ceilings []ceiling  `json:"ceilings,omitempty"`
	Parts    []lossPart `json:"parts,omitempty"`
	Page
}

type lossStep struct {
	Step    string         `json:"step"`
	Section losses.Section `json:"section"`
	Sign    int            `json:"sign"`
	behind
}

// behind is a figure, with the events that weigh most in it.
type behind struct {
	Volume  ledger.Volume `json:"litres_20c"`
	Events  int           `json:"events"`
	Largest []citation    `json:"largest,omitempty"`
}

type citation struct {
	Seq      int64         `json:"seq"`
	Time     time.Time     `json:"event_ts"`
	Kind     ledger.Kind   `json:"kind"`
	Vessel   string        `json:"vessel"`
	Volume   ledger.Volume `json:"litres_20c"`
	Operator string        `json:"operator"`
	Reason   string        `json:"reason"`
}

type ceiling struct {
	Jurisdiction string         `json:"jurisdiction"`
	Stage        string         `json:"stage"`
	Material     string         `json:"material,omitempty"`
	Allowed      ledger.Volume  `json:"allowed_litres_20c"`
	Lost         ledger.Volume  `json:"lost_litres_20c"`
	Verdict      losses.Verdict `json:"verdict"`
	Source       string         `json:"source"`
}

type lossPart struct {
	ID    string                   `json:"id"`
	Name  string                   `json:"name"`
	Gone  ledger.Volume            `json:"gone_litres_20c"`
	Steps map[string]ledger.Volume `json:"litres_20c_by_step"`
}

// Losses works out the waterfall from the opening stock to the closing one.
func (s *Site) Losses(ctx context.Context, q LossQuestion) (a Losses, err error) {
	if a.Stamp, err = s.begin(ctx); err != nil {
		return a, err
	}
	asked, err := s.lost(q)
	if err != nil {
		return a, err
	}
	r, err := losses.Ask(ctx, s.Store, asked)
	if err != nil {
		return a, err
	}
	a.From, a.Until, a.Handled, a.Gone = r.From.UTC(), r.Until.UTC(), r.Total.Handled(), r.Total.Gone()
	a.Shortage, a.Surplus = s.behind(r.UnexplainedShortage, true), s.behind(r.UnexplainedSurplus, true)
	for step := range losses.Closing + 1 {
		if r.Total[step] != 0 || step.Section() == losses.Stock {
			line := lossStep{step.String(), step.Section(), step.Sign(), s.behind(r.Behind[step], step.Loses())}
			line.Volume = r.Total[step]
			a.Steps = append(a.Steps, line)
		}
	}
	for _, c := range r.Ceilings {
		a.Ceilings = append(a.Ceilings, ceiling{c.Jurisdiction, string(c.Stage), string(c.Material), c.Allowed, c.Lost.Volume, c.Verdict(), c.Source})
	}
	parts, whole, err := page(s, q.Paging, r.Parts, place)
	for _, p := range parts {
		part := lossPart{p.ID, p.Name, p.Gone(), map[string]ledger.Volume{}}
		for step := range losses.Closing + 1 {
			if p.Waterfall[step] != 0 {
				part.Steps[step.String()] = p.Waterfall[step]
			}
		}
		a.Parts = append(a.Parts, part)
	}
	a.Page = whole
	return a, err
}

func (s *Site) behind(events losses.Events, cite bool) behind {
	b := behind{Volume: events.Volume, Events: events.Count}
	for _, c := range events.Largest {
		if cite {
			b.Largest = append(b.Largest, citation{c.Seq, c.Time.UTC(), c.Kind, c.Vessel, c.Volume, s.note(c.Operator), s.note(c.Reason)})
		}
	}
	return b
}

func (s *Site) lost(q LossQuestion) (asked losses.Question, err error) {
	asked = losses.Question{Zone: s.Config.Location, Limits: s.Config.Limits}
	if asked.AsOf, asked.KnownAt, err = s.when(q.When); err != nil {
		return asked, err
	}
	if asked.From, err = s.moment("from", q.From, dates.First); err != nil {
		return asked, err
	}
	switch {
	case q.Period != "" && q.From+q.AsOf != "":
		return asked, mistake("period does not go with from or as_of: give the period, or its ends")
	case q.Period != "":
		span, err := dates.Period(q.Period, asked.Zone)
		if err != nil {
			return asked, mistake("period %.60q %s", q.Period, err)
		}
		asked.From, asked.AsOf = &span.From, new(span.Last())
	case asked.From != nil && asked.AsOf != nil && asked.AsOf.Before(*asked.From):
		return asked, mistake("from is after as_of: give the earlier date first")
	}
	if asked.By, err = oneOf("by", q.By, losses.Ways()...); err != nil {
		return asked, err
	}
	if asked.VesselID, asked.LotID, err = s.wine(q.Vessel, q.Lot); err != nil || q.Class == "" {
		return asked, err
	}
	descriptions, err := s.Store.Descriptions(0)
	if err != nil {
		return asked, err
	}
	classes := map[string]bool{}
	for _, d := range descriptions {
		if d.Type == ledger.SubjectVessel && d.Class != "" {
			classes[d.Class] = true
		}
	}
	asked.Class, err = oneOf("class", q.Class, slices.Sorted(maps.Keys(classes))...)
	return asked, err
}

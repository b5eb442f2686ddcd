package losses

import (
	"math"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/ledger"
)

// premises applies 27 CFR 24.266, which holds all loss of wine against figures of the TTB
// form. They come from the worksheet, so the two agree on what was bought and what was made.
type premises struct {
	store *projection.Store
	basis report.Basis
	rules *excise.Rulebook
	// offForm has the lots that were juice or spirits at some time.
	offForm projection.Timeline
}

// premisesOf returns nil outside the US. The wine of a narrower question is taken as premises of its own.
func premisesOf(store *projection.Store, q *Question, c *cellar, seq int64) (*premises, error) {
	if q.Limits.Jurisdiction != "us" {
		return nil, nil
	}
	rules, err := q.Rules.Compile()
	if err != nil {
		return nil, err
	}
	lots, err := store.Timeline(ledger.SubjectLot, nil, seq)
	basis := report.Basis{Zone: q.Zone, Rules: q.Rules, Stamp: report.Stamp{Seq: seq}, Where: q.Where}
	if q.narrowed() {
		basis.Within = func(vesselID, lotID string) bool { return c.concerns(q, holding{vesselID, lotID}) }
	}
	p := &premises{store: store, basis: basis, rules: rules, offForm: projection.Timeline{}}
	for id, descriptions := range lots {
		for _, d := range descriptions {
			if !p.isWine(d.Subject) {
				p.offForm[id] = descriptions
			}
		}
	}
	return p, err
}

func (p *premises) isWine(lot ledger.Subject) bool {
	class, _ := p.rules.Class(excise.ViewOf(lot))
	return slices.Contains(p.rules.ColumnNames(), class)
}

// exempt marks the charges to lots that were no wine at the time.
func (p *premises) exempt(charges []charge, at time.Time) {
	for i, c := range charges {
		charges[i].exempt = p.offForm[c.lotID] != nil && !p.isWine(p.offForm.At(c.lotID, at))
	}
}

// rebase gives the overall and winemaking ceilings the bases that the regulation names.
func (p *premises) rebase(ceilings []Comparison, from, until time.Time) error {
	months := 12
	for _, c := range ceilings {
		if c.Stage == limits.Overall && c.Per == limits.Month {
			months = 1
		}
	}
	bonded, fermented, err := p.bases(from.In(p.basis.Zone), until, months)
	for i := range ceilings {
		c := &ceilings[i]
		switch c.Stage {
		case limits.Overall:
			c.Base = bonded
		case limits.Winemaking:
			c.Base = fermented
		}
		c.Allowed = c.allows(c.Spans)
	}
	return err
}

// bases returns the wine that was on hand or received in bond, as an average over spans of so
// many months, and all the still wine that was produced by fermentation.
func (p *premises) bases(from, until time.Time, months int) (bonded, fermented ledger.Volume, err error) {
	basis := p.basis
	length := func(from, until time.Time) float64 { return monthsAt(until, basis.Zone) - monthsAt(from, basis.Zone) }
	whole, average := length(from, until), 0.0
	for start := from; start.Before(until); start = basis.Period.Until {
		basis.Period = dates.Span{From: start, Until: start.AddDate(0, months, 0)}
		if until.Before(basis.Period.Until) {
			basis.Period.Until = until
		}
		form, err := report.NewTTB(p.store, basis)
		if err != nil {
			return 0, 0, err
		}
		var inSpan ledger.Volume
		for class, column := range form.Figures {
			inSpan += column[excise.LineOpening].Volume + column[excise.LineReceived].Volume
			if class != excise.Sparkling && class != excise.Carbonated {
				fermented += column[excise.LineFermented].Volume
			}
		}
		if whole > 0 {
			average += float64(max(inSpan, 0)) * length(start, basis.Period.Until) / whole
		}
	}
	return ledger.Volume(math.Round(average)), fermented, nil
}

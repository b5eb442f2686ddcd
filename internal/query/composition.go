package query

import (
	"context"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// CompositionQuestion asks what a vessel's wine is made of.
type CompositionQuestion struct {
	Vessel string `json:"vessel" jsonschema:"The vessel's name or id"`
	When
	By string `json:"by,omitempty" jsonschema:"Add up by lot (the default), or by an attribute of the original lots such as variety or vintage"`
	Paging
}

// Composition has either origins or portions, the largest first.
type Composition struct {
	Stamp
	VesselID string           `json:"vessel_id"`
	Vessel   string           `json:"vessel"`
	Volume   ledger.Volume    `json:"litres_20c"`
	Origins  []lineage.Origin `json:"origins,omitzero"`
	Portions []portion        `json:"portions,omitzero"`
	Claims   []lineage.Claim  `json:"claims,omitempty"`
	Page
}

type portion struct {
	Value  string        `json:"value"`
	Known  bool          `json:"known"`
	Volume ledger.Volume `json:"litres_20c"`
	Share  float64       `json:"share"`
}

// Composition looks through the blends.
func (s *Site) Composition(ctx context.Context, q CompositionQuestion) (a Composition, err error) {
	if a.Stamp, err = s.begin(ctx); err != nil {
		return a, err
	}
	var scope lineage.Scope
	if scope.AsOf, scope.KnownAt, err = s.when(q.When); err != nil {
		return a, err
	}
	vessel, err := s.vessel(q.Vessel)
	if err != nil {
		return a, err
	}
	by, err := s.attribute("by", q.By, "lot")
	if err != nil {
		return a, err
	}
	c, err := s.index.Composition(ctx, vessel.ID, scope)
	if err != nil {
		return a, err
	}
	a.VesselID, a.Vessel, a.Volume, a.Claims = vessel.ID, vessel.Name, c.Volume, c.Claims(s.Config.Limits)
	if by == "" || by == "lot" {
		a.Origins, a.Page, err = page(s, q.Paging, c.Origins, place)
		return a, err
	}
	for _, p := range c.By(by) {
		a.Portions = append(a.Portions, portion{p.Value, p.Known, p.Volume, p.Share})
	}
	a.Portions, a.Page, err = page(s, q.Paging, a.Portions, place)
	return a, err
}

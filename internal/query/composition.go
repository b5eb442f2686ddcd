package query

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

var _ = declare(About{
	Command: "composition", Route: "/composition", Tool: "composition", Schema: "Composition",
	Summary: "Show what a vessel's wine is made of, and what its label may claim",
	Help: `Show a vessel's wine by the lots that it came into the cellar as, carried through
every blend, topping, split and relabel. The litres add up to the vessel's balance.
Wine that came without a lot is "unknown". A volume that was typed in is its lot's
wine, of unconfirmed origin. A gain the size of a dip is more of what was there.

Label claims follow limits.jurisdiction in cellar.yaml. Without one, they are shown
for every jurisdiction that is built in.`,
	Examples: `  cellar composition T12
  cellar composition T12 --by variety --as-of 2026-03-02
  cellar composition T12 --claims --json`,
	Use: "What a vessel's wine is made of, by the lots that it came into the cellar as, through every blend and topping; " +
		"and what its label may claim. Shares are from 0 to 1.",
}, (*Site).Composition, replyComposition)

// CompositionParams choose a vessel's wine, and how to add it up.
type CompositionParams struct {
	Vessel string `json:"vessel" arg:"VESSEL" value:"VESSEL" help:"the vessel's name or id"`
	When
	By     string `json:"by,omitempty" value:"ATTRIBUTE" help:"add up by lot (the default), or by an attribute of the original lots such as variety or vintage"`
	Claims bool   `json:"-" flag:"claims" help:"print only the label claims"`
	Paging
}

// Composition is what a vessel's wine is made of, and what its label may claim.
type Composition struct {
	lineage.Composition
	Claims []lineage.Claim

	vessel     projection.Vessel
	by         string
	onlyClaims bool
}

// Composition looks through the blends.
func (s *Site) Composition(ctx context.Context, p CompositionParams) (a Composition, err error) {
	var scope lineage.Scope
	scope.AsOf, scope.KnownAt, err = s.when(p.When)
	if err := cmp.Or(err, s.exclusive("claims", "by", p.Claims && p.By != "")); err != nil {
		return a, err
	}
	if a.vessel, err = s.vessel(p.Vessel); err != nil {
		return a, err
	}
	if a.by, err = s.attribute(s.param("by"), cmp.Or(p.By, "lot"), "lot"); err != nil {
		return a, err
	}
	index, err := s.Lineage()
	if err != nil {
		return a, err
	}
	a.Composition, err = index.Composition(ctx, a.vessel.ID, scope)
	a.Claims, a.onlyClaims = a.Composition.Claims(s.Config.Limits), p.Claims
	return a, err
}

// Print implements [Answer].
func (a Composition) Print(_ context.Context, p Printer) (err error) {
	switch {
	case a.Volume == 0:
		p.Say("%s is empty.", a.vessel.Name)
	case a.Volume < 0:
		p.Say("The book of %s is below zero, so nothing is known of its wine. Its history shows how that came about.", a.vessel.Name)
	case a.onlyClaims && len(a.Claims) == 0:
		p.Say("No claim can be judged. That needs lots with a variety, vintage or area among their attributes, and a jurisdiction with labels.")
	case a.Unconfirmed() > 0:
		p.Say("%s were typed in and never received. They count as their lots' wine, of unconfirmed origin.", p.Unit.Amount(a.Unconfirmed()))
	}
	switch {
	case a.onlyClaims:
		return p.Claims(a.Claims)
	case a.by == "lot":
		err = p.Composition(a.Composition)
	default:
		err = p.CompositionBy(a.Composition, a.by)
	}
	if err != nil || p.Format != render.Table || len(a.Claims) == 0 {
		return err
	}
	fmt.Fprintln(p.To)
	return p.Claims(a.Claims)
}

func replyComposition(_ context.Context, s *Site, p CompositionParams, a Composition) (r compositionReply, err error) {
	r = compositionReply{Stamp: s.stamp, VesselID: a.vessel.ID, Vessel: a.vessel.Name, Volume: a.Volume, Claims: a.Claims}
	if a.by == "lot" {
		r.Origins, r.Page, err = page(s, p.Paging, a.Origins, place)
		return r, err
	}
	for _, part := range a.By(a.by) {
		r.Portions = append(r.Portions, portion{part.Value, part.Known, part.Volume, part.Share, part.Unconfirmed})
	}
	r.Portions, r.Page, err = page(s, p.Paging, r.Portions, place)
	return r, err
}

// compositionReply has either origins or portions, the largest first.
type compositionReply struct {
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
	Value       string        `json:"value"`
	Known       bool          `json:"known"`
	Volume      ledger.Volume `json:"litres_20c"`
	Share       float64       `json:"share"`
	Unconfirmed ledger.Volume `json:"unconfirmed_litres_20c,omitempty"`
}

package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/search"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/ledger"
)

var _ = declare(About{
	Command: "balance", Route: "/balances", Tool: "balance", Schema: "Balances", Units: true, Large: true,
	Summary: "Show what the cellar holds, now or on any day",
	Help: `Show what each vessel holds, at 20 °C and under its current name. --by adds the
wine up by the lot that it is booked under, by its vessel's class, or by an
attribute of its lot or vessel. ` + "`cellar composition`" + ` looks through the blends.

--as-of counts what had happened by then, however late it was entered.
--known-at counts what the ledger had recorded by then.
A bare date is the end of that day in the site's time zone.`,
	Examples: `  cellar balance
  cellar balance T12 --as-of 2026-03-02
  cellar balance --by variety --unit hL
  cellar balance --lot GRE-25
  cellar balance --where bond=North --by group
  cellar balance --as-of 2026-03-31 --known-at 2026-04-15 --csv`,
	Use:     "What a vessel or the whole cellar holds, now or at any past time.",
	Choices: map[string][]string{"by": groupings},
}, (*Site).Balance, replyBalance)

// groupings are the ways to add up, besides the attributes of lots and vessels.
var groupings = []string{"vessel", "lot", "class"}

// BalanceParams choose some wine, and how to add it up.
type BalanceParams struct {
	Vessel string `json:"vessel,omitempty" arg:"[VESSEL]" value:"VESSEL" help:"a vessel's name or id; without it, the whole cellar"`
	When
	Lot    string `json:"lot,omitempty" value:"LOT" help:"count only this lot"`
	Search string `json:"search,omitempty" value:"TEXT" help:"count only vessels that this finds by name or group, such as B-1 or tank 12"`
	By     string `json:"by,omitempty" value:"ATTRIBUTE" help:"add up by vessel (the default), lot, class, or an attribute of lots or vessels, such as variety or group"`
	Having
	Paging
}

// Balance is what some vessels hold.
type Balance struct {
	balances.Stock
	asked balances.Question
	// groups are for any other way to add up than by vessel.
	by     string
	groups []balances.Group
}

// Balance takes stock.
func (s *Site) Balance(_ context.Context, p BalanceParams) (a Balance, err error) {
	if a.asked.AsOf, a.asked.KnownAt, err = s.when(p.When); err != nil {
		return a, err
	}
	if a.asked.VesselID, a.asked.LotID, err = s.wine(p.Vessel, p.Lot); err != nil {
		return a, err
	}
	if a.asked.Where, err = s.where(p.Having); err != nil {
		return a, err
	}
	if a.by, err = s.grouping(cmp.Or(p.By, "vessel")); err != nil {
		return a, err
	}
	if a.Stock, err = balances.Ask(s.Store, a.asked); err != nil {
		return a, err
	}
	if p.Search != "" {
		if a.Books, err = s.found(a.Books, search.For(p.Search), a.asked); err != nil {
			return a, err
		}
	}
	switch a.by {
	case "vessel":
	case "lot":
		a.groups = a.ByLot()
	case "class":
		a.groups = a.ByClass()
	default:
		a.groups, err = a.ByAttribute(a.by)
	}
	return a, err
}

// found keeps the books of the vessels that a search finds by their name, or by the group that they were in at the time.
func (s *Site) found(books []balances.Book, typed search.Query, asked balances.Question) ([]balances.Book, error) {
	vessels, err := s.Store.SubjectsAt(ledger.SubjectVessel, asked.AsOf, asked.KnownAt)
	inGroup := map[string]bool{}
	for _, vessel := range vessels {
		if findsGroup(typed, vessel) {
			inGroup[vessel.ID] = true
		}
	}
	return slices.DeleteFunc(books, func(b balances.Book) bool { return !inGroup[b.ID] && !typed.Finds(b.Class, b.Name) }), err
}

func (s *Site) grouping(typed string) (string, error) {
	if word, err := oneOf(s.param("by"), typed, groupings...); err == nil {
		return word, nil
	}
	values, err := s.attributeValues()
	if err != nil {
		return "", err
	}
	return attributeOf(s.param("by"), typed, values, groupings...)
}

// Print implements [Answer].
func (a Balance) Print(_ context.Context, p Printer) error {
	if len(a.Books) == 0 || a.by != "vessel" && len(a.groups) == 0 {
		p.Say("There is no such wine on the book at that time.")
	}
	switch a.by {
	case "vessel":
		return p.Balances(a.Books)
	case "lot":
		return p.BalancesByLot(a.groups)
	case "class":
		return p.BalancesByClass(a.groups)
	}
	return p.BalancesByAttribute(a.by, a.groups)
}

func replyBalance(_ context.Context, s *Site, p BalanceParams, a Balance) (r balanceReply, err error) {
	r.Stamp = s.stamp
	for _, b := range a.Books {
		for _, h := range b.Holdings {
			r.Volume += h.Volume
		}
	}
	if a.by != "vessel" {
		for _, g := range a.groups {
			r.Groups = append(r.Groups, group{g.ID, g.Name, g.Volume, len(g.Vessels)})
		}
		r.Groups, r.Page, err = page(s, p.Paging, r.Groups, place)
		return r, err
	}
	books, whole, err := page(s, p.Paging, a.Books, func(i int) string { return a.Books[i].ID })
	r.Vessels, r.Page = heldBy(books), whole
	if err == nil && a.asked.VesselID != "" && len(books) == 1 {
		r.LastEvent, err = s.lastChange(books[0].Vessel, a.asked.AsOf, a.asked.KnownAt)
	}
	return r, err
}

// balanceReply has either vessels or groups. Its volume is that of all pages.
type balanceReply struct {
	Stamp
	Volume    ledger.Volume `json:"litres_20c" jsonschema:"The litres of all pages."`
	Vessels   []held        `json:"vessels,omitzero"`
	Groups    []group       `json:"groups,omitzero"`
	LastEvent *line         `json:"last_event,omitempty" jsonschema:"The last that changed the vessel, if one was asked for."`
	Page
}

type held struct {
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Volume   ledger.Volume `json:"litres_20c"`
	Class    string        `json:"class"`
	Removed  bool          `json:"removed,omitempty"`
	Lots     []lotHeld     `json:"lots"`
}

type lotHeld struct {
	LotID  string        `json:"lot_id"`
	Lot    string        `json:"lot"`
	Volume ledger.Volume `json:"litres_20c"`
}

type group struct {
	ID      string        `json:"id,omitempty"`
	Name    string        `json:"name"`
	Volume  ledger.Volume `json:"litres_20c"`
	Vessels int           `json:"vessels"`
}

func heldBy(vessels []balances.Book) []held {
	lines := make([]held, len(vessels))
	for i, v := range vessels {
		line := held{VesselID: v.ID, Vessel: v.Name, Class: v.Class, Removed: v.Removed, Lots: []lotHeld{}}
		for _, h := range v.Holdings {
			line.Lots, line.Volume = append(line.Lots, lotHeld{h.LotID, h.Lot, h.Volume}), line.Volume+h.Volume
		}
		slices.SortStableFunc(line.Lots, func(a, b lotHeld) int { return cmp.Compare(b.Volume, a.Volume) })
		lines[i] = line
	}
	return lines
}

// lastChange passes over an opening balance that was taken back, which moved no wine.
func (s *Site) lastChange(vessel projection.Vessel, asOf, knownAt *time.Time) (*line, error) {
	steps, err := s.steps(vessel, asOf, knownAt)
	openings, takenBack := map[int64]bool{}, map[int64]bool{}
	for _, step := range steps {
		if step.Kind == ledger.KindOpeningBalance {
			openings[step.Seq] = true
		} else if step.Reverses != nil && openings[*step.Reverses] {
			takenBack[step.Seq], takenBack[*step.Reverses] = true, true
		}
	}
	for _, step := range slices.Backward(steps) {
		if step.Reading == nil && !takenBack[step.Seq] {
			return new(s.line(step)), err
		}
	}
	return nil, err
}

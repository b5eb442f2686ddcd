package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/ledger"
)

// BalanceQuestion asks what the cellar holds.
type BalanceQuestion struct {
	Vessel string `json:"vessel,omitempty" jsonschema:"A vessel's name or id. Leave it out for the whole cellar"`
	When
	Lot    string `json:"lot,omitempty" jsonschema:"Count only this lot"`
	Search string `json:"search,omitempty" jsonschema:"Count only vessels whose name has this text in it"`
	By     string `json:"by,omitempty" jsonschema:"Add up by vessel (the default), lot, class, or an attribute of lots such as variety"`
	Paging
}

// Balances has either vessels or groups. Its volume is that of all pages.
type Balances struct {
	Stamp
	Volume  ledger.Volume `json:"litres_20c"`
	Vessels []held        `json:"vessels,omitzero"`
	Groups  []group       `json:"groups,omitzero"`
	// LastEvent is the last that changed the vessel, if one was asked for.
	LastEvent *line `json:"last_event,omitempty"`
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

// Balances takes stock.
func (s *Site) Balances(ctx context.Context, q BalanceQuestion) (a Balances, err error) {
	if a.Stamp, err = s.begin(ctx); err != nil {
		return a, err
	}
	var asked balances.Question
	if asked.AsOf, asked.KnownAt, err = s.when(q.When); err != nil {
		return a, err
	}
	if asked.VesselID, asked.LotID, err = s.wine(q.Vessel, q.Lot); err != nil {
		return a, err
	}
	by, err := s.attribute("by", q.By, "vessel", "lot", "class")
	if err != nil {
		return a, err
	}
	stock, err := balances.Ask(s.Store, asked)
	if err != nil {
		return a, err
	}
	if q.Search != "" {
		text := strings.ToLower(q.Search)
		stock.Books = slices.DeleteFunc(stock.Books, func(b balances.Book) bool { return !strings.Contains(strings.ToLower(b.Name), text) })
	}
	for _, b := range stock.Books {
		for _, h := range b.Holdings {
			a.Volume += h.Volume
		}
	}
	if by != "" && by != "vessel" {
		a.Groups, a.Page, err = s.groups(stock, by, q.Paging)
		return a, err
	}
	vessels, whole, err := page(s, q.Paging, stock.Books, func(i int) string { return stock.Books[i].ID })
	a.Vessels, a.Page = heldBy(vessels), whole
	if err == nil && asked.VesselID != "" && len(vessels) == 1 {
		a.LastEvent, err = s.lastChange(vessels[0].Vessel, asked.AsOf, asked.KnownAt)
	}
	return a, err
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

func (s *Site) groups(stock balances.Stock, by string, p Paging) (lines []group, whole Page, err error) {
	var groups []balances.Group
	switch by {
	case "lot":
		groups = stock.ByLot()
	case "class":
		groups = stock.ByClass()
	default:
		if groups, err = stock.ByAttribute(by); err != nil {
			return nil, whole, err
		}
	}
	for _, g := range groups {
		lines = append(lines, group{g.ID, g.Name, g.Volume, len(g.Vessels)})
	}
	return page(s, p, lines, place)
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
			return &step, err
		}
	}
	return nil, err
}

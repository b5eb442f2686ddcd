package query

import (
	"context"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/search"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

var _ = declare(About{
	Command: "vessels", Route: "/vessels", Tool: "vessels",
	Summary:  "List the vessels, with their facts and what they hold",
	Examples: "  cellar vessels --class barrel",
	Use:      "Every vessel that the ledger has named, with its class, capacity, attributes and present volume. Use it to find a vessel's name.",
}, (*Site).vessels, rows)

var _ = declare(About{
	Command: "lots", Route: "/lots", Tool: "lots",
	Summary:  "List the lots, with their facts and how much there is of each",
	Examples: "  cellar lots --search GRE\n  cellar lots --as-of 2026-03-31",
	Use:      "Every lot that the ledger has named, with its alcohol, attributes and present volume. Use it to find a lot's name.",
}, (*Site).lots, rows)

type listParams struct {
	Search string `json:"search,omitempty" value:"TEXT" help:"only those that this finds by name, vessels by their group, or lots by an attribute's value"`
	When
	Paging
}

type vesselParams struct {
	listParams
	Class string `json:"class,omitempty" value:"CLASS" help:"only vessels of this class, such as barrel"`
}

// table is an answer of plain rows.
type table struct {
	columns []string
	rows    [][]any
	// none is what to say if there are no rows.
	none string
}

// Print implements [Answer].
func (t table) Print(_ context.Context, p Printer) error {
	if len(t.rows) == 0 && p.Format == render.Table {
		p.Say("%s", t.none)
	}
	return p.Rows(t.columns, t.rows)
}

func (s *Site) vessels(_ context.Context, p vesselParams) (table, error) {
	t := table{columns: []string{"vessel_id", "vessel", "class", "capacity_litres", "litres_20c", "removed", "attributes"}, none: "There is no such vessel."}
	class, err := s.Class(p.Class)
	if err != nil {
		return t, err
	}
	all, held, err := s.listed(ledger.SubjectVessel, p.Search, p.When, func(h projection.Holding) string { return h.VesselID })
	for _, v := range all {
		if class == "" || v.Class == class {
			t.rows = append(t.rows, []any{v.ID, v.Name, v.Class, orNil(v.Capacity), held[v.ID], v.Removed, v.Attributes})
		}
	}
	return t, err
}

func (s *Site) lots(_ context.Context, p listParams) (table, error) {
	t := table{columns: []string{"lot_id", "lot", "alcohol", "litres_20c", "removed", "attributes"}, none: "There is no such lot."}
	all, held, err := s.listed(ledger.SubjectLot, p.Search, p.When, func(h projection.Holding) string { return h.LotID })
	for _, lot := range all {
		t.rows = append(t.rows, []any{lot.ID, lot.Name, orNil(lot.Alcohol), held[lot.ID], lot.Removed, lot.Attributes})
	}
	return t, err
}

// listed returns the vessels or lots that a search finds, in the order in which people list them, and their volumes by id.
func (s *Site) listed(of ledger.SubjectType, typed string, when When, id func(projection.Holding) string) ([]ledger.Subject, map[string]ledger.Volume, error) {
	asOf, knownAt, err := s.when(when)
	if err != nil {
		return nil, nil, err
	}
	all, err := s.Store.SubjectsAt(of, asOf, knownAt)
	if err != nil {
		return nil, nil, err
	}
	wanted := search.For(typed)
	all = slices.DeleteFunc(all, func(subject ledger.Subject) bool {
		if of == ledger.SubjectLot {
			return !wanted.Finds("", subject.Name, facts.Values(subject)...)
		}
		return !wanted.Finds(subject.Class, subject.Name) && !findsGroup(wanted, subject)
	})
	projection.SortByName(all, func(subject ledger.Subject) (string, string) { return subject.ID, subject.Name })
	holdings, err := s.Store.Holdings(projection.Scope{AsOf: asOf, KnownAt: knownAt})
	held := map[string]ledger.Volume{}
	for _, h := range holdings {
		held[id(h)] += h.Volume
	}
	return all, held, err
}

func findsGroup(typed search.Query, vessel ledger.Subject) bool {
	return typed.Finds("", facts.Attribute(vessel, mapping.GroupAttribute))
}

func orNil[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

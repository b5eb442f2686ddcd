package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// lotColumn returns the column that says which wine a row is about, or nil.
func lotColumn(t *table) *column {
	return best(t.columns, func(c *column) float64 {
		if c == t.key || c.words.Has(vocabulary.Class) || t.words.Has(vocabulary.Lot) && !t.words.Has(vocabulary.Vessel, vocabulary.Hold, vocabulary.Place) && c.words.Covers(t.words) {
			return 0
		}
		if c.target != nil {
			other := c.target.table
			isLots := other.words.Has(vocabulary.Lot) || c.words.Has(vocabulary.Lot) || other.first(named(vocabulary.Variety, vocabulary.Vintage)) != nil
			if other.words.Has(vocabulary.Vessel) {
				return 0
			}
			return points(isLots, 2) + points(other.words.Has(vocabulary.Lot), 1) + points(other.words.Has(vocabulary.Product), 0.5)
		}
		return points(c.isText() && c.words.Has(vocabulary.Lot), 1)
	})
}

// lotsOf returns the table that lists the lots of a store, or nil.
func lotsOf(s store) *table {
	t, lot := s.rows, lotColumn(s.rows)
	ownLot := s.vessel != nil && t.key != nil && s.volume.table == t && !t.words.Has(vocabulary.Vessel, vocabulary.Hold)
	switch {
	case ownLot && t.words.Has(vocabulary.Lot) && t.label() != nil:
		return t
	case lot != nil && lot.target != nil:
		return lot.target.table
	case ownLot && lot == nil && t.first((*column).isText, named(vocabulary.Name, vocabulary.Code)) != nil:
		return t
	}
	return nil
}

// lotTables returns the tables that list the lots of the chosen stores.
func (c *cellar) lotTables() (tables []*table) {
	for _, s := range c.chosen {
		if t := lotsOf(s); t != nil && !slices.Contains(tables, t) {
			tables = append(tables, t)
		}
	}
	return tables
}

func (c *cellar) lotLink(e *entry, s store) {
	lots, listed := lotsOf(s), c.lotTables()
	var expr string
	switch lot := lotColumn(s.rows); {
	case lots == s.rows:
		expr = own(c.identity(lots)).expr
	case lot != nil && (lots != nil || len(listed) == 0):
		expr = pointer(lot)
	default:
		return
	}
	if len(listed) > 1 {
		e.nest("lot", []setting{{key: lots.name, value: scalar(expr)}})
	} else {
		e.text("lot", expr)
	}
}

func (c *cellar) lotEntry(t *table) *entry {
	e := c.subjectEntry(t)
	e.field("alcohol", own(t.first((*column).isFigure, named(vocabulary.Alcohol), func(c *column) bool {
		_, strongest := c.bounds()
		return strongest <= 25 // Above that it is grams a litre, or degrees of sugar.
	})))
	attributes := &entry{}
	attributes.field("variety", spelledOut(t.first(named(vocabulary.Variety))))
	attributes.field("vintage", spelledOut(t.first(named(vocabulary.Vintage))))
	e.nest("attributes", attributes.settings)
	return e
}

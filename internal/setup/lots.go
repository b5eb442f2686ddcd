package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// lotColumn returns the column that says which wine a row is about, or nil.
func (c *cellar) lotColumn(t *table) *column {
	return best(t.columns, c.lotScore)
}

func (c *cellar) lotScore(k *column) float64 {
	t := k.table
	ownName := t.words.Has(vocabulary.Lot) &&
		!t.words.Has(vocabulary.Vessel, vocabulary.Hold, vocabulary.Place, vocabulary.Log) && k.words.Covers(t.words)
	if k == t.key || k.words.Has(vocabulary.Class) || ownName && k.target == nil {
		return 0
	}
	if k.target == nil {
		return points(k.isText() && k.words.Has(vocabulary.Lot) && !k.isTime() && !k.words.Has(vocabulary.Colour, vocabulary.State, vocabulary.Note), 1)
	}
	other := k.target.table
	ofVarieties := other.words.Has(vocabulary.Variety) && !other.words.Has(vocabulary.Lot)
	if other == t || c.listed(other) != nil || ofVarieties || other.words.Has(vocabulary.Class, vocabulary.Person, vocabulary.Group) {
		return 0
	}
	ofWine := other.first(named(vocabulary.Variety, vocabulary.Vintage)) != nil || other.first(isYears) != nil
	return points(other.words.Has(vocabulary.Lot), 2) +
		points(k.words.Has(vocabulary.Lot), 1) +
		points(ofWine, 1.5) +
		points(other.listsArticles(), 0.9)
}

// lotOf returns the column that holds the lot of a store's row, and the table that lists it. Either may be nil.
func (a *account) lotOf(s *store) (lot *column, list *table) {
	t := s.rows
	lot = cmp.Or(s.volume.via, a.lotColumn(t))
	isLot := a.listed(t) == nil && t.key != nil && s.volume.via == nil && !t.words.Has(vocabulary.Vessel, vocabulary.Hold)
	label := t.label(func(c *column) bool { return c != t.key || c.isText() })
	switch {
	case isLot && t.words.Has(vocabulary.Lot) && label != nil:
		return t.key, t
	case isLot && label != nil && label != lot && label.unique() && !s.spot.uses(label) && (lot == nil || a.lotScore(lot) < 2):
		return t.key, t
	case lot != nil && lot.target != nil:
		return lot, lot.target.table
	}
	return lot, nil
}

// lotLists returns the columns by which the mapping refers to the rows of each table of lots.
func (a *account) lotLists() (keys []*column) {
	add := func(lot *column, list *table) {
		if list == nil || slices.ContainsFunc(keys, func(key *column) bool { return key.table == list }) {
			return
		}
		if lot.table != list {
			lot = lot.target
		}
		keys = append(keys, lot)
	}
	for _, s := range a.stores {
		add(a.lotOf(s))
	}
	if lot := a.lotOfSum(); lot != nil && lot.target != nil {
		add(lot, lot.target.table)
	}
	return keys
}

// lotOfSum returns the lot of an app that adds its logs up, if each row of each log has just one. Otherwise lots would not add up.
func (a *account) lotOfSum() *column {
	if len(a.stores) > 0 {
		return nil
	}
	lot := a.lotColumn(a.read()[0].table)
	if lot == nil || slices.ContainsFunc(a.read(), func(r *reading) bool { return len(lotsLike(r.table, lot)) != 1 }) {
		return nil
	}
	return lot
}

// lotsLike returns a table's columns that hold the same lots as another's does.
func lotsLike(t *table, lot *column) []*column {
	key := lot.target
	if lot == lot.table.key {
		key = lot
	}
	if key == nil {
		return t.where(func(c *column) bool { return c.target == nil && strings.EqualFold(c.name, lot.name) })
	}
	return t.where(func(c *column) bool { return c.target == key })
}

// lotLink adds the lot of a row. It names the table only where there is a choice.
func (a *account) lotLink(e *entry, expr string, list *table) {
	switch lists := a.lotLists(); {
	case len(lists) > 1 && list != nil:
		e.nest("lot", []setting{{key: list.name, value: scalar(expr)}})
	case len(lists) == 0 || list != nil:
		e.text("lot", expr)
	}
}

// loggedLot adds the wine that a log's rows are about: that which left, if they name two.
func (a *account) loggedLot(e *entry, r *reading) {
	lot := a.lotOfSum()
	if len(a.stores) > 0 {
		lot, _ = a.lotOf(a.stores[0])
	}
	if lot == nil {
		return
	}
	lots := top(2, lotsLike(r.table, lot), func(c *column) float64 { return points(r.from.uses(c) || c.words.Has(vocabulary.From), 1) })
	if len(lots) == 0 {
		return
	}
	var list *table
	if lots[0].target != nil {
		list = lots[0].target.table
	}
	pointers := collect(lots, (*column).pointer)
	if len(lots) > 1 {
		pointers = collect(pointers, grouped)
	}
	a.lotLink(e, strings.Join(pointers, " ?? "), list)
}

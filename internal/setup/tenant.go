package setup

import (
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// settleTenant deals with a database that several wineries share.
func (a *account) settleTenant() {
	list := a.lists[0]
	if list.table == nil || len(a.lists) > 1 {
		return
	}
	tenant := list.table.first(named(vocabulary.Tenant), not(named(vocabulary.Name)), not((*column).isProse))
	if tenant == nil || len(tenant.counts) < 2 || len(tenant.counts) > mostValues {
		return
	}
	values := tenant.distinct()
	reported := filter(values, func(value string) bool { return equals(tenant, value).anyRow(a.stocked.lists) })
	own := firstOf(reported)
	if len(reported) > 1 {
		return
	}
	if len(reported) == 0 {
		choices := append([]string{"all"}, collect(values, func(value string) string { return tenant.is(value) + bracketed(tenant.captionOf(value)) })...)
		chosen := a.ask(fmt.Sprintf("%s may tell wineries apart. Whose vessels is this ledger for?", tenant),
			"add such as "+tenant.is(values[0])+" to each `where`", choices...)
		if chosen == 0 {
			return
		}
		own = values[chosen-1]
	}
	others := filter(values, func(value string) bool { return value != own })
	list.hidden = append(list.hidden, amongst(tenant, others).because("the vessels of other wineries"))
	a.hideEverywhere(tenant, others, "the vessels of other wineries")
}

// hideEverywhere hides the rows of every store and log that lead to some values of a column.
func (a *account) hideEverywhere(c *column, values []string, why string) {
	hiding := func(t *table) []*condition {
		return collect(reach(t, c), func(seen *column) *condition { return amongst(seen, values).because(why) })
	}
	for _, s := range a.stores {
		s.hidden = append(s.hidden, hiding(s.rows)...)
	}
	for i, r := range a.readings {
		a.readings[i] = r.with(func(n *reading) { n.hidden = slices.Concat(n.hidden, hiding(n.table)) })
	}
	a.addUp()
}

// reach returns the ways in which a table's rows lead to a column, by at most two references.
func reach(t *table, c *column) (ways []*column) {
	if t == c.table {
		return []*column{c}
	}
	references := t.where(canLookUp)
	for range 2 {
		for _, reference := range filter(references, refersTo(c.table)) {
			if c == c.table.key {
				ways = append(ways, reference)
			} else {
				ways = append(ways, reference.lookUp(c))
			}
		}
		if ways != nil {
			return ways
		}
		var further []*column
		for _, reference := range references {
			further = append(further, collect(reference.target.table.where(canLookUp), reference.lookUp)...)
		}
		references = further
	}
	return nil
}

package render

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// BalancesByLot prints how much there is of each lot, and where.
func (o Output) BalancesByLot(groups []balances.Group) error {
	return o.balanceGroups(groups, grouping{
		title: "LOT", none: lotName(""), detail: "IN", details: func(g balances.Group) []string { return g.Vessels },
		names: func(g balances.Group) flatRow { return flatRow{flatText("lot_id", g.ID), flatText("lot", g.Name)} },
	})
}

// BalancesByClass prints how much each class of vessel holds.
func (o Output) BalancesByClass(groups []balances.Group) error {
	return o.balanceGroups(groups, grouping{
		title: "CLASS", none: "no class", detail: "LOTS", details: lotsOfGroup,
		names: func(g balances.Group) flatRow { return flatRow{flatText("class", g.Name)} },
	})
}

// BalancesByAttribute prints how much wine has each value of an attribute.
func (o Output) BalancesByAttribute(attribute string, groups []balances.Group) error {
	return o.balanceGroups(groups, grouping{
		title: show.Text(strings.ToUpper(attribute)), none: lineage.Unknown, detail: "LOTS", details: lotsOfGroup,
		names: func(g balances.Group) flatRow {
			return flatRow{flatText("value", cmp.Or(g.Name, lineage.Unknown)), flatNumber("known", strconv.FormatBool(g.Name != ""))}
		},
	})
}

// grouping is how groups are named: in a table, and by names for programs.
type grouping struct {
	title, none, detail string
	details             func(balances.Group) []string
	names               func(balances.Group) flatRow
}

func lotsOfGroup(g balances.Group) (names []string) {
	for _, lot := range g.Lots {
		names = append(names, lotName(lot))
	}
	return names
}

func (o Output) balanceGroups(groups []balances.Group, by grouping) error {
	if o.Format != Table {
		return flatList(o, groups, func(g balances.Group) flatRow {
			return append(by.names(g), flatVolume("", g.Volume, units.Litres), flatCount("vessels", len(g.Vessels)))
		})
	}
	p := newPrinter(o, view[balances.Group]{
		columns: []column{{title: by.title}, {title: o.Unit.Title(), right: true}, {title: "VESSELS", right: true}, {title: by.detail}},
	})
	var total ledger.Volume
	for _, g := range groups {
		p.table.add([]string{cmp.Or(g.Name, by.none), o.Unit.Format(g.Volume), countText(len(g.Vessels)), some(by.details(g))})
		total += g.Volume
	}
	if len(groups) > 1 {
		p.table.rule()
		p.table.add([]string{"Total", o.Unit.Format(total), "", ""})
	}
	return p.flush()
}

package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

type balance struct {
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Volume   ledger.Volume `json:"litres_20c"`
	Class    string        `json:"class"`
	Removed  bool          `json:"removed,omitempty"`
	// Lots has the largest first.
	Lots []lotShare `json:"lots"`
}

type lotShare struct {
	LotID  string        `json:"lot_id"`
	Lot    string        `json:"lot"`
	Volume ledger.Volume `json:"litres_20c"`
}

// Balances prints what each of the vessels holds, in their order, and in a table the total.
func (o Output) Balances(vessels []projection.Vessel, holdings []projection.Holding) error {
	p := newPrinter(o, view[balance]{
		columns: []column{{title: "VESSEL"}, {title: "CLASS", optional: true}, {title: "LITRES", right: true}, {title: "LOTS", optional: true}},
		row: func(b balance) []string {
			return []string{vesselName(b.Vessel, b.Removed), b.Class, Litres(b.Volume), some(b.lotNames(true))}
		},
		header: []string{"vessel_id", "vessel", "litres_20c", "class", "lots"},
		records: func(b balance) [][]cell {
			lots := joined("; ", b.lotNames(false)...)
			return [][]cell{{textCell(b.VesselID), textCell(b.Vessel), litresCell(b.Volume), textCell(b.Class), textCell(lots)}}
		},
	})
	balances, total := balancesOf(vessels, holdings)
	if err := p.printAll(balances); err != nil {
		return err
	}
	if o.Format == Table && len(balances) > 1 {
		p.table.rule()
		p.table.add([]string{"Total", "", Litres(total), ""})
	}
	return p.flush()
}

func balancesOf(vessels []projection.Vessel, holdings []projection.Holding) (balances []balance, total ledger.Volume) {
	lots := map[string][]lotShare{}
	for _, h := range holdings {
		lots[h.VesselID] = append(lots[h.VesselID], lotShare{h.LotID, h.Lot, h.Volume})
	}
	for _, v := range vessels {
		b := balance{VesselID: v.ID, Vessel: v.Name, Class: v.Class, Removed: v.Removed, Lots: append([]lotShare{}, lots[v.ID]...)}
		slices.SortFunc(b.Lots, func(x, y lotShare) int { return cmp.Or(cmp.Compare(y.Volume, x.Volume), cmp.Compare(x.LotID, y.LotID)) })
		for _, lot := range b.Lots {
			b.Volume += lot.Volume
		}
		balances, total = append(balances, b), total+b.Volume
	}
	return balances, total
}

func (b balance) lotNames(withLitres bool) []string {
	if len(b.Lots) == 1 {
		return []string{b.Lots[0].Lot}
	}
	var names []string
	for _, lot := range b.Lots {
		name := lotName(lot.Lot)
		if withLitres {
			name += fmt.Sprintf(" (%s)", Litres(lot.Volume))
		}
		names = append(names, name)
	}
	return names
}

func vesselName(name string, removed bool) string {
	if removed {
		return name + " (removed)"
	}
	return name
}

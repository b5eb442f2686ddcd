package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

type balance struct {
	VesselID string        `json:"vessel_id"`
	Vessel   string        `json:"vessel"`
	Volume   ledger.Volume `json:"litres_20c"`
	converted
	Class   string `json:"class"`
	Removed bool   `json:"removed,omitempty"`
	// Lots has the largest first.
	Lots []lotShare `json:"lots"`
}

type lotShare struct {
	LotID  string        `json:"lot_id"`
	Lot    string        `json:"lot"`
	Volume ledger.Volume `json:"litres_20c"`
	converted
}

// converted is a volume in another unit, which JSON has beside the litres.
type converted struct {
	Hectolitres json.Number `json:"hectolitres_20c,omitempty"`
	Gallons     json.Number `json:"gallons_20c,omitempty"`
}

func convert(v ledger.Volume, unit Unit) (c converted) {
	switch unit {
	case InHectolitres:
		c.Hectolitres = json.Number(unit.Number(v))
	case InGallons:
		c.Gallons = json.Number(unit.Number(v))
	}
	return c
}

// Balances prints what each of the vessels holds, in their order, and in a table the total.
func (o Output) Balances(vessels []projection.Vessel, holdings []projection.Holding, unit Unit) error {
	v := view[balance]{
		columns: []column{{title: "VESSEL"}, {title: "CLASS", optional: true}, {title: unit.Title(), right: true}, {title: "LOTS", optional: true}},
		row: func(b balance) []string {
			return []string{vesselName(b.Vessel, b.Removed), b.Class, unit.Format(b.Volume), some(b.lotNames(&unit))}
		},
		header: []string{"vessel_id", "vessel", "litres_20c", "class", "lots"},
		records: func(b balance) [][]cell {
			record := []cell{textCell(b.VesselID), textCell(b.Vessel), litresCell(b.Volume), textCell(b.Class), textCell(joined("; ", b.lotNames(nil)...))}
			if unit != InLitres {
				record = append(record, cell(unit.Number(b.Volume)))
			}
			return [][]cell{record}
		},
	}
	if unit != InLitres {
		v.header = append(v.header, unit.Field())
	}
	p, total := newPrinter(o, v), ledger.Volume(0)
	for b := range balancesOf(vessels, holdings, unit) {
		if err := p.print(b); err != nil {
			return err
		}
		total += b.Volume
	}
	if o.Format == Table && len(vessels) > 1 {
		p.table.rule()
		p.table.add([]string{"Total", "", unit.Format(total), ""})
	}
	return p.flush()
}

func balancesOf(vessels []projection.Vessel, holdings []projection.Holding, unit Unit) iter.Seq[balance] {
	// Each vessel's holdings are a list by their indexes plus one, which saves a slice a vessel.
	first, next := make(map[string]int, len(vessels)), make([]int, len(holdings))
	for i, h := range holdings {
		next[i], first[h.VesselID] = first[h.VesselID], i+1
	}
	return func(yield func(balance) bool) {
		for _, v := range vessels {
			b := balance{VesselID: v.ID, Vessel: v.Name, Class: v.Class, Removed: v.Removed, Lots: []lotShare{}}
			for i := first[v.ID]; i != 0; i = next[i-1] {
				h := &holdings[i-1]
				b.Lots, b.Volume = append(b.Lots, lotShare{h.LotID, h.Lot, h.Volume, convert(h.Volume, unit)}), b.Volume+h.Volume
			}
			b.converted = convert(b.Volume, unit)
			slices.SortFunc(b.Lots, func(x, y lotShare) int { return cmp.Or(cmp.Compare(y.Volume, x.Volume), cmp.Compare(x.LotID, y.LotID)) })
			if !yield(b) {
				return
			}
		}
	}
}

// lotNames gives several lots with their volumes, unless unit is nil.
func (b balance) lotNames(unit *Unit) []string {
	if len(b.Lots) == 1 {
		return []string{b.Lots[0].Lot}
	}
	var names []string
	for _, lot := range b.Lots {
		name := lotName(lot.Lot)
		if unit != nil {
			name += fmt.Sprintf(" (%s)", unit.Format(lot.Volume))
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

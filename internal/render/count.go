package render

import (
	"bufio"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// Tally prints what a count does, a vessel a line. A table has the app's figures in the app's unit.
func (o Output) Tally(lines []proposal.CountLine, app *units.Unit) error {
	if o.Format != Table {
		return list(o, view[proposal.CountLine]{
			header: []string{
				"vessel_id", "vessel", "outcome", "measured_litres", "temperature_c", "litres_20c", "book_litres_20c", "after_litres_20c", "app_litres", "to_type_litres",
			},
			records: func(l proposal.CountLine) [][]cell {
				return [][]cell{{
					textCell(l.VesselID), textCell(l.Vessel), textCell(l.Verdict), litresCell(l.Measured), cell(ifAny(l.Celsius, func(c float64) string { return fmt.Sprint(c) })),
					litresCell(l.Volume), litresCell(l.Book), litresCell(l.After), cell(ifAny(l.InApp, ledger.Volume.String)), cell(ifAny(l.ToType, ledger.Volume.String)),
				}}
			},
		}, lines)
	}
	corrected := slices.ContainsFunc(lines, func(l proposal.CountLine) bool { return l.Volume != l.Measured && l.Verdict != proposal.Dropped })
	hadBook := slices.ContainsFunc(lines, func(l proposal.CountLine) bool { return l.Verdict != proposal.Opened || l.InApp != nil })
	out := bufio.NewWriter(o.To)
	t := newTable(out, []column{
		{title: "VESSEL"}, {title: o.inUnit("COUNTED"), right: true}, {title: "AT", right: true, optional: true}, {title: "AT 20 °C", right: true, optional: true},
		{title: "BOOK THEN", right: true, optional: true}, {title: "GAP", right: true, optional: true}, {title: "OUTCOME"},
		{title: "APP TODAY", right: true, optional: true}, {title: "TYPE INTO THE APP", right: true, optional: true, whole: true},
	})
	row := func(l proposal.CountLine) []string {
		inApp := func(v ledger.Volume) string { return app.Figure(v) + " " + app.Name }
		cells := []string{l.Vessel, o.Unit.Format(l.Measured), ifAny(l.Celsius, celsius), "", "", "", string(l.Verdict), ifAny(l.InApp, inApp), ifAny(l.ToType, inApp)}
		var lots []string
		for _, lot := range l.ToTypeByLot {
			lots = append(lots, joined(" ", lot.Lot, inApp(lot.Volume)))
		}
		cells[8] += labelled(": ", joined(", ", lots...))
		if corrected {
			cells[3] = o.Unit.Format(l.Volume)
		}
		if hadBook {
			cells[4] = o.Unit.Format(l.Book)
		}
		if hadBook && l.Volume != l.Book {
			cells[5] = o.signed(l.Volume - l.Book)
		}
		if l.Verdict == proposal.Dropped {
			cells[1] = ""
		}
		return cells
	}
	total := proposal.CountLine{Vessel: "total"}
	for _, l := range lines {
		total.Measured, total.Volume, total.Book = total.Measured+l.Measured, total.Volume+l.Volume, total.Book+l.Book
		t.add(row(l))
	}
	t.rule()
	t.add(row(total))
	t.flush()
	return out.Flush()
}

func ifAny[T any](value *T, spell func(T) string) string {
	if value == nil {
		return ""
	}
	return spell(*value)
}

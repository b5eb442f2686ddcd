package render

import (
	"bufio"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/ledger"
)

func registerTitle(unit units.Display) string {
	return "Inward and outward register, in " + unit.Name() + " at 20 °C"
}

// Register prints each account with its entries and a running balance.
func (o Output) Register(w *report.Worksheet[report.Register], notes []string) error {
	o.Zone = w.Report.Zone
	if o.Format != Table {
		return o.printNoted(registerSheet(w), notes)
	}
	out := bufio.NewWriter(o.To)
	writeHeading(out, reportHeading(registerTitle(o.Unit), w.Report.Basis, w.Filing))
	account := newTable(out, nil)
	var in, gone ledger.Volume
	for r := range report.Rows(w) {
		if r.Type == report.OpeningRow {
			account.flush()
			writeParagraph(out, r.Group, "")
			account, in, gone = newTable(out, registerColumns()), 0, 0
		}
		in, gone = in+max(r.Volume, 0), gone+max(-r.Volume, 0)
		row := o.registerRow(r)
		if r.Type == report.ClosingRow {
			row[3], row[4] = o.Unit.Format(in), o.Unit.Format(gone)
			account.rule()
		}
		account.add(row)
	}
	account.flush()
	if len(w.Report.Accounts)+len(w.Amendments) == 0 {
		writeParagraph(out, "There was no wine.")
	}
	writeParagraph(out, RegisterNotes(w)...)
	return out.Flush()
}

func registerColumns() []column {
	return []column{
		{title: "SEQ", optional: true}, {title: "TIME", optional: true}, {title: "KIND"},
		{title: "IN", right: true, width: 10}, {title: "OUT", right: true, width: 10}, {title: "BALANCE", right: true, width: 10},
		{title: "APP'S", right: true, optional: true}, {title: "LOT", optional: true}, {title: "VESSELS", optional: true}, {title: "WHAT", optional: true}, {title: "REASON", optional: true},
	}
}

var registerStocks = map[report.RowType]string{
	report.OpeningRow: "Brought forward", report.ClosingRow: "Carried forward", report.AmendedRow: "As amended", report.AmendmentRow: "amendment: earlier periods",
}

func (o Output) registerRow(r report.Row) []string {
	at, kind, in, out := o.minute(r.Time), kindName(r.Kind), "", ""
	switch {
	case r.Seq == 0:
		at, kind = "", registerStocks[r.Type]
	case r.Type == report.AmendmentRow:
		kind = "amendment: " + kind
	}
	if r.Volume > 0 {
		in = o.Unit.Format(r.Volume)
	} else if r.Volume < 0 {
		out = o.Unit.Format(-r.Volume)
	}
	var inApp string
	if r.Seq != 0 && r.AppVolume != r.Volume {
		inApp = o.Unit.Format(r.AppVolume.Abs())
	}
	return []string{seq(r.Seq), at, kind, in, out, o.Unit.Format(r.Balance), inApp, r.Lot, some(r.Vessels), entryWhat(r.Entry, r.Volume > 0), entryReason(r.Entry)}
}

func registerSheet(w *report.Worksheet[report.Register]) reportSheet {
	const fields = "register_account row seq event_ts kind in_litres_20c out_litres_20c balance_litres_20c lot lot_id vessels account other_account operator reason reversed_by"
	return reportSheet{strings.Fields(fields + stampFields + " app_litres"), func(yield func([]any) bool) {
		for r := range report.Rows(w) {
			basis := w.Report.Basis
			if r.Type == report.AmendmentRow || r.Type == report.AmendedRow {
				basis = w.Amended.Basis
			}
			var inApp any
			if r.Seq != 0 {
				inApp = exactly(r.AppVolume.Abs())
			}
			row := stamped(basis, r.Group, string(r.Type), seqOrNil(r.Seq), r.Time, string(r.Kind), exactly(max(r.Volume, 0)), exactly(max(-r.Volume, 0)), exactly(r.Balance),
				r.Lot, r.LotID, entryVessels(r.Entry), string(r.Account), r.Other, r.Operator, r.Reason, seqOrNil(r.ReversedBy))
			if !yield(append(row, inApp)) {
				return
			}
		}
	}}.of(w.Report.Where)
}

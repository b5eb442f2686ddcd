package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/ledger"
)

const ttbTitle = "TTB Form 5120.17, Part I, Section A: bulk wines, in US gallons"

// TTB prints the form. A table leaves out the lines and classes that have nothing.
func (o Output) TTB(w *report.Worksheet[report.TTB], notes []string) error {
	o.Zone = w.Report.Zone
	if o.Format != Table {
		o.Unit = units.Litres // The form has gallons of its own.
		return o.printNoted(ttbFigureSheet(w), notes)
	}
	out := bufio.NewWriter(o.To)
	writeHeading(out, reportHeading(ttbTitle, w.Report.Basis, w.Filing))
	fmt.Fprintln(out)
	writeTTBForm(out, w.Report)
	if len(w.Amendments) > 0 {
		o.writeTTBAmendments(out, w, report.Cell{})
		writeParagraph(out, "As amended", "")
		writeTTBForm(out, w.Amended)
	}
	writeParagraph(out, TTBNotes(w, o.Unit)...)
	return out.Flush()
}

func writeTTBForm(out *bufio.Writer, t *report.TTB) {
	columns := []column{{title: "LINE", right: true}, {}}
	var shown []*report.Figures
	for i, class := range t.Rules.Columns {
		if figures := t.Figures[class.Class]; i == 0 || *figures != (report.Figures{}) {
			shown, columns = append(shown, figures), append(columns, column{title: strings.ToUpper(ttbClassTitle(class)), right: true})
		}
	}
	table := newTable(out, columns)
	for _, line := range excise.Lines() {
		row, filled := []string{fmt.Sprint(line), line.Title()}, false
		for _, figures := range shown {
			if f := figures[line]; f.Volume != 0 || line.IsStock() || line.IsTotal() {
				row, filled = append(row, gallonsText(f.Gallons)), true
			} else {
				row = append(row, "")
			}
		}
		if line.IsTotal() {
			table.add(ruleUnder(columns, 2))
		}
		if filled {
			table.add(row)
		}
	}
	table.flush()
}

// ruleUnder is a row that draws a line under the columns from first on.
func ruleUnder(columns []column, first int) []string {
	row := make([]string, len(columns))
	for i := first; i < len(row); i++ {
		row[i] = strings.Repeat("─", max(columns[i].width, len(columns[i].title)))
	}
	return row
}

func ttbClassTitle(c excise.Column) string {
	if c.UpTo == 0 {
		return c.Class
	}
	return fmt.Sprintf("%s, to %g%%", c.Class, c.UpTo)
}

// TTBEntries prints what the chosen figures are made of.
func (o Output) TTBEntries(w *report.Worksheet[report.TTB], chosen report.Cell, notes []string) error {
	o.Zone = w.Report.Zone
	if o.Format != Table {
		o.Unit = units.Litres // The form has gallons of its own.
		return o.printNoted(ttbEntrySheet(w, chosen), notes)
	}
	out, t := bufio.NewWriter(o.To), w.Report
	writeHeading(out, reportHeading(ttbTitle, t.Basis, w.Filing))
	entries := byFigure(t, chosen.Behind(t.Entries))
	if len(entries) == 0 {
		writeParagraph(out, "There are no entries.")
	}
	for len(entries) > 0 {
		line, class := entries[0].Line, entries[0].Group
		figure := t.Figures[class][line]
		writeParagraph(out, fmt.Sprintf("Line %d, %s, %s: %s gal%s", line, line.Title(), class, gallonsText(figure.Gallons), besideGallons(", %s", figure.Volume, o.Unit)), "")
		table := newTable(out, o.ttbEntryColumns())
		for ; len(entries) > 0 && entries[0].Line == line && entries[0].Group == class; entries = entries[1:] {
			table.add(o.ttbEntryRow(t, entries[0]))
		}
		table.flush()
	}
	o.writeTTBAmendments(out, w, chosen)
	return out.Flush()
}

func (o Output) writeTTBAmendments(out *bufio.Writer, w *report.Worksheet[report.TTB], chosen report.Cell) {
	amendments := byFigure(w.Report, chosen.Behind(w.Amendments))
	if len(amendments) == 0 {
		return
	}
	writeParagraph(out, "Amendments", "")
	table := newTable(out, append([]column{{title: "LINE", right: true}, {title: "CLASS"}}, o.ttbEntryColumns()...))
	for _, e := range amendments {
		table.add(append([]string{fmt.Sprint(e.Line), e.Group}, o.ttbEntryRow(w.Amended, e)...))
	}
	table.flush()
}

func (o Output) ttbEntryColumns() []column {
	return []column{
		{title: "SEQ", right: true, optional: true}, {title: "TIME", optional: true}, {title: "KIND"},
		{title: "GALLONS", right: true}, {title: o.Unit.Title(), right: true, optional: true},
		{title: "APP'S GALLONS", right: true, optional: true}, {title: "APP'S " + o.Unit.Title(), right: true, optional: true}, {title: "LOT", optional: true},
		{title: "VESSELS", optional: true}, {title: "WHAT", optional: true}, {title: "REASON", optional: true},
	}
}

func (o Output) ttbEntryRow(t *report.TTB, e report.Entry) []string {
	at, kind := o.minute(e.Time), kindName(e.Kind)
	if e.Seq == 0 {
		at, kind = "", "on hand"
	}
	inUnit := o.Unit.Format
	if o.Unit == units.Gallons {
		inUnit = func(ledger.Volume) string { return "" }
	}
	var appGallons, appInUnit string
	if e.AppVolume != e.Volume {
		appGallons, appInUnit = gallonsText(report.InAppGallons(e.AppVolume)), inUnit(e.AppVolume)
	}
	return []string{
		seq(e.Seq), at, kind, gallonsText(t.Gallons(e.Volume)), inUnit(e.Volume), appGallons, appInUnit,
		e.Lot, some(e.Vessels), entryWhat(e, e.Line.Inward()), entryReason(e),
	}
}

// byFigure sorts entries as the form has their figures, and keeps each figure's in order of time.
func byFigure(t *report.TTB, entries []report.Entry) []report.Entry {
	classes := t.Rules.ColumnNames()
	slices.SortStableFunc(entries, func(a, b report.Entry) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), slices.Index(classes, a.Group)-slices.Index(classes, b.Group))
	})
	return entries
}

func ttbFigureSheet(w *report.Worksheet[report.TTB]) reportSheet {
	const fields = "line title class gallons litres_20c" + stampFields + " amended_gallons amended_litres_20c amended_seq amended_hash app_gallons app_litres"
	var rows [][]any
	for _, line := range excise.Lines() {
		for _, class := range w.Report.Rules.ColumnNames() {
			f, amended := w.Report.Figures[class][line], make([]any, 4)
			if t := w.Amended; t != nil {
				amended = []any{exactly(t.Figures[class][line].Gallons), exactly(t.Figures[class][line].Volume), t.Seq, t.Hash.String()}
			}
			inApp := make([]any, 2)
			if volume := w.Report.AppVolume(report.Cell{Line: line, Class: class}); line.Moves() {
				inApp = []any{exactly(report.InAppGallons(volume)), exactly(volume)}
			}
			rows = append(rows, slices.Concat(stamped(w.Report.Basis, int64(line), line.Title(), class, exactly(f.Gallons), exactly(f.Volume)), amended, inApp))
		}
	}
	return reportSheet{strings.Fields(fields), slices.Values(rows)}.of(w.Report.Where)
}

func ttbEntrySheet(w *report.Worksheet[report.TTB], chosen report.Cell) reportSheet {
	const fields = "line class seq event_ts kind gallons litres_20c lot lot_id vessels account other_class operator reason amendment reversed_by"
	return reportSheet{strings.Fields(fields + stampFields + " app_gallons app_litres"), func(yield func([]any) bool) {
		give := func(t *report.TTB, entries []report.Entry) bool {
			for _, e := range byFigure(t, chosen.Behind(entries)) {
				row := stamped(t.Basis, int64(e.Line), e.Group, seqOrNil(e.Seq), e.Time, string(e.Kind), exactly(t.Gallons(e.Volume)), exactly(e.Volume),
					e.Lot, e.LotID, entryVessels(e), string(e.Account), e.Other, e.Operator, e.Reason, t == w.Amended, seqOrNil(e.ReversedBy))
				if !yield(append(row, exactly(report.InAppGallons(e.AppVolume)), exactly(e.AppVolume))) {
					return false
				}
			}
			return true
		}
		if give(w.Report, w.Report.Entries) && w.Amended != nil {
			give(w.Amended, w.Amendments)
		}
	}}.of(w.Report.Where)
}

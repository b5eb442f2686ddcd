package render

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/ledger"
)

// reportHeading says what a worksheet is, and from which ledger it was made.
func reportHeading(title string, basis report.Basis, filing *report.Filing) []string {
	lines := []string{
		title,
		fmt.Sprintf("%s, %s (%s). This is a worksheet, not a filing.", basis.Site, basis.Period.Name, basis.Zone),
		"Ledger up to " + stampText(basis.Stamp),
	}
	if len(basis.Where) > 0 {
		lines = append(lines, "Only the wine with "+basis.Where.String())
	}
	if filing != nil {
		lines = append(lines, fmt.Sprintf("As closed by %s on %s, in event %d", filing.By, Output{Zone: basis.Zone}.minute(filing.At), filing.Event))
		lines = append(lines, openLines(filing, units.Litres)...)
	}
	return lines
}

func openLines(f *report.Filing, unit units.Display) (lines []string) {
	if len(f.Open) > 0 {
		lines = append(lines, "Still open when it was closed:")
	}
	for _, line := range f.Open {
		lines = append(lines, "  "+unit.Reword(line))
	}
	return lines
}

func stampText(stamp report.Stamp) string {
	return fmt.Sprintf("event %d, hash %s", stamp.Seq, stamp.Hash)
}

// writeParagraph sets lines apart from what came before.
func writeParagraph(out *bufio.Writer, lines ...string) {
	if len(lines) > 0 {
		fmt.Fprintln(out)
	}
	writeHeading(out, lines)
}

func writeHeading(out *bufio.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintln(out, show.Text(line))
	}
}

// TTBNotes returns what to check before the figures are copied to the form.
func TTBNotes(w *report.Worksheet[report.TTB], unit units.Display) (notes []string) {
	t := w.Report
	if w.Amended != nil {
		t, notes = w.Amended, amendmentNotes(w, w.Amended.Stamp)
	}
	for _, c := range t.Carryovers {
		notes = append(notes, fmt.Sprintf("Line 1 of %s is %s, but line 31 was filed as %s for %s: see that period's report.",
			c.Class, gallonsText(c.Now), gallonsText(c.Filed), c.Period))
	}
	for _, class := range t.Rules.ColumnNames() {
		if slices.ContainsFunc(t.Figures[class][:], func(f report.Figure) bool { return f.Volume < 0 }) {
			notes = append(notes, fmt.Sprintf("The stock of %s is below zero: look for work that is missing, or dated before its wine came in.", class))
		}
	}
	notes = append(notes, appNotes(t, unit)...)
	if len(t.Assumed) > 0 {
		lots := make([]string, len(t.Assumed))
		for i, name := range t.Assumed {
			lots[i] = lotName(name)
		}
		notes = append(notes, fmt.Sprintf("Taken as %s, for want of an alcohol or a rule in reports.classes: %s.", t.Rules.Columns[0].Class, some(lots)))
	}
	if t.Unplaced != 0 {
		notes = append(notes, fmt.Sprintf("%s on hand at the end had no %s, and are not counted here.", unit.Amount(t.Unplaced), t.Where[0].Attribute))
	}
	if t.Outside != 0 {
		notes = append(notes, fmt.Sprintf("%s of juice and spirits were on hand at the end, and are not in this section.", unit.Amount(t.Outside)))
	}
	return notes
}

// appNotes sets the app's own figure beside each that the correction to 20 °C has changed.
func appNotes(t *report.TTB, unit units.Display) (notes []string) {
	for _, line := range excise.Lines() {
		for _, class := range t.Rules.ColumnNames() {
			f, inApp := t.Figures[class][line], t.AppVolume(report.Cell{Line: line, Class: class})
			if inApp != f.Volume {
				notes = append(notes, fmt.Sprintf("Line %d of %s is %s at 20 °C, and %s%s by the app's own figures.",
					line, class, gallonsText(f.Gallons), gallonsText(report.InAppGallons(inApp)), besideGallons(" (%s)", inApp, unit)))
			}
		}
	}
	return notes
}

// RegisterNotes is like [TTBNotes].
func RegisterNotes(w *report.Worksheet[report.Register]) []string {
	if w.Amended == nil {
		return nil
	}
	return amendmentNotes(w, w.Amended.Stamp)
}

func amendmentNotes[R any](w *report.Worksheet[R], upTo report.Stamp) []string {
	notes := []string{fmt.Sprintf("Nothing has amended it, up to event %d.", upTo.Seq)}
	if len(w.Amendments) > 0 {
		notes = []string{
			"Amended since it was closed, up to " + stampText(upTo),
			fmt.Sprintf("Once you have filed the amendments, `cellar close %s --amend` records that.", w.Filing.Period.Name),
		}
	}
	if w.RulesChanged {
		notes = append(notes, "The rules in cellar.yaml are not those that it was closed with: --current applies today's.")
	}
	return notes
}

// besideGallons gives one of the form's figures again in the site's unit, unless that is gallons too.
func besideGallons(format string, v ledger.Volume, unit units.Display) string {
	if unit == units.Gallons {
		return ""
	}
	return fmt.Sprintf(format, unit.Amount(v))
}

func gallonsText(g report.Gallons) string { return show.Grouped(g.String()) }

// entryWhat names an entry's other side, as in "to lab" or "from dessert".
func entryWhat(e report.Entry, inward bool) string {
	if inward {
		return labelled("from ", cmp.Or(e.Other, show.Spoken(e.Account)))
	}
	return labelled("to ", cmp.Or(e.Other, show.Spoken(e.Account)))
}

func entryReason(e report.Entry) string {
	return joined(": ", labelled("undone by ", seq(e.ReversedBy)), e.Reason)
}

func entryVessels(e report.Entry) string { return strings.Join(e.Vessels, "; ") }

// Filing prints what a close recorded. Repeated says that an earlier command booked it.
func (o Output) Filing(f *report.Filing, repeated bool) error {
	if o.Format != Table {
		return o.printSheet(reportSheet{
			strings.Fields("seq operator event_ts repeated" + stampFields + " open"),
			slices.Values([][]any{append(stamped(f.Basis, f.Event, f.By, f.At, repeated), append([]string{}, f.Open...))}),
		})
	}
	was := "is"
	if repeated {
		was = "was already"
	}
	out := bufio.NewWriter(o.To)
	writeHeading(out, []string{
		fmt.Sprintf("%s %s closed, by %s in event %d, with the ledger up to event %d.", f.Period.Name, was, f.By, f.Event, f.Seq),
		"Keep this with the filing, where the ledger's operators cannot change it:",
	})
	writeParagraph(out, "  cellar verify --head "+f.Hash.String())
	writeParagraph(out, openLines(f, o.Unit)...)
	return out.Flush()
}

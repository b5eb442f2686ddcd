package query

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/internal/render"
)

var _ = declare(About{
	Command: "report ttb", Route: "/reports/ttb", Tool: "report_ttb",
	Summary: "Work out the bulk section of TTB Form 5120.17",
	Help: `Work out Part I, Section A of TTB Form 5120.17, in US gallons by tax class.
--line and --class open a figure into its events. --where gives one bond's
form, or one owner's statement.

A closed period is shown as it was filed, with what has amended it since.`,
	Examples: `  cellar report ttb --period 2026-03
  cellar report ttb --period 2026-03 --line 30 --class table
  cellar report ttb --period 2026-03 --where bond=North
  cellar report ttb --period 2026-Q1 --xlsx q1.xlsx`,
	Use: "The bulk section of TTB Form 5120.17 for a period, in US gallons: a row for each line and tax class that is not zero. " +
		"With line, class or entries, a row for each event behind those figures. It is a worksheet, not a filing: read its notes.",
	OwnUnits: true,
}, (*Site).TTB, replyTTB)

var _ = declare(About{
	Command: "report register", Route: "/reports/register", Tool: "report_register",
	Summary: "Write out the EU inward and outward register",
	Help: `Write out all wine that came in or went out, with an account for each product
category, origin and variety, in litres at 20 °C.

A closed period is shown as it was filed, with what has amended it since.`,
	Examples: `  cellar report register --period 2026-03
  cellar report register --period 2025-08..2026-07 --xlsx register.xlsx`,
	Use: "The EU inward and outward register for a period: each account's opening stock, entries and closing stock. It is a worksheet, not a filing.",
}, (*Site).Register, rows)

// ReportParams choose a period, and how to show it if it was closed.
type ReportParams struct {
	Period  string `json:"period" value:"PERIOD" help:"the period, such as 2026-03, 2026-Q1, 2026 or 2025-08..2026-07"`
	AsFiled bool   `json:"as_filed,omitempty" help:"show a closed period without its amendments"`
	Current bool   `json:"current,omitempty" help:"show a closed period as if it were open, by today's rules"`
	KnownAt string `json:"known_at,omitempty" value:"DATE" help:"count only what had been recorded by this time or date"`
	Seq     int64  `json:"seq,omitempty" value:"SEQ" help:"count events up to the one with this seq"`
	Having
	Paging
}

// Filed returns a period with what has been filed of it, as of the event that the parameters choose.
func (s *Site) Filed(ctx context.Context, p ReportParams) (*report.Period, error) {
	span, err := s.Period(p.Period)
	if err := cmp.Or(err, s.exclusive("as_filed", "current", p.AsFiled && p.Current), s.exclusive("known_at", "seq", p.KnownAt != "" && p.Seq != 0)); err != nil {
		return nil, err
	}
	knownAt, err := s.knownAt(p.KnownAt)
	if err != nil {
		return nil, err
	}
	store, err := s.Checked(ctx)
	if err != nil {
		return nil, err
	}
	seq, err := store.SeqAt(knownAt)
	if err == nil && p.Seq != 0 {
		seq = p.Seq
		_, err = s.event(seq)
	}
	switch {
	case err != nil:
		return nil, err
	case seq == 0:
		return nil, mistake.Refused("the ledger has no events yet")
	}
	filter, err := s.where(p.Having)
	if err != nil {
		return nil, err
	}
	period, err := report.FindAt(store, report.Basis{Period: span, Zone: s.Config.Location, Rules: s.Config.Reports, Where: filter}, seq)
	if err == nil && p.AsFiled && period.Filing == nil {
		return nil, mistake.Refused("%s has not been closed, up to event %d: leave out %s", span.Name, seq, s.param("as_filed"))
	}
	return period, err
}

func (p ReportParams) view() report.View {
	switch {
	case p.AsFiled:
		return report.Filed
	case p.Current:
		return report.Current
	}
	return report.Amended
}

// Worksheet is a report, which can be printed or written as a workbook.
type Worksheet struct {
	Period dates.Span
	notes  []string
	print  func(out render.Output, notes []string) error
	// workbook is nil for some entries alone.
	workbook func(io.Writer) error
}

// Notes implements [WorkbookAnswer].
func (w Worksheet) Notes() []string { return append(w.unended(), w.notes...) }

func (w Worksheet) unended() []string {
	if w.Period.Until.After(time.Now()) {
		return []string{w.Period.Name + " has not ended, so its figures may still change."}
	}
	return nil
}

// Workbook implements [WorkbookAnswer].
func (w Worksheet) Workbook(to io.Writer) error {
	if w.workbook == nil {
		return mistake.Wrong("a workbook has every figure and entry: leave out --line, --class and --entries, or use --csv")
	}
	return w.workbook(to)
}

// Print implements [Answer]. A table has its own notes under it.
func (w Worksheet) Print(_ context.Context, p Printer) error {
	notes := w.Notes()
	if p.Format == render.Table {
		notes = w.unended()
	}
	for _, note := range notes {
		p.Say("%s", note)
	}
	return w.print(p.Output, notes)
}

// Register makes the EU register.
func (s *Site) Register(ctx context.Context, p ReportParams) (Worksheet, error) {
	period, err := s.Filed(ctx, p)
	if err != nil {
		return Worksheet{}, err
	}
	w, err := period.Register(p.view())
	if err != nil {
		return Worksheet{}, err
	}
	return Worksheet{
		Period: period.Present.Period, notes: render.RegisterNotes(w),
		print:    func(out render.Output, notes []string) error { return out.Register(w, notes) },
		workbook: func(to io.Writer) error { return render.RegisterWorkbook(to, w, s.Config.Unit) },
	}, nil
}

// TTBParams may also open a figure into its events.
type TTBParams struct {
	ReportParams
	Line    int    `json:"line,omitempty" value:"NUMBER" help:"list the entries behind the line with this number"`
	Class   string `json:"class,omitempty" value:"CLASS" help:"list the entries behind the column of this tax class"`
	Entries bool   `json:"entries,omitempty" help:"list the entries behind every figure"`
}

func (p TTBParams) entries() bool { return p.Entries || p.Line != 0 || p.Class != "" }

// TTB makes the worksheet for TTB Form 5120.17.
func (s *Site) TTB(ctx context.Context, p TTBParams) (a Worksheet, err error) {
	chosen := report.Cell{Line: excise.Line(p.Line)}
	if p.Line != 0 && chosen.Line.Title() == "" {
		return a, mistake.Wrong("%s %d is not on the worksheet, which has lines 1 to 25 and 29 to 32", s.param("line"), p.Line)
	}
	period, err := s.Filed(ctx, p.ReportParams)
	if err != nil {
		return a, err
	}
	if chosen.Class, err = oneOf(s.param("class"), p.Class, period.Present.Rules.ColumnNames()...); err != nil {
		return a, err
	}
	w, err := period.TTB(p.view())
	if err != nil {
		return a, err
	}
	if p.entries() {
		return Worksheet{
			Period: period.Present.Period, notes: render.TTBNotes(w, s.Config.Unit),
			print: func(out render.Output, notes []string) error { return out.TTBEntries(w, chosen, notes) },
		}, nil
	}
	return Worksheet{
		Period: period.Present.Period, notes: render.TTBNotes(w, s.Config.Unit),
		print:    func(out render.Output, notes []string) error { return out.TTB(w, notes) },
		workbook: func(to io.Writer) error { return render.TTBWorkbook(to, w, s.Config.Unit) },
	}, nil
}

// replyTTB leaves out the figures that are zero, which are most of the form.
func replyTTB(ctx context.Context, s *Site, p TTBParams, a Worksheet) (Rows, error) {
	return rowsWhere(ctx, s, p.Paging, a, func(row json.RawMessage) bool {
		var figure struct {
			Filed   float64 `json:"litres_20c"`
			Amended float64 `json:"amended_litres_20c"`
		}
		return p.entries() || json.Unmarshal(row, &figure) != nil || figure.Filed != 0 || figure.Amended != 0
	})
}

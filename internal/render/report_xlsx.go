package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/report"
)

// TTBWorkbook writes the form as xlsx. Each figure links to its rows on a sheet of entries.
func TTBWorkbook(to io.Writer, w *report.Worksheet[report.TTB], unit units.Display) error {
	const entries = "Entries"
	b := newWorkbook(w.Report.Zone)
	defer b.file.Close()
	heading := append(reportHeading(ttbTitle, w.Report.Basis, w.Filing), TTBNotes(w, unit)...)
	b.ttbForm("Form", heading, w.Report, entries)
	if len(w.Amendments) > 0 {
		b.ttbForm("As amended", reportHeading(ttbTitle+", as amended", w.Amended.Basis, nil), w.Amended, "")
	}
	b.list(entries, nil, ttbEntrySheet(w, report.Cell{}))
	return b.writeTo(to)
}

// RegisterWorkbook writes the register as xlsx.
func RegisterWorkbook(to io.Writer, w *report.Worksheet[report.Register], unit units.Display) error {
	b := newWorkbook(w.Report.Zone)
	defer b.file.Close()
	b.list("Register", append(reportHeading(registerTitle(units.Litres), w.Report.Basis, w.Filing), RegisterNotes(w)...), registerSheet(w).in(unit))
	return b.writeTo(to)
}

// workbook holds values only, never a formula. Its first error sticks.
type workbook struct {
	file   *excelize.File
	zone   *time.Location
	sheets int
	styles map[cellStyle]int
	err    error
}

type cellStyle struct {
	format string
	bold   bool
}

func newWorkbook(zone *time.Location) *workbook {
	return &workbook{file: excelize.NewFile(), zone: zone, styles: map[cellStyle]int{}}
}

func (b *workbook) note(err error) { b.err = cmp.Or(b.err, err) }

func (b *workbook) writeTo(to io.Writer) error {
	if b.err != nil {
		return b.err
	}
	return b.file.Write(to)
}

func (b *workbook) addSheet(name string) {
	b.sheets++
	if b.sheets == 1 {
		b.note(b.file.SetSheetName(b.file.GetSheetName(0), name))
		return
	}
	_, err := b.file.NewSheet(name)
	b.note(err)
}

// cell takes a value of a [reportSheet]. Text also gets the text format, so that
// it stays text when someone edits it.
func (b *workbook) cell(value any, bold bool) excelize.Cell {
	style := cellStyle{"General", bold}
	switch v := value.(type) {
	case string:
		value, style.format = show.Text(v), "@"
	case json.Number:
		_, decimals, _ := strings.Cut(string(v), ".")
		value, _ = v.Float64() // It is a volume's own text.
		style.format = "#,##0." + strings.Repeat("0", len(decimals))
	case time.Time:
		// Spreadsheets round, which would show a period's last microsecond as the next day.
		value, style.format = v.Truncate(time.Second).In(b.zone), "yyyy-mm-dd hh:mm:ss"
	}
	id, made := b.styles[style]
	if !made {
		var err error
		id, err = b.file.NewStyle(&excelize.Style{CustomNumFmt: &style.format, Font: &excelize.Font{Bold: bold}})
		b.styles[style] = id
		b.note(err)
	}
	return excelize.Cell{StyleID: id, Value: value}
}

func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column, row) // A row beyond the last fails where the name is used.
	return name
}

// list adds a sheet row by row, so that a long one waits on disk and not in memory.
func (b *workbook) list(name string, heading []string, s reportSheet) {
	b.addSheet(name)
	stream, err := b.file.NewStreamWriter(name)
	b.note(err)
	if err != nil {
		return
	}
	if len(heading) > 0 {
		heading = append(heading, "")
	}
	for i, field := range s.fields {
		b.note(stream.SetColWidth(i+1, i+1, cmp.Or(fieldWidths[field], float64(max(len(field)+2, 12)))))
	}
	b.note(stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: len(heading) + 1, TopLeftCell: cellName(1, len(heading)+2), ActivePane: "bottomLeft"}))
	rows := 0
	add := func(bold bool, values ...any) {
		for i, value := range values {
			values[i] = b.cell(value, bold)
		}
		rows++
		b.note(stream.SetRow(cellName(1, rows), values))
	}
	for i, line := range heading {
		add(i == 0, line)
	}
	titles := make([]any, len(s.fields))
	for i, field := range s.fields {
		titles[i] = field
	}
	add(true, titles...)
	for row := range s.rows {
		if rows == excelize.TotalRows {
			b.note(fmt.Errorf("a sheet has room for %s, which is too few: choose a shorter period, or --csv", show.Count(rows, "row")))
			return
		}
		add(false, row...)
	}
	b.note(stream.Flush())
}

var fieldWidths = map[string]float64{"register_account": 36, "event_ts": 20, "kind": 16, "vessels": 20, "reason": 40}

// ttbForm links the figures to the sheet called entries, unless that is empty.
func (b *workbook) ttbForm(name string, heading []string, t *report.TTB, entries string) {
	b.addSheet(name)
	set := func(column, row int, value any, bold bool) {
		at, c := cellName(column, row), b.cell(value, bold)
		b.note(cmp.Or(b.file.SetCellValue(name, at, c.Value), b.file.SetCellStyle(name, at, at, c.StyleID)))
	}
	for i, line := range heading {
		set(1, i+1, line, i == 0)
	}
	b.note(cmp.Or(b.file.SetColWidth(name, "B", "B", 38), b.file.SetColWidth(name, "C", "H", 17)))

	// first and last are a figure's rows among the entries, which begin on row 2.
	first, last := map[report.Cell]int{}, map[report.Cell]int{}
	for i, e := range byFigure(t, slices.Clone(t.Entries)) {
		figure := report.Cell{Line: e.Line, Class: e.Group}
		first[figure], last[figure] = cmp.Or(first[figure], i+2), i+2
	}
	top := len(heading) + 2
	set(1, top, "Line", true)
	for j, class := range t.Rules.Columns {
		set(3+j, top, ttbClassTitle(class), true)
	}
	for i, line := range excise.Lines() {
		row := top + 1 + i
		set(1, row, int64(line), line.IsTotal())
		set(2, row, line.Title(), line.IsTotal())
		for j, class := range t.Rules.ColumnNames() {
			if f := t.Figures[class][line]; f.Volume != 0 || line.IsStock() || line.IsTotal() {
				set(3+j, row, exactly(f.Gallons), line.IsTotal())
			}
			if figure := (report.Cell{Line: line, Class: class}); entries != "" && first[figure] != 0 {
				b.note(b.file.SetCellHyperLink(name, cellName(3+j, row), fmt.Sprintf("%s!A%d:N%d", entries, first[figure], last[figure]), "Location"))
			}
		}
	}
}

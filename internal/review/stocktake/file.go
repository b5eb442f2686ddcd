package stocktake

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/internal/base/sheet"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// File is a count as a file has it.
type File struct {
	// Count lacks its time and who loads it, and has the rows that could be read.
	proposal.Count
	// Problems are the other rows, and Notices what a person should know of the reading.
	Problems []proposal.Problem
	Notices  []string
	// Unitless says that some volumes named no unit, and were taken as litres.
	Unitless bool
}

const (
	// mostParts leaves room in one event for a vessel's lots, twice over.
	mostParts = 200
	// Outside these, in °C, a thermometer was misread, or its unit left out.
	coldest, warmest = -20, 40
)

type reader struct {
	*table
	File
	charts  *Charts
	vessels map[string]int // by folded name, the place among Vessels
	lots    *lotList
	// blank are the vessels without a figure, and implausible the temperatures that were left out.
	blank, implausible []string
}

// Read reads an opening file or a stock-take. Charts are for dip heights, and may be nil.
func Read(path string, purpose proposal.Purpose, options Options, charts *Charts) (*File, error) {
	t, err := readTable(path, options, []vocabulary.Role{vocabulary.RoleVessel}, []vocabulary.Role{vocabulary.RoleVolume, vocabulary.RoleDip})
	switch {
	case err != nil:
		return nil, err
	case !t.has(vocabulary.RoleVolume) && charts == nil:
		return nil, fmt.Errorf("%s has dip heights and no volumes: give --chart FILE, with the columns vessel, height and litres", path)
	case len(t.Rows) == 0:
		return nil, fmt.Errorf("%s has no row below its header", path)
	}
	if err := t.checkDip(); err != nil && charts != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &reader{table: t, charts: charts, vessels: map[string]int{}, lots: newLotList(t)}
	r.Count = proposal.Count{Purpose: purpose, File: ledger.Cut(filepath.Base(path)), SHA256: t.sha256}
	for _, d := range t.sorting.Doubts {
		r.Problems = append(r.Problems, proposal.Problem{Line: d.Line, Message: fmt.Sprintf(
			"%s: give --total %.60q to leave it out, or --not-total %.60[2]q if it is a vessel", d, d.Label)})
	}
	for _, row := range t.sorting.Rows {
		if err := r.take(row); err != nil {
			r.Problems = append(r.Problems, proposal.Problem{Line: row.Line, Message: err.Error()})
		}
	}
	if len(r.Vessels)+len(r.Problems) == 0 {
		return nil, fmt.Errorf("%s has a figure for no vessel", path)
	}
	if r.unitless && t.Scale != "" && !options.Checked {
		return nil, fmt.Errorf("%s has volumes that name no unit, under the title %.60q: give their unit with --unit", path, t.Scale)
	}
	r.Problems = append(r.Problems, r.doubts()...)
	r.Lots = r.lots.subjects()
	r.Unitless = r.unitless
	r.notice()
	return new(r.File), nil // A copy, so that the sheet is let go of.
}

func (r *reader) take(row sheet.Row) error {
	name := r.cell(row, vocabulary.RoleVessel)
	if _, err := name.Label(); err != nil {
		return err
	}
	part, err := r.part(row)
	switch {
	case name.Text == "" && err == nil && part == nil:
		return nil // Such as a remark in another column.
	case name.Text == "":
		return fmt.Errorf("%s names no vessel: write the vessel in each of its rows", name.Name())
	case err != nil:
		return err
	case part == nil && r.Purpose == proposal.Opening:
		return fmt.Errorf("%.60s has no volume: write 0 if it is empty, or leave its row out", name.Text)
	case part == nil:
		r.blank = append(r.blank, name.Text)
		return nil
	}
	counted := proposal.Counted{
		Name: ledger.Cut(name.Text), Class: ledger.Cut(r.cell(row, vocabulary.RoleClass).Text),
		Operator: ledger.Cut(r.cell(row, vocabulary.RoleOperator).Text), Note: ledger.Cut(r.cell(row, vocabulary.RoleNote).Text),
	}
	var lotErr, celsiusErr, capacityErr error
	if part.Measured > 0 {
		part.Lot, lotErr = r.lots.take(row)
	}
	counted.Celsius, celsiusErr = r.celsius(row)
	counted.Capacity, capacityErr = r.capacity(row)
	if err := cmp.Or(lotErr, celsiusErr, capacityErr); err != nil {
		return err
	}
	at, seen := r.vessels[fold.Name(counted.Name)]
	if seen {
		return join(&r.Vessels[at], counted, *part)
	}
	counted.Parts = []proposal.Part{*part}
	r.vessels[fold.Name(counted.Name)], r.Vessels = len(r.Vessels), append(r.Vessels, counted)
	return nil
}

// part returns what a row measured, or nil. A height outranks a volume, which may be the book's.
func (r *reader) part(row sheet.Row) (*proposal.Part, error) {
	var f *figure
	var err error
	if r.charts != nil {
		f, err = r.dip(row)
	}
	if f == nil && err == nil {
		f, err = r.figure(row, vocabulary.RoleVolume, measure.Volume)
	}
	if f == nil && err == nil && r.cell(row, vocabulary.RoleDip).Text != "" {
		err = errors.New("it has a dip height and no volume: give --chart FILE, with the columns vessel, height and litres")
	}
	if f == nil {
		return nil, err
	}
	part := &proposal.Part{Line: row.Line, Figure: f.value.String(), Unit: f.unit.Name}
	if f.unit.Measures == measure.Volume {
		part.Measured, err = f.volume()
	} else {
		part.Measured, err = r.charts.volume(r.cell(row, vocabulary.RoleVessel).Text, r.cell(row, vocabulary.RoleClass).Text, f)
	}
	return part, err
}

// dip adds the two parts of a height, in the unit of the smaller.
func (r *reader) dip(row sheet.Row) (*figure, error) {
	first, firstErr := r.figure(row, vocabulary.RoleDip, measure.Length)
	rest, restErr := r.figure(row, roleDipRest, measure.Length)
	switch err := cmp.Or(firstErr, restErr); {
	case err != nil:
		return nil, err
	case first == nil || rest == nil:
		return cmp.Or(first, rest), nil
	case first.unit.Name == "" || rest.unit.Name == "":
		return nil, fmt.Errorf("%s and %s cannot be added without their units: write those in the headers, such as (ft) and (in)", first.cell.Name(), rest.cell.Name())
	}
	converted, _ := first.unit.Convert(first.value, rest.unit)
	first.value, first.unit = converted.Add(rest.value), rest.unit
	return first, nil
}

func (r *reader) celsius(row sheet.Row) (*float64, error) {
	if noFigure(r.cell(row, vocabulary.RoleTemperature)) {
		return nil, nil
	}
	f, err := r.figure(row, vocabulary.RoleTemperature, measure.Temperature)
	if f == nil {
		return nil, err
	}
	if degrees := f.celsius(); degrees >= coldest && degrees <= warmest {
		return &degrees, nil
	}
	r.implausible = append(r.implausible, f.cell.Name())
	return nil, nil
}

func (r *reader) capacity(row sheet.Row) (*ledger.Volume, error) {
	if r.Purpose != proposal.Opening || noFigure(r.cell(row, vocabulary.RoleCapacity)) {
		return nil, nil
	}
	f, err := r.figure(row, vocabulary.RoleCapacity, measure.Volume)
	if f == nil || f.value.IsZero() {
		return nil, err
	}
	capacity, err := f.volume()
	return &capacity, err
}

// noFigure reports whether a cell that may be left empty says as much.
func noFigure(c sheet.Cell) bool {
	return slices.Contains([]string{"", "na", "none", "null"}, fold.Header(c.Text))
}

// join adds a further row of a vessel, which is another of its lots.
func join(first *proposal.Counted, next proposal.Counted, part proposal.Part) error {
	for _, other := range first.Parts {
		if fold.Name(other.Lot) == fold.Name(part.Lot) || other.Lot == "" || part.Lot == "" {
			return fmt.Errorf("%.60s is in row %d too: keep one of them, or give each a lot of its own", first.Name, other.Line)
		}
	}
	switch {
	case len(first.Parts) == mostParts:
		return fmt.Errorf("%.60s has more than %d lots: put the smallest together", first.Name, mostParts)
	case first.Celsius != nil && next.Celsius != nil && *first.Celsius != *next.Celsius:
		return fmt.Errorf("%.60s has another temperature in row %d: give a vessel one", first.Name, first.Parts[0].Line)
	}
	first.Class, first.Capacity, first.Celsius = cmp.Or(first.Class, next.Class), cmp.Or(first.Capacity, next.Capacity), cmp.Or(first.Celsius, next.Celsius)
	first.Operator, first.Note, first.Parts = cmp.Or(first.Operator, next.Operator), cmp.Or(first.Note, next.Note), append(first.Parts, part)
	return nil
}

func (r *reader) notice() {
	say := func(format string, args ...any) { r.Notices = append(r.Notices, fmt.Sprintf(format, args...)) }
	say("Read the %s.", r.understood())
	if r.unitless {
		say("Volumes that name no unit were taken as litres. If they are not, give --unit.")
	}
	if r.has(vocabulary.RoleDip) && r.charts == nil {
		say("The dip heights were not used, as no --chart was given.")
	}
	if len(r.blank) > 0 {
		say("Not counted, for want of a figure: %s.", some(r.blank))
	}
	if len(r.implausible) > 0 {
		say("Left out, as not between %d and %d °C: the temperature in %s. If that is Fahrenheit, write °F in the header.", coldest, warmest, some(r.implausible))
	}
	var totals, hidden []string
	for _, total := range r.sorting.Totals {
		totals = append(totals, strings.TrimSpace(fmt.Sprintf("row %d %.40s", total.Line, total.Label)))
		if total.Stale {
			say("Row %d was taken for a total and left out, though it is not the sum of the rows beside it.", total.Line)
		}
	}
	if len(totals) > 0 {
		say("Left out as totals: %s. --not-total NAME keeps a vessel.", some(totals))
	}
	for _, line := range r.Hidden {
		hidden = append(hidden, fmt.Sprint("row ", line))
	}
	for _, role := range roles {
		if r.has(role) && r.Columns[r.columns[role]].Hidden {
			hidden = append(hidden, "column "+r.Columns[r.columns[role]].Letter)
		}
	}
	if len(hidden) > 0 {
		say("Read, though hidden or filtered out in the workbook: %s. Delete what should not count.", some(hidden))
	}
	if unused := r.lots.unused(); len(unused) > 0 {
		say("Not used: %s.", some(unused))
	}
}

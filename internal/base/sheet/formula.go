package sheet

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// patience is how long the formulas of a sheet may take in all.
const patience = 20 * time.Second

// calculate works out the formulas that were saved without a value, as libraries
// save them. Those that it cannot stay errors.
func (s *worksheet) calculate(sheet string) {
	// The library would load all of a large sheet, for a total that is only set apart.
	const large = 5000
	if len(s.formulas) == 0 || len(s.lines) > large && !slices.ContainsFunc(s.formulas, func(f stored) bool { return !f.sumsColumn() }) {
		return
	}
	// The library panics on some damaged workbooks and formulas.
	defer func() { _ = recover() }()
	file, err := excelize.OpenReader(bytes.NewReader(s.data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return
	}
	defer file.Close()
	began := time.Now()
	for _, f := range s.formulas {
		if time.Since(began) > patience {
			break
		}
		i, _ := s.search(f.line)
		at, _ := s.lines[i].search(f.column)
		cell := &s.lines[i].cells[at]
		value, err := file.CalcCellValue(sheet, cell.Name(), excelize.Options{RawCellValue: true})
		if err != nil {
			continue
		}
		worked := f.format.cell(value, s.from1904)
		// The library gives text and numbers alike, but no number as 007 or 4.920.
		if digits := strings.Replace(value, ".", "", 1); isDigits(digits) && spell("", value, '.', 0) != value {
			worked = textCell(value)
		}
		if worked.Kind == Error {
			continue
		}
		worked.line, worked.column, worked.sums = cell.line, cell.column, cell.sums
		*cell = worked
		if worked.Kind == Empty {
			s.lines[i].cells = slices.Delete(s.lines[i].cells, at, at+1)
		}
		if len(s.lines[i].cells) == 0 {
			s.lines = slices.Delete(s.lines, i, i+1)
		}
	}
}

package sheet

import (
	"bytes"
	"slices"
	"time"

	"github.com/xuri/excelize/v2"
)

// patience is how long the formulas of a sheet may take in all.
const patience = 20 * time.Second

// calculate works out the formulas that were saved without a value, as libraries
// save them. Those that it cannot stay errors.
func (s *worksheet) calculate(sheet string) {
	if len(s.formulas) == 0 {
		return
	}
	// The library panics on some damaged workbooks and formulas.
	defer func() { _ = recover() }()
	file, err := excelize.OpenReader(bytes.NewReader(s.data), excelize.Options{UnzipSizeLimit: MaxUnpacked, UnzipXMLSizeLimit: MaxUnpacked})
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
		if worked.Kind == Error {
			continue
		}
		worked.line, worked.column, worked.sums = cell.line, cell.column, cell.sums
		if *cell = worked; worked.Kind == Empty {
			s.lines[i].cells = slices.Delete(s.lines[i].cells, at, at+1)
		}
		if len(s.lines[i].cells) == 0 {
			s.lines = slices.Delete(s.lines, i, i+1)
		}
	}
}

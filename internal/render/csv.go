package render

import (
	"bufio"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// cell is the safe content of a CSV field.
type cell string

// textCell puts an apostrophe before what a spreadsheet would take for a formula.
func textCell[T ~string](text T) cell {
	safe := string(text)
	if !show.Plain(safe) {
		lines := strings.Split(strings.ReplaceAll(safe, "\r\n", "\n"), "\n")
		for i, line := range lines {
			lines[i] = show.Text(line)
		}
		safe = strings.Join(lines, "\n")
	}
	if trimmed := strings.TrimSpace(safe); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
		safe = "'" + safe
	}
	return cell(safe)
}

func litresCell(v ledger.Volume) cell { return cell(v.String()) }

// csvWriter leaves the flushing to the buffer's owner: encoding/csv writes
// straight into a buffer that is as large as its own would be.
type csvWriter struct {
	w      *csv.Writer
	fields []string
	unit   units.Display
	// litres are the columns that are given again in the unit, after all others.
	litres []int
}

func newCSV(out *bufio.Writer, header []string, unit units.Display) *csvWriter {
	c := &csvWriter{w: csv.NewWriter(out), unit: unit}
	header, c.litres = withUnit(header, unit)
	_ = c.w.Write(header) // An error stays in the buffer.
	return c
}

// withUnit adds the unit's column for each of litres, and says which those are.
func withUnit(header []string, unit units.Display) (all []string, litres []int) {
	all = slices.Clip(header)
	for i, field := range header {
		if name := unit.Beside(field); name != "" {
			all, litres = append(all, name), append(litres, i)
		}
	}
	return all, litres
}

func (c *csvWriter) write(records [][]cell) error {
	for _, record := range records {
		c.fields = c.fields[:0]
		for _, field := range record {
			c.fields = append(c.fields, string(field))
		}
		for _, i := range c.litres {
			c.fields = append(c.fields, c.unit.Convert(c.fields[i]))
		}
		if err := c.w.Write(c.fields); err != nil {
			return err
		}
	}
	return nil
}

package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// totalWords are the labels of a totals row, folded.
var totalWords = strings.Fields(`total totals sum subtotal grandtotal overall
	summe summen gesamt insgesamt gesamtsumme zwischensumme gesamtergebnis ergebnis gesamtbestand gesamtmenge
	totaux somme soustotal totalgeneral  suma totales sumatotal
	totale totali somma subtotale totalegenerale totalecomplessivo  soma totais totalgeral`)

// columnSum sums a column under either decimal mark, since that may not be settled.
type columnSum struct {
	sums, largest [2]float64
	count         int
}

func (s *columnSum) add(values [2]float64) {
	s.count++
	for i, value := range values {
		s.sums[i], s.largest[i] = s.sums[i]+value, max(s.largest[i], value)
	}
}

// matches allows for figures that were rounded after they were summed.
func (s columnSum) matches(values [2]float64, fewest int) bool {
	near := func(i int) bool { return s.sums[i] != 0 && math.Abs(s.sums[i]-values[i]) <= math.Abs(s.sums[i])/5000 }
	return s.count >= fewest && (near(0) || near(1))
}

func values(c Cell) (v [2]float64, ok bool) {
	text := c.Text[c.prefix : len(c.Text)-int(c.suffix)]
	f, ok := scan(text)
	if !ok || c.Merged() {
		return v, false
	}
	if c.Kind == Number || f.comma == "" {
		f.comma = f.point
	} else if f.point == "" {
		f.point = f.comma
	}
	v[0], _ = strconv.ParseFloat(f.point, 64)
	v[1], _ = strconv.ParseFloat(f.comma, 64)
	return v, true
}

// columnSums has a sum for each column.
type columnSums []columnSum

func (s columnSums) add(row Row) {
	for i, c := range row.Cells {
		if v, ok := values(c); ok {
			s[i].add(v)
		}
	}
}

// any reports whether a row has a figure that passes a test against its column's tally.
func (s columnSums) any(row Row, test func(columnSum, [2]float64) bool) bool {
	for i, c := range row.Cells {
		if v, ok := values(c); ok && test(s[i], v) {
			return true
		}
	}
	return false
}

// setTotalsApart moves the rows that sum others out of the data. A label alone is not
// enough for that, since a vessel may be called Sum or Total 3.
func (t *Table) setTotalsApart() {
	if !slices.ContainsFunc(t.Rows, func(row Row) bool { return labelOf(row) != ordinary }) {
		return
	}
	whole, section := make(columnSums, len(t.Columns)), make(columnSums, len(t.Columns))
	var data []Row
	for _, row := range t.Rows {
		label := labelOf(row)
		if label != ordinary {
			fewest := 1
			if label == unlabelled || label == numbered {
				fewest = 2
			}
			adds := func(s columnSum, v [2]float64) bool { return s.matches(v, fewest) }
			row.AddsUp = whole.any(row, adds) || section.any(row, adds)
		}
		computed := label != ordinary && slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.sums })
		// A sum that was not worked out cannot be out of date.
		row.AddsUp = row.AddsUp || computed && slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.sums && c.Kind == Error && c.Text[0] == '=' })
		if row.AddsUp || computed || label == bare && couldBeTotal(row, section) {
			t.Totals = append(t.Totals, row)
			clear(section)
			continue
		}
		data = append(data, row)
		whole.add(row)
		section.add(row)
	}
	end := len(data)
	for len(t.Totals) > 0 && end > 0 && data[end-1].Line > t.Totals[len(t.Totals)-1].Line && isFootnote(data[end-1]) {
		end--
	}
	t.Rows, t.Footnotes = data[:end:end], data[end:]
}

// couldBeTotal allows for a typed total that nobody has kept up. One that is below
// a figure that it should include is none.
func couldBeTotal(row Row, above columnSums) bool {
	return !above.any(row, func(columnSum, [2]float64) bool { return true }) ||
		above.any(row, func(s columnSum, v [2]float64) bool { return v[0] >= s.largest[0] || v[1] >= s.largest[1] })
}

func isFootnote(row Row) bool {
	filled := slices.DeleteFunc(slices.Clone(row.Cells), func(c Cell) bool { return c.Kind == Empty })
	return len(filled) == 1 && strings.Contains(filled[0].Text, " ") && len(filled[0].Text) > len("Fermenter 100")
}

// A label is how far a row's words suggest a total.
type label uint8

const (
	ordinary   label = iota
	unlabelled       // figures only, and nothing in the first column
	numbered         // Total 3
	worded           // Total reds, or Total with other texts in the row
	bare             // Total, and no other text
)

func labelOf(row Row) label {
	first, text, texts := -1, -1, 0
	for i, c := range row.Cells {
		if c.Kind == Empty || c.Merged() {
			continue
		}
		if first < 0 {
			first = i
		}
		if c.Kind != Text || isDash(c.Text) || isUnit(c.Text) && i > 0 {
			continue
		}
		if _, ok := scan(c.Text); !ok {
			texts++
			if text < 0 {
				text = i
			}
		}
	}
	if texts == 0 {
		if row.Cells[0].Kind == Empty {
			return unlabelled
		}
		return ordinary
	}
	name := row.Cells[text].Text
	isTotal := func(word string) bool { return slices.Contains(totalWords, fold.Header(word)) }
	switch words := strings.Fields(name); {
	case texts == 1 && isTotal(name):
		return bare
	case text != first || !isTotal(name) && !isTotal(words[0]) && !isTotal(words[len(words)-1]):
		return ordinary
	case strings.ContainsAny(name, "0123456789"):
		return numbered
	}
	return worded
}

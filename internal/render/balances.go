package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/ledger"
)

// balance is a book with its sum, and with the largest lot first.
type balance struct {
	balances.Book
	Volume ledger.Volume
}

func balanceOf(book balances.Book) balance {
	b := balance{Book: book}
	if len(b.Holdings) > 1 {
		b.Holdings = slices.SortedFunc(slices.Values(b.Holdings), func(x, y projection.Holding) int {
			return cmp.Or(cmp.Compare(y.Volume, x.Volume), cmp.Compare(x.LotID, y.LotID))
		})
	}
	for _, h := range b.Holdings {
		b.Volume += h.Volume
	}
	return b
}

// Balances prints what each vessel holds, and in a table the total.
func (o Output) Balances(books []balances.Book) error {
	header, record := []string{"vessel_id", "vessel", "litres_20c", "class", "lots"}, [][]cell{nil}
	p := newPrinter(o, view[balance]{
		columns: []column{{title: "VESSEL"}, {title: "CLASS", optional: true}, {title: o.Unit.Title(), right: true}, {title: "LOTS", optional: true}},
		row: func(b balance) []string {
			return []string{vesselName(b.Name, b.Removed), b.Class, o.Unit.Format(b.Volume), some(b.lotNames(&o.Unit))}
		},
		header: header,
		records: func(b balance) [][]cell {
			record[0] = append(record[0][:0], textCell(b.ID), textCell(b.Name), litresCell(b.Volume), textCell(b.Class), textCell(strings.Join(b.lotNames(nil), "; ")))
			return record
		},
		json: func(line []byte, b balance) []byte { return b.appendJSON(line, o.Unit) },
	})
	if o.Format != Table {
		for _, book := range books {
			if err := p.print(balanceOf(book)); err != nil {
				return err
			}
		}
		return p.flush()
	}
	// The rows of a large cellar are made on one core while they are measured on another.
	var total ledger.Volume
	pages := make(chan [][]string, 64)
	go func() {
		defer close(pages)
		for page := range slices.Chunk(books, 1024) {
			rows := make([][]string, len(page))
			for i, book := range page {
				b := balanceOf(book)
				rows[i], total = p.row(b), total+b.Volume
			}
			pages <- rows
		}
	}()
	p.table.rows = make([][]string, 0, len(books)+2)
	for rows := range pages {
		for _, row := range rows {
			p.table.add(row)
		}
	}
	if len(books) > 1 {
		p.table.rule()
		p.table.add([]string{"Total", "", o.Unit.Format(total), ""})
	}
	return p.flush()
}

// appendJSON does without reflection, which would be half of a large cellar's time.
func (b balance) appendJSON(line []byte, unit units.Display) []byte {
	text := func(before, value string) { line = appendJSONText(append(line, before...), value) }
	volume := func(v ledger.Volume) {
		line = append(append(line, `,"litres_20c":`...), v.String()...)
		if unit != units.Litres {
			line = append(line, `,"`+unit.Field()+`":`+unit.Number(v)...)
		}
	}
	text(`{"vessel_id":`, b.ID)
	text(`,"vessel":`, b.Name)
	volume(b.Volume)
	text(`,"class":`, b.Class)
	if b.Removed {
		line = append(line, `,"removed":true`...)
	}
	line = append(line, `,"lots":[`...)
	for i, h := range b.Holdings {
		if i > 0 {
			line = append(line, ',')
		}
		text(`{"lot_id":`, h.LotID)
		text(`,"lot":`, h.Lot)
		volume(h.Volume)
		line = append(line, '}')
	}
	return append(line, "]}"...)
}

// lotNames gives several lots with their volumes, unless unit is nil.
func (b balance) lotNames(unit *units.Display) []string {
	if len(b.Holdings) == 1 {
		return []string{b.Holdings[0].Lot}
	}
	names := make([]string, len(b.Holdings))
	for i, h := range b.Holdings {
		names[i] = lotName(h.Lot)
		if unit != nil {
			names[i] += " (" + unit.Format(h.Volume) + ")"
		}
	}
	return names
}

func vesselName(name string, removed bool) string {
	if removed {
		return name + " (removed)"
	}
	return name
}

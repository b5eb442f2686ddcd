package setup

import (
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

const shapes = `# volumes:
#   # On the vessel's row:
#   - {table: tanks, vessel: id, lot: lot_id, volume: volume_l}
#   # On the lot's row:
#   - {table: batches, vessel: vessel_id, lot: id, volume: amount, unit_column: unit}
#   # On a row for each vessel and lot:
#   - {table: contents, vessel: tank_id, lot: lot_id, volume: hl, unit: hL, where: state == "open"}
#   # Behind a link table:
#   - {table: stays, vessel: tank_id, lot: wine_id, volume: 'lookup("wines", wine_id).litres', where: left_at == nil}
`

// skeleton stands in for volumes that were not found: the shapes to choose from,
// and the columns to fill them with.
func (a *App) skeleton(d *document) {
	const shown = 40
	fmt.Fprintln(d)
	d.doubt("", "No column was recognised as the volume in a vessel. Keep the line under `volumes` that fits the app, with its names.")
	fmt.Fprint(d, shapes)

	tables := slices.DeleteFunc(slices.Clone(a.tables), func(t *table) bool { return t.first((*column).isFigure) == nil })
	slices.SortStableFunc(tables, func(a, b *table) int { return b.promise() - a.promise() })
	fmt.Fprintln(d)
	if len(tables) == 0 {
		d.comment("", "This user sees no table with a column of figures. Check the database's name, and the user's right to SELECT.")
		return
	}
	d.comment("", "The tables with figures in them:")
	for _, t := range tables[:min(len(tables), shown)] {
		d.comment("", "- "+t.name+": "+columnNames(t.columns))
	}
}

// promise counts the signs, in names alone, that a table is about the cellar.
func (t *table) promise() int {
	signs := len(t.where(named(vocabulary.Vessel, vocabulary.Lot, vocabulary.Volume, vocabulary.Capacity)))
	if t.words.Has(vocabulary.Vessel, vocabulary.Lot, vocabulary.Hold, vocabulary.Log, vocabulary.Person, vocabulary.Unit) {
		signs += 3
	}
	return signs
}

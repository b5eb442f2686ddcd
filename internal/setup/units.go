package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// Unit is a unit of volume.
type Unit struct {
	// Name is as a mapping has it, such as "hL".
	Name   string
	Litres float64
}

var litres = Unit{"L", 1}

func unitIn(p vocabulary.Phrase) (Unit, bool) {
	if u, ok := vocabulary.UnitIn(p); ok {
		return Unit{u.Name, u.Size.InexactFloat64()}, true
	}
	return litres, false
}

// unitColumn returns the field that gives the unit of each row of a volume's table.
func unitColumn(volume *column) field {
	return spelledOut(best(volume.table.columns, func(c *column) float64 {
		f := spelledOut(c)
		if !f.isText() || len(f.counts) > mostValues || c.words.Has(vocabulary.Temperature, vocabulary.OtherFigure) {
			return 0
		}
		known := f.share(func(value string) bool {
			_, ok := unitIn(vocabulary.PhraseOf(value))
			return ok && len(vocabulary.Tokens(value)) <= 2
		})
		if !c.words.Has(vocabulary.Unit) {
			return points(known == 1 && !c.words.Has(vocabulary.Capacity) && c.words.Covers(volume.words), 1)
		}
		return points(known > 0 || len(f.counts) == 0, 2+points(c.words.Covers(volume.words), 1))
	}))
}

// measure adds a volume's unit to an entry: from its name, from a column, or else
// from the other volumes of the app.
func (c *cellar) measure(e *entry, volume field) {
	if unit, ok := unitIn(volume.words); ok {
		e.unit(unit)
		return
	}
	unit := unitColumn(volume.column)
	if unit.column == nil {
		usual, source := c.usualUnit()
		e.text("unit", usual.Name)
		if source != nil {
			e.doubt("Nothing gives the unit of %s. It was taken to be that of %s.", volume, source)
		} else {
			_, largest := volume.bounds()
			e.doubt("Nothing gives the unit of %s, whose largest value is %g. Litres are a guess: it could be hL, mL, gal or imp_gal.", volume, largest)
		}
		return
	}
	// Where the volume is looked up, so is its unit.
	if lookup, ok := strings.CutSuffix(volume.expr, "."+volume.name); ok && isIdentifier(unit.expr) {
		unit.expr = lookup + "." + unit.expr
	}
	expr, unknown := respelled(unit)
	e.text("unit_column", expr)
	if len(unknown) > 0 {
		e.doubt("%s also holds %s. A row in such a unit is not booked, and comes up for review.", unit, strings.Join(quoted(unknown), ", "))
	}
}

func (e *entry) unit(unit Unit) {
	if unit != litres {
		e.text("unit", unit.Name)
	}
	if unit.Name == "gal" {
		e.remark("US gallons; imp_gal is the imperial one")
	}
}

// respelled turns the app's words for units into the mapping's.
func respelled(unit field) (expr string, unknown []string) {
	for _, value := range unit.distinct() {
		if u, ok := unitIn(vocabulary.PhraseOf(value)); !ok {
			unknown = append(unknown, value)
		} else if !strings.EqualFold(value, u.Name) {
			expr += fmt.Sprintf("%s ? %q : ", unit.is(value), u.Name)
		}
	}
	return expr + unit.expr, unknown
}

// usualUnit returns the unit that the stored volumes or the capacities are named
// after, and the column that has that name. Failing that it is litres, and nil.
func (c *cellar) usualUnit() (Unit, *column) {
	var columns []*column
	for _, s := range c.chosen {
		columns = append(columns, s.volume.column)
	}
	for _, t := range c.vessels {
		columns = append(columns, capacityOf(t))
	}
	for _, column := range slices.DeleteFunc(columns, func(c *column) bool { return c == nil }) {
		if unit, ok := unitIn(column.words); ok {
			return unit, column
		}
	}
	return litres, nil
}

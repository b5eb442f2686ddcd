package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Figure is one cell of the form.
type Figure struct {
	Volume  ledger.Volume
	Gallons Gallons
}

// Figures is one column of the form, by [Line].
type Figures [excise.LineTotalOut + 1]Figure

// TTB is the bulk section of Form 5120.17 on one basis.
type TTB struct {
	Basis
	// Figures has a column for each of the rules' tax classes.
	Figures map[string]*Figures
	// Entries make up the figures, in order of time.
	Entries []Entry
	// Assumed names the lots that are in the first column only for want of an alcohol or a rule.
	Assumed []string
	// Outside is what was on hand at the end of juice, spirits and the like, which have no column.
	Outside ledger.Volume
	// Unplaced is what was on hand at the end and had none of the attributes of Where.
	Unplaced ledger.Volume
	// Carryovers are set only in a worksheet of a [Period].
	Carryovers []Carryover

	corrections map[Cell]ledger.Volume
}

// NewTTB works out the form.
func NewTTB(store *projection.Store, basis Basis) (*TTB, error) {
	rules, err := basis.Rules.Compile()
	if err != nil {
		return nil, err
	}
	j, err := walk(store, basis, func(lot excise.LotView) string {
		class, _ := rules.Class(lot)
		return class
	}, &form{rules: rules, produced: map[string][]int{}, reclassed: map[string][]int{}})
	if err != nil {
		return nil, err
	}
	t := &TTB{Basis: basis, Unplaced: j.unplaced, Figures: map[string]*Figures{}, corrections: map[Cell]ledger.Volume{}}
	for _, class := range rules.ColumnNames() {
		t.Figures[class] = &Figures{}
	}
	slices.SortStableFunc(j.moves, func(a, b Entry) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq)) })
	t.enter(j.opening, excise.LineOpening)
	t.enter(j.moves, 0)
	t.enter(j.closing, excise.LineClosing)
	for _, column := range t.Figures {
		column.complete(factorOf(basis.Rules))
	}
	for _, e := range j.closing {
		if t.Figures[e.Group] == nil {
			t.Outside += e.Volume
		}
	}
	t.Assumed = assumedLots(t.Entries, rules)
	return t, nil
}

// AppVolume returns a figure with its receipts, shipments and bottlings as the app has them, not corrected to 20 °C.
func (t *TTB) AppVolume(c Cell) ledger.Volume {
	return t.Figures[c.Class][c.Line].Volume - t.corrections[c]
}

// enter puts those entries that have no line on the line of a stock.
func (t *TTB) enter(entries []Entry, stock excise.Line) {
	for _, e := range entries {
		column := t.Figures[e.Group]
		if column == nil {
			continue
		}
		e.Line = cmp.Or(e.Line, stock)
		if e.Line.Moves() {
			e.Volume, e.AppVolume = e.Volume.Abs(), e.AppVolume.Abs()
		}
		column[e.Line].Volume += e.Volume
		t.corrections[Cell{e.Line, e.Group}] += e.Volume - e.AppVolume
		t.Entries = append(t.Entries, e)
	}
}

// complete works out the gallons and the totals from the other lines' volumes.
func (c *Figures) complete(by factor) {
	c.round(by)
	for _, line := range excise.Lines() {
		if total := &c[line.Total()]; !line.IsTotal() {
			total.Volume, total.Gallons = total.Volume+c[line].Volume, total.Gallons+c[line].Gallons
		}
	}
}

func assumedLots(entries []Entry, rules *excise.Rulebook) []string {
	seen, names := map[*lot]bool{}, map[string]bool{}
	for _, e := range entries {
		if !seen[e.lot] {
			seen[e.lot] = true
			if _, assumed := rules.Class(e.lot.view); assumed {
				names[e.Lot] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Cell names a figure. As a filter, line 0 is every line and the empty class every class.
type Cell struct {
	Line  excise.Line
	Class string
}

// Behind returns the entries that add up to the cell.
func (c Cell) Behind(entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return c.Line != 0 && e.Line != c.Line && e.Line.Total() != c.Line || c.Class != "" && e.Group != c.Class
	})
}

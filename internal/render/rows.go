package render

import (
	"cmp"
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// Rows prints a table of values that are nil, int64, float64, bool, string, []byte,
// a [ledger.Volume] or the attributes of a vessel or lot.
func (o Output) Rows(names []string, rows [][]any) error {
	columns, header := make([]column, len(names)), make([]string, len(names))
	for i, name := range names {
		columns[i], header[i] = column{title: show.Text(cmp.Or(o.Unit.Beside(name), name)), right: true}, string(textCell(name))
	}
	for _, row := range rows {
		for i, value := range row {
			switch value.(type) {
			case string, []ledger.Fact:
				columns[i].right = false
			}
		}
	}
	p := newPrinter(o, view[flatRow]{columns: columns, header: header, records: flatRow.records})
	for _, row := range rows {
		if o.Format == Table {
			shown := make([]string, len(row))
			for i, value := range row {
				shown[i] = shownValue(value, o.Unit)
			}
			p.table.add(shown)
			continue
		}
		flat := make(flatRow, len(row))
		for i, value := range row {
			flat[i] = flatValue(names[i], value)
		}
		if err := p.print(flat); err != nil {
			return err
		}
	}
	return p.flush()
}

func flatValue(name string, value any) flatField {
	switch value := value.(type) {
	case string:
		return flatText(name, value)
	case []byte:
		return flatText(name, hex.EncodeToString(value))
	case bool:
		return flatNumber(name, strconv.FormatBool(value))
	case ledger.Volume:
		return flatNumber(name, value.String())
	case []ledger.Fact:
		fields := flatRow{}
		for _, fact := range value {
			fields = append(fields, flatText(fact.Name, fact.Value))
		}
		object, _ := fields.MarshalJSON() // It cannot fail.
		return flatField{name, string(object), textCell(shownValue(value, units.Litres))}
	case int64:
		return flatCount(name, value)
	case float64:
		if math.IsInf(value, 0) {
			return flatText(name, strconv.FormatFloat(value, 'g', -1, 64)) // JSON has no such number.
		}
		return flatNumber(name, realNumber(value))
	}
	return flatNumber(name, "")
}

// shownValue groups the digits of fractions only: a whole number may be a year or a seq.
func shownValue(value any, unit units.Display) string {
	switch value := value.(type) {
	case string:
		return value
	case ledger.Volume:
		return unit.Format(value)
	case []ledger.Fact:
		var pairs []string
		for _, fact := range value {
			pairs = append(pairs, fact.Name+"="+fact.Value)
		}
		return strings.Join(pairs, "; ")
	case float64:
		if text := realNumber(value); !strings.ContainsAny(text, "eI") {
			return show.Grouped(text)
		}
		return realNumber(value)
	}
	return string(flatValue("", value).csv)
}

// realNumber gives a sum of litres with the three decimals that it would have
// without binary rounding, and any other number with 15 digits.
func realNumber(x float64) string {
	if ml := math.Round(x * 1000); math.Abs(x) < 1e12 && math.Abs(x-ml/1000) <= max(1e-8, math.Abs(x)*1e-15) {
		return show.Decimal(int64(ml), 3)
	}
	return strconv.FormatFloat(x, 'g', 15, 64)
}

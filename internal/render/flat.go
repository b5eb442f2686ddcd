package render

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// flatRow is a row whose JSON and CSV have the same fields, and whose names may
// depend on the unit.
type flatRow []flatField

type flatField struct {
	name, json string
	csv        cell
}

func flatText[T ~string](name string, text T) flatField {
	quoted, _ := json.Marshal(text) // Text always encodes.
	return flatField{name, string(quoted), textCell(text)}
}

func flatCount[N int | int64](name string, n N) flatField {
	return flatNumber(name, strconv.FormatInt(int64(n), 10))
}

// flatNumber takes empty text for no value.
func flatNumber(name, number string) flatField {
	if number == "" {
		return flatField{name: name, json: "null"}
	}
	return flatField{name, number, cell(number)}
}

// flatVolume names a volume as in "closing_litres_20c".
func flatVolume(name string, v ledger.Volume, unit units.Display) flatField {
	return flatNumber(joined("_", name, unit.Field()), unit.Number(v))
}

func (r flatRow) MarshalJSON() ([]byte, error) {
	fields := make([]string, len(r))
	for i, f := range r {
		name, _ := json.Marshal(f.name) // Text always encodes.
		fields[i] = string(name) + ":" + f.json
	}
	return []byte("{" + strings.Join(fields, ",") + "}"), nil
}

func (r flatRow) records() [][]cell {
	record := make([]cell, len(r))
	for i, f := range r {
		record[i] = f.csv
	}
	return [][]cell{record}
}

// flatList prints items as JSON or CSV. The zero T gives the header.
func flatList[T any](o Output, items []T, row func(T) flatRow) error {
	v := view[flatRow]{records: flatRow.records}
	for _, f := range row(*new(T)) {
		v.header = append(v.header, f.name)
	}
	p := newPrinter(o, v)
	for _, item := range items {
		if err := p.print(row(item)); err != nil {
			return err
		}
	}
	return p.flush()
}

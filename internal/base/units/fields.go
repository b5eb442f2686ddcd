package units

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
)

// Beside returns the name of this unit's field beside one of litres: "book_gallons_20c" for "book_litres_20c".
// It is empty for any other field, and where the unit is litres.
func (d Display) Beside(field string) string {
	if d == Litres || !strings.Contains("_"+field+"_", "_litres_") {
		return ""
	}
	return strings.Replace(field, "litres", d.Name(), 1)
}

// Convert gives a number of litres as a [Display.Number], and nothing for what is no such number.
func (d Display) Convert(litres string) string {
	volume, err := ledger.ParseLitres(litres)
	if err != nil {
		return ""
	}
	return d.Number(volume)
}

// AddToJSON puts this unit's figure after each field of litres in a valid JSON value, at any depth.
// A field counts only if it holds a number, null, or an object of numbers, so no text is ever touched.
func (d Display) AddToJSON(value []byte) []byte {
	if d == Litres || !bytes.Contains(value, []byte("litres")) {
		return value
	}
	switch value[0] {
	case '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // It is valid.
		converted := make([][]byte, len(items))
		for i, item := range items {
			converted[i] = d.AddToJSON(item)
		}
		return slices.Concat([]byte("["), bytes.Join(converted, []byte(",")), []byte("]"))
	case '{':
		var all object
		own := objectOf(value)
		for _, m := range own {
			all = append(all, member{m.name, d.AddToJSON(m.value)})
			name := d.Beside(m.name)
			if name == "" || slices.ContainsFunc(own, func(other member) bool { return other.name == name }) {
				continue
			}
			if figure := d.convertJSON(m.value); len(figure) > 0 {
				all = append(all, member{name, figure})
			}
		}
		return all.bytes()
	}
	return value
}

// convertJSON is empty for a value that is not litres.
func (d Display) convertJSON(value []byte) []byte {
	switch value[0] {
	case 'n':
		return value
	case '{':
		figures := objectOf(value)
		for i, m := range figures {
			figures[i].value = d.convertJSON(m.value)
			if len(figures[i].value) == 0 {
				return nil
			}
		}
		return figures.bytes()
	}
	return []byte(d.Convert(string(value)))
}

// object keeps the order of a JSON object's members, which a map would lose.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

func objectOf(valid []byte) (o object) {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	_, _ = decoder.Token()
	for decoder.More() {
		name, _ := decoder.Token()
		m := member{name: name.(string)}
		_ = decoder.Decode(&m.value)
		o = append(o, m)
	}
	return o
}

func (o object) bytes() []byte {
	members := make([][]byte, len(o))
	for i, m := range o {
		name, _ := json.Marshal(m.name) // Text always encodes.
		members[i] = slices.Concat(name, []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

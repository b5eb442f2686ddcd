package value

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// A document is held as encoding/json holds one, with json.Number for numbers.

func parseJSON(printed []byte) (document any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(printed))
	decoder.UseNumber()
	if decoder.Decode(&document) != nil {
		return nil, errMalformed
	}
	return document, nil
}

// printJSON orders and spaces a document as MySQL does. Numbers get their
// shortest plain form, since MySQL's own depends on how each was stored.
func printJSON(document any) string {
	var out bytes.Buffer
	scalars := json.NewEncoder(&out)
	scalars.SetEscapeHTML(false)

	var write func(node any)
	write = func(node any) {
		switch node := node.(type) {
		case map[string]any:
			out.WriteByte('{')
			for i, key := range slices.SortedFunc(maps.Keys(node), shorterFirst) {
				if i > 0 {
					out.WriteString(", ")
				}
				write(key)
				out.WriteString(": ")
				write(node[key])
			}
			out.WriteByte('}')
		case []any:
			out.WriteByte('[')
			for i, element := range node {
				if i > 0 {
					out.WriteString(", ")
				}
				write(element)
			}
			out.WriteByte(']')
		case json.Number:
			number, _ := decimal.NewFromString(string(node)) // Both readers give only valid ones.
			out.WriteString(number.String())
		default:
			_ = scalars.Encode(node) // A string, a bool or nil cannot fail.
			out.Truncate(out.Len() - len("\n"))
		}
	}
	write(document)
	return out.String()
}

func shorterFirst(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

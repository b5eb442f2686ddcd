package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
)

// writeJSON prints a value on one line, with the unit beside its litres. It also escapes the control characters
// that JSON would allow, which changes nothing for a parser.
func writeJSON(out io.Writer, value any, unit units.Display) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	whole := unit.AddToJSON(bytes.TrimSuffix(line.Bytes(), []byte("\n")))
	safe := show.ReplaceUnsafe(string(whole), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
	_, err := fmt.Fprintln(out, safe)
	return err
}

// appendJSONText appends a text as writeJSON gives it.
func appendJSONText(line []byte, text string) []byte {
	if show.Plain(text) && strings.IndexByte(text, '"') < 0 && strings.IndexByte(text, '\\') < 0 {
		return append(append(append(line, '"'), text...), '"')
	}
	var quoted strings.Builder
	_ = writeJSON(&quoted, text, units.Litres) // Text always encodes.
	return append(line, strings.TrimSuffix(quoted.String(), "\n")...)
}

package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
)

// writeJSON prints a value on one line. It also escapes the control characters
// that JSON would allow, which changes nothing for a parser.
func writeJSON(out io.Writer, value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	safe := show.ReplaceUnsafe(strings.TrimSuffix(line.String(), "\n"), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
	_, err := fmt.Fprintln(out, safe)
	return err
}

// appendJSONText appends a text as writeJSON gives it.
func appendJSONText(line []byte, text string) []byte {
	if show.Plain(text) && strings.IndexByte(text, '"') < 0 && strings.IndexByte(text, '\\') < 0 {
		return append(append(append(line, '"'), text...), '"')
	}
	var quoted strings.Builder
	_ = writeJSON(&quoted, text) // Text always encodes.
	return append(line, strings.TrimSuffix(quoted.String(), "\n")...)
}

// Package charset turns the bytes that people's programs save into text.
package charset

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8 and UTF-16, with or without a byte order mark, and all else as Windows-1252.
func Decode(data []byte) string {
	unmarked := unicode.UTF8
	switch {
	case len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case !utf8.Valid(data):
		unmarked = charmap.Windows1252
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data) // A decoder replaces what it cannot read.
	return strings.ToValidUTF8(string(decoded), "\ufffd")
}

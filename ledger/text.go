package ledger

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxTextBytes is the longest text that an event holds.
const MaxTextBytes = 4 << 10

// Cut returns text as an event holds it: valid UTF-8 and, if it is longer than
// [MaxTextBytes], its beginning followed by the length and SHA-256 of the whole.
// Cutting twice changes nothing more.
func Cut(text string) string {
	if len(text) <= MaxTextBytes && utf8.ValidString(text) {
		return text // Nearly all text is, and this is much quicker than mending nothing.
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= MaxTextBytes {
		return text
	}
	tail := fmt.Sprintf("… [cut from %d bytes, sha256 %x]", len(text), sha256.Sum256([]byte(text)))
	end := MaxTextBytes - len(tail)
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + tail
}

// Package show makes text and figures fit to show to people.
package show

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text makes text safe to show within one line. Line breaks and tabs become
// spaces, and what could steer a terminal or reorder the line is spelled out.
func Text(text string) string {
	if Plain(text) {
		return text
	}
	return ReplaceUnsafe(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) string {
		if unicode.IsSpace(r) {
			return " "
		}
		return strings.Trim(strconv.QuoteRuneToASCII(r), "'")
	})
}

// Plain reports whether text is printable ASCII, which is safe and a column a byte.
func Plain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// ReplaceUnsafe replaces each character that could steer a terminal or reorder a line.
func ReplaceUnsafe(text string, with func(rune) string) string {
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unsafe(r) {
			safe.WriteString(with(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Spoken gives "finished goods" for finished_goods.
func Spoken[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }

// Grouped puts commas between the thousands of a number.
func Grouped(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	sign := strings.Count(whole, "-")
	for at := len(whole) - 3; at > sign; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}

// Count gives a number of things, such as "1 event" or "1,200 events".
func Count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Grouped(strconv.FormatInt(int64(n), 10)) + " " + thing
}

// Decimal moves the point of a whole number to the left.
func Decimal(n int64, places int) string {
	sign := ""
	if n < 0 {
		sign, n = "-", -n
	}
	digits := fmt.Sprintf("%0*d", places+1, n)
	return strings.TrimSuffix(sign+digits[:len(digits)-places]+"."+digits[len(digits)-places:], ".")
}

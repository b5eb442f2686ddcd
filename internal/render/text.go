package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cellarledger/cellarledger/ledger"
)

// Text makes text safe to show within one line. Line breaks and tabs become
// spaces, and what could steer a terminal or reorder the line is spelled out.
func Text(text string) string {
	if plain(text) {
		return text
	}
	return replaceUnsafe(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) string {
		if unicode.IsSpace(r) {
			return " "
		}
		return strings.Trim(strconv.QuoteRuneToASCII(r), "'")
	})
}

// plain reports whether text is printable ASCII, which is safe and a column a byte.
func plain(text string) bool {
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

func replaceUnsafe(text string, with func(rune) string) string {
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

// Litres gives a volume for people, such as "4,920.000".
func Litres(v ledger.Volume) string { return grouped(v.String()) }

// Count gives a number of things, such as "1 event" or "1,200 events".
func Count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return grouped(strconv.FormatInt(int64(n), 10)) + " " + thing
}

func signedLitres(v ledger.Volume) string {
	if v > 0 {
		return "+" + Litres(v)
	}
	return Litres(v)
}

func grouped(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	sign := strings.Count(whole, "-")
	for at := len(whole) - 3; at > sign; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}

// seq is empty for none.
func seq(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func reversed(e *ledger.Event) int64 {
	if e.Reverses == nil {
		return 0
	}
	return *e.Reverses
}

func celsius(degrees float64) string { return fmt.Sprintf("%.4g °C", degrees) }

// some lists the first few names, and counts the others.
func some(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// joined puts a separator between those parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// labelled is empty if text is.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func (o Output) minute(t time.Time) string { return t.In(o.Zone).Format("2006-01-02 15:04") }

func (o Output) second(t time.Time) string { return t.In(o.Zone).Format("2006-01-02 15:04:05 MST") }

func (o Output) timestamp(t time.Time) cell { return cell(t.In(o.Zone).Format(time.RFC3339Nano)) }

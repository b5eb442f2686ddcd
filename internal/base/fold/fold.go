// Package fold makes texts equal that people take for the same.
package fold

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Name returns a text that is the same for names which differ only in case, Unicode
// form and the spaces at their ends.
func Name(name string) string {
	return strings.ToLower(strings.ToUpper(norm.NFC.String(strings.TrimSpace(name))))
}

var umlauts = strings.NewReplacer("ß", "ss", "ae", "a", "oe", "o", "ue", "u")

// Word makes Füll, fuell and FULL the same word.
func Word(word string) string {
	return umlauts.Replace(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word)))
}

// Header makes headers equal that differ in case, accents, spaces or punctuation.
func Header(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(norm.NFKD.String(header), "ß", "ss"))
}

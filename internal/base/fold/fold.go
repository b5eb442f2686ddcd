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

// plainLetters spells out the letters that Unicode does not take apart.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

// Accents makes texts equal that differ only in case and accents.
func Accents(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	return plainLetters.Replace(strings.Map(unaccented, norm.NFKD.String(text)))
}

func unaccented(r rune) rune {
	if r > unicode.MaxASCII && unicode.Is(unicode.Mn, r) {
		return -1
	}
	return unicode.ToLower(r)
}

var umlauts = strings.NewReplacer("ß", "ss", "ae", "a", "oe", "o", "ue", "u")

// Word makes Füll, fuell and FULL the same word.
func Word(word string) string {
	return umlauts.Replace(strings.Map(unaccented, norm.NFD.String(word)))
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

// Package search finds names by what people type for them.
//
// Case and accents never count. A text is found if it has the typed text in it, or else all of its words and numbers:
//
//   - Punctuation only parts them, and a number is the same with zeros before it. Numbers must come whole and in order.
//   - A word may be the beginning of one, from three letters on.
//   - A word before a number may also be short or long for the one that the number has before it, as T and TK are for tank.
package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// leastBeginning is how many letters say enough to stand for any word that begins with them.
const leastBeginning = 3

// Query is a typed text. The empty one finds everything.
type Query struct {
	text  string
	terms []term
}

// term is a word, or a number with the last word before it, if there is one.
type term struct{ word, number string }

// For reads what was typed.
func For(typed string) Query {
	q := Query{text: fold.Accents(typed)}
	for _, t := range appendTerms(nil, q.text) {
		if last := len(q.terms) - 1; t.number != "" && last >= 0 && q.terms[last].number == "" {
			q.terms = q.terms[:last] // The number has taken its word.
		}
		q.terms = append(q.terms, t)
	}
	return q
}

// Finds reports whether the query finds a thing by its name and any further texts about it.
// Its kind, such as tank, counts as a word before its name, and may be empty.
func (q Query) Finds(kind, name string, more ...string) bool {
	if q.text == "" {
		return true
	}
	texts := append(make([]string, 0, 8), fold.Accents(name))
	for _, text := range more {
		texts = append(texts, fold.Accents(text))
	}
	if anyHas(texts, q.text) {
		return true
	}
	// Most of a large cellar lacks the digits, and need not be taken apart.
	if slices.ContainsFunc(q.terms, func(t term) bool { return !anyHas(texts, t.number) }) {
		return false
	}
	terms := appendTerms(make([]term, 0, 16), fold.Accents(kind), texts[0])
	for _, text := range texts[1:] {
		terms = appendTerms(terms, text)
	}
	return q.within(terms)
}

func anyHas(texts []string, part string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
}

// Means reports whether the query is a way to say a whole numbered name, as "tank 12" is for T12 but not for T12a or T12-3.
func (q Query) Means(kind, name string) bool {
	if !endsInNumber(q.terms) || q.terms[0].word == "" {
		return false
	}
	terms := appendTerms(make([]term, 0, 16), fold.Accents(kind), fold.Accents(name))
	return endsInNumber(terms) && numbers(terms) == numbers(q.terms) && q.within(terms)
}

func (q Query) within(terms []term) bool {
	rest := terms
	for _, typed := range q.terms {
		if typed.number == "" {
			if !slices.ContainsFunc(terms, func(t term) bool { return t.word == typed.word }) && !begins(typed.word, terms) {
				return false
			}
			continue
		}
		at := slices.IndexFunc(rest, func(t term) bool {
			return t.number == typed.number && (typed.word == "" || shortFor(typed.word, t.word) || shortFor(t.word, typed.word) || begins(typed.word, terms))
		})
		if at < 0 {
			return false
		}
		rest = rest[at+1:]
	}
	return len(q.terms) > 0
}

func begins(word string, terms []term) bool {
	return utf8.RuneCountInString(word) >= leastBeginning && slices.ContainsFunc(terms, func(t term) bool { return strings.HasPrefix(t.word, word) })
}

// shortFor reports whether a word is another's first letter, and any of its other letters in their order.
func shortFor(short, long string) bool {
	for i, letter := range short {
		at := strings.IndexRune(long, letter)
		if at < 0 || i == 0 && at > 0 {
			return false
		}
		long = long[at+utf8.RuneLen(letter):]
	}
	return short != ""
}

// appendTerms reads some texts as one. Each of its words and numbers is a term.
func appendTerms(terms []term, texts ...string) []term {
	word := ""
	for _, text := range texts {
		for text != "" {
			first, size := utf8.DecodeRuneInString(text)
			switch {
			case unicode.IsLetter(first):
				size = lengthOfRun(text, unicode.IsLetter)
				word = fold.Word(text[:size])
				terms = append(terms, term{word: word})
			case unicode.IsDigit(first):
				size = lengthOfRun(text, unicode.IsDigit)
				zeros := size - max(1, len(strings.TrimLeft(text[:size], "0")))
				terms = append(terms, term{word, text[zeros:size]})
			}
			text = text[size:]
		}
	}
	return terms
}

func lengthOfRun(text string, of func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, of))
}

func endsInNumber(terms []term) bool { return len(terms) > 0 && terms[len(terms)-1].number != "" }

func numbers(terms []term) (n int) {
	for _, t := range terms {
		if t.number != "" {
			n++
		}
	}
	return n
}

package vocabulary

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// Speech is the languages of one app. A word means different things in different ones,
// so a language is used only where it was heard. The zero Speech knows those of words.go.
type Speech struct {
	heard []*language
	// Foreign says that the app has more words of another language than English ones.
	Foreign bool
}

// Hear finds the languages of an app's names and codes.
func Hear(texts []string) (s Speech) {
	words := map[string]bool{}
	for _, text := range texts {
		for _, token := range Tokens(text) {
			words[fold.Word(token)] = true
		}
	}
	inEnglish, inOthers := 0, 0
	heard := map[*language]map[string]bool{}
	for word := range words {
		known, foreign := stem(word), false
		switch {
		case len(word) < 4:
			continue
		case englishWords[known] || len(found(english().works, " "+word+" ", 0)) > 0:
			inEnglish++
			continue
		}
		for _, l := range languages() {
			for _, name := range slices.Concat(found(l.works, " "+word+" ", 4), found(l.names, " "+word+" ", 4)) {
				if heard[l] == nil {
					heard[l] = map[string]bool{}
				}
				heard[l][name], foreign = true, true
			}
		}
		if known != "" || foreign {
			inOthers++
		}
	}
	most := 0
	for _, ideas := range heard {
		most = max(most, len(ideas))
	}
	for _, l := range languages() {
		// Any large schema has a few words that look like another language's.
		if n := len(heard[l]); n >= max(2, 3*most/4, inEnglish/25) && (l.names == nil || n >= 3) {
			s.heard = append(s.heard, l)
		}
	}
	s.Foreign = inOthers > inEnglish
	return s
}

func english() *language {
	return languages()[slices.IndexFunc(languages(), func(l *language) bool { return l.code == "en" })]
}

// PhraseOf takes a name apart, and puts English for the words of a language that was heard.
func (s Speech) PhraseOf(name string) (p Phrase) {
	for _, token := range Tokens(name) {
		word := fold.Word(token)
		var meanings Phrase
		for _, l := range s.heard {
			meanings = append(meanings, found(l.names, " "+word+" ", 0)...)
		}
		if meanings == nil || englishWords[word] && len(word) > 2 {
			meanings = PhraseOf(token)
		}
		for _, meaning := range meanings {
			if !slices.Contains(p, meaning) {
				p = append(p, meaning)
			}
		}
	}
	return p
}

// Work is a kind of movement, "adjust", [Ignore] or [Reversed].
type Work string

// The works that are no kinds of event.
const (
	// Ignore is work that moves no wine.
	Ignore Work = "ignore"
	// Reversed is the taking back of other work.
	Reversed Work = "reversal"
	// unclear is what English words mean that must not be taken for another language's.
	unclear = "unclear"
)

// longStem is how many letters a stem needs to be believed in a language that was not heard.
const longStem = 6

// WorksIn returns the works that a code or its label speaks of. It may be several, as in "rack off lees".
func (s Speech) WorksIn(label string) (works []Work) {
	text := spaced(label)
	var names []string
	for _, l := range append(slices.Clone(s.heard), english()) {
		names = append(names, found(l.works, text, 0)...)
	}
	if names == nil {
		for _, l := range languages() {
			names = append(names, found(l.works, text, longStem)...)
		}
	}
	if names == nil {
		names = s.abbreviated(text)
	}
	for _, name := range names {
		if name != unclear && !slices.Contains(works, Work(name)) {
			works = append(works, Work(name))
		}
	}
	return works
}

// abbreviated understands a code that is the beginning of the words of just one work, such as SOUT.
func (s Speech) abbreviated(text string) (names []string) {
	among := append(slices.Clone(s.heard), english())
	switch n := letters(text); {
	case n < 3 || n > 5 || englishWords[strings.TrimSpace(text)]:
		return nil
	case n > 3 && s.Foreign:
		among = slices.DeleteFunc(slices.Clone(languages()), func(l *language) bool { return l.names != nil && !slices.Contains(s.heard, l) })
	}
	for _, l := range among {
		for _, i := range l.works {
			begins := func(stem string) bool { return strings.HasPrefix(strings.TrimSpace(stem), strings.TrimSpace(text)) }
			if slices.ContainsFunc(i.stems, begins) && !slices.Contains(names, i.name) {
				names = append(names, i.name)
			}
		}
	}
	if len(names) > 1 {
		return nil
	}
	return names
}

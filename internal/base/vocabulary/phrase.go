package vocabulary

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// Words are the words for one idea, folded.
type Words map[string]bool

// Dictionary has the words of every vocabulary. Compounds are made of these.
var Dictionary = Words{}

// englishWords are those of the dictionary's that are English.
var englishWords = Words{}

// terms takes the English words first, and then after two spaces or a new line the others.
func terms(list string, also ...Words) Words {
	v := Words{}
	for word := range strings.FieldsSeq(list) {
		word = fold.Word(word)
		v[word], Dictionary[word] = true, true
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(list, "\n", "  "), "  ")
	for word := range strings.FieldsSeq(first) {
		englishWords[fold.Word(word)] = true
	}
	return Union(append(also, v)...)
}

// Union returns the words of several ideas together.
func Union(all ...Words) Words {
	union := Words{}
	for _, v := range all {
		maps.Copy(union, v)
	}
	return union
}

// pattern compiles on first use. Classes of Unicode take long, and every command would pay for them.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// A Phrase is a name or a code as plain words: "tblZielTanks" is tbl, ziel, tank.
type Phrase []string

// Has reports whether the phrase has a word of any of the vocabularies. Two words
// in a row also count as one, as in on_hand.
func (p Phrase) Has(vocabularies ...Words) bool {
	for i, word := range p {
		for _, v := range vocabularies {
			if v[word] || i > 0 && v[p[i-1]+word] {
				return true
			}
		}
	}
	return false
}

// Without returns the words that are in none of the vocabularies.
func (p Phrase) Without(vocabularies ...Words) Phrase {
	return slices.DeleteFunc(slices.Clone(p), func(word string) bool { return Phrase{word}.Has(vocabularies...) })
}

// Covers reports whether the phrase has every word of another, singular or plural.
func (p Phrase) Covers(other Phrase) bool {
	return len(other) > 0 && !slices.ContainsFunc(other, func(word string) bool {
		return !slices.ContainsFunc(p, func(own string) bool { return sameWord(own, word) })
	})
}

func sameWord(a, b string) bool {
	if len(a) < shortestRoot || !strings.HasPrefix(b, a[:shortestRoot]) {
		return a == b
	}
	return slices.Contains(singulars(a), b) || slices.Contains(singulars(b), a)
}

// shortestRoot is the least that is left of a word without its ending.
const shortestRoot = 3

// longestWord keeps a run of letters that is no word from being searched for words.
const longestWord = 40

// PhraseOf takes a name apart.
func PhraseOf(name string) (p Phrase) {
	for _, word := range Tokens(name) {
		word = fold.Word(word)
		switch {
		case len(word) > longestWord:
			p = append(p, word)
		case stem(word) != "":
			p = append(p, stem(word))
		case clipped[word] != "":
			p = append(p, clipped[word])
		default:
			p = append(p, compound(strings.TrimRight(word, "0123456789"))...)
		}
	}
	return p
}

var (
	humpedUnit = pattern(`(^|\PL)([hm])L($|\PL)`)
	hump       = pattern(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll})`)
)

// Tokens cuts a name at punctuation and at the humps of camelCase, but for those of hL and mL.
func Tokens(name string) []string {
	name = humpedUnit().ReplaceAllString(norm.NFC.String(name), "${1}${2}l${3}")
	name = hump().ReplaceAllString(name, "$1$3 $2$4")
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// inflections turn a folded plural or feminine into what a vocabulary has.
var inflections = [][2]string{
	{"s", ""}, {"es", ""}, {"ies", "y"}, {"x", ""}, {"e", ""}, {"n", ""}, {"en", ""}, {"er", ""},
	{"i", "o"}, {"i", "e"}, {"i", "io"}, {"e", "a"}, {"he", "a"}, {"a", "o"}, {"os", "ao"}, {"is", "l"}, {"is", "il"},
}

// singulars returns a word and all that it might be a form of.
func singulars(word string) []string {
	forms := []string{word}
	for _, ending := range inflections {
		if root, ok := strings.CutSuffix(word, ending[0]); ok && len(root) >= shortestRoot {
			forms = append(forms, root+ending[1])
		}
	}
	return forms
}

// stem returns the dictionary's form of a word, or nothing.
func stem(word string) string {
	for _, form := range singulars(word) {
		if Dictionary[form] {
			return form
		}
	}
	return ""
}

// clipped gives the words that old systems write without vowels, such as VSL and FRM.
// Only the words that matter most are guessed at like that.
var clipped = func() map[string]string {
	words := map[string]string{}
	for _, v := range []Words{Vessel, Lot, Volume, Amount, Capacity, From, Variety, Vintage} {
		for _, word := range slices.Sorted(maps.Keys(v)) {
			consonants := slices.DeleteFunc([]byte(word), func(letter byte) bool { return strings.IndexByte("aeiou", letter) >= 0 })
			if short := string(slices.Compact(consonants)); len(short) >= 3 && words[short] == "" {
				words[short] = word
			}
		}
	}
	return words
}()

// compound takes apart a word such as zieltankid or edelstahltank. Its beginning
// or its end may be unknown, if the word beside it is too long to be there by chance.
func compound(word string) Phrase {
	if parts := knownParts(word); word == "" || slices.ContainsFunc(parts, func(part string) bool { return len(part) >= 3 }) {
		return parts
	}
	for unknown := 3; unknown < len(word); unknown++ {
		if parts := knownParts(word[unknown:]); parts != nil && len(parts[0]) >= 4 {
			return append(Phrase{word[:unknown]}, parts...)
		}
		if parts := knownParts(word[:len(word)-unknown]); parts != nil && len(parts[len(parts)-1]) >= 4 {
			return append(parts, word[len(word)-unknown:])
		}
	}
	return Phrase{word}
}

// knownParts returns nil unless the word consists of the dictionary's words.
func knownParts(word string) Phrase {
	if whole := stem(word); len(whole) >= 2 {
		return Phrase{whole}
	}
	for cut := len(word) - 2; cut >= 2; cut-- {
		if first := stem(word[:cut]); first != "" {
			if rest := knownParts(word[cut:]); rest != nil {
				return append(Phrase{first}, rest...)
			}
		}
	}
	return nil
}

// IsForeign reports whether the phrase has a known word that is not English.
func (p Phrase) IsForeign() bool {
	return slices.ContainsFunc(p, func(word string) bool { return len(word) >= 4 && Dictionary[word] && !englishWords[word] })
}

// Only reports whether each of the phrase's words is in one of the vocabularies.
func (p Phrase) Only(vocabularies ...Words) bool { return len(p.Without(vocabularies...)) == 0 }

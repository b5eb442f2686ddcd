package vocabulary

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// Each file is a language, with a line `idea: stem stem …` for each idea. A star lets a stem
// go on at that end, and _ is a space. Every language has the kinds of work. One that
// words.go lacks also has the names of things, under the English word that each stands for.
//
//go:embed languages/*.txt
var languageFiles embed.FS

type language struct {
	code         string
	works, names []idea
}

type idea struct {
	name string
	// stems are as they are sought in a text whose words have a space on either side.
	stems []string
}

var languages = sync.OnceValue(func() (all []*language) {
	files, _ := languageFiles.ReadDir("languages") // They are embedded.
	for _, file := range files {
		text, _ := languageFiles.ReadFile("languages/" + file.Name())
		all = append(all, parseLanguage(strings.TrimSuffix(file.Name(), ".txt"), string(text)))
	}
	return all
})

func parseLanguage(code, text string) *language {
	l := &language{code: code}
	for line := range strings.Lines(text) {
		name, list, ok := strings.Cut(line, ":")
		if !ok {
			continue
		}
		var stems []string
		for written := range strings.FieldsSeq(list) {
			padded := " " + strings.ReplaceAll(fold.Word(written), "_", " ") + " "
			stems = append(stems, strings.NewReplacer(" *", "", "* ", "").Replace(padded))
		}
		if work, isWork := strings.CutPrefix(name, "work "); isWork {
			l.works = append(l.works, idea{work, stems})
		} else {
			l.names = append(l.names, idea{name, stems})
		}
	}
	return l
}

// spaced returns a text as stems are sought in it.
func spaced(text string) string { return " " + fold.Word(strings.Join(Tokens(text), " ")) + " " }

// found returns the names of the ideas that a spaced text has, by stems of at least some letters.
func found(ideas []idea, text string, shortest int) (names []string) {
	for _, i := range ideas {
		if slices.ContainsFunc(i.stems, func(s string) bool { return strings.Contains(text, s) && letters(s) >= shortest }) {
			names = append(names, i.name)
		}
	}
	return names
}

func letters(stem string) int { return len([]rune(strings.TrimSpace(stem))) }

package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// things are each a kind, a name and further texts.
var things = []string{
	"tank|T12", "tank|Tank 012", "tank|TK-12", "tank|12", "|T-12", "tank|F12", "tank|T12a", "tank|T120", "tank|T1-2", "tank|T2-1", "tank|T0",
	"barrel|B-017", "|Barrel 17", "barrel|B-170", "barrel|C-17", "barrel|B12", "barrel|Barrique 2026-014", "barrel|Barrique 2026-015",
	"|Châteauneuf-du-Pape", "|CDP-25|CHÂTEAUNEUF-DU-PAPE|Grenache|2025", "|GRE-17|Bandol", "|Grüner Veltliner", "|Œil de Perdrix", "|Rødvin", "|Бочка 7",
}

func chosen(choose func(kind, name string, more ...string) bool) string {
	var names []string
	for _, thing := range things {
		if parts := strings.Split(thing, "|"); choose(parts[0], parts[1], parts[2:]...) {
			names = append(names, parts[1])
		}
	}
	return strings.Join(names, ", ")
}

func TestWhatASearchFinds(t *testing.T) {
	for typed, want := range map[string]string{
		"tank 12":             "T12, Tank 012, TK-12, 12, T-12, F12, T12a",
		"TANK #012":           "T12, Tank 012, TK-12, 12, T-12, F12, T12a",
		"t12":                 "T12, Tank 012, TK-12, 12, T-12, T12a, T120",
		"t 1 2":               "T1-2",
		"tank 00":             "T0",
		"b17":                 "B-017, Barrel 17",
		"barrel 17":           "B-017, Barrel 17, C-17",
		"2026-14":             "Barrique 2026-014",
		"2026-01":             "Barrique 2026-014, Barrique 2026-015",
		"barrique 15":         "Barrique 2026-015",
		"chateauneuf":         "Châteauneuf-du-Pape, CDP-25",
		"chateauneuf du pape": "Châteauneuf-du-Pape, CDP-25",
		"cha\u0302teau":       "Châteauneuf-du-Pape, CDP-25",
		"2025 grenache":       "CDP-25",
		"grenache 2024":       "",
		"gruener":             "Grüner Veltliner",
		"oeil":                "Œil de Perdrix",
		"rodvin":              "Rødvin",
		"б7":                  "Бочка 7",
		"bourgogne":           "",
		"%":                   "",
		"\xff":                "",
	} {
		if got := chosen(For(typed).Finds); got != want {
			t.Errorf("%q finds %q, want %q", typed, got, want)
		}
	}
	if got := strings.Count(chosen(For("").Finds), ", ") + 1; got != len(things) {
		t.Errorf("no text finds %d of %d", got, len(things))
	}
}

func TestOnlyAWholeNumberedNameIsMeant(t *testing.T) {
	for typed, want := range map[string]string{
		"b17": "B-017, Barrel 17", "tank 120": "T120", "barrique 2026 14": "Barrique 2026-014", "tank 1": "", "barrique 14": "", "120": "", "tank": "", "": "",
	} {
		if got := chosen(func(kind, name string, _ ...string) bool { return For(typed).Means(kind, name) }); got != want {
			t.Errorf("%q means %q, want %q", typed, got, want)
		}
	}
}

func BenchmarkSearchOf70000Vessels(b *testing.B) {
	names := make([]string, 70_000)
	for i := range names {
		names[i] = fmt.Sprintf("%s 2026-%05d", []string{"Barrique", "Fût"}[i%2], i)
	}
	for b.Loop() {
		q := For("b69998")
		if at := slices.IndexFunc(names, func(name string) bool { return q.Finds("barrel", name) }); at != 69998 {
			b.Fatalf("it finds number %d", at)
		}
	}
}

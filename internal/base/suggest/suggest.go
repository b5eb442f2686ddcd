// Package suggest finds what someone probably meant to type.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to n of the known names that are close to typed, closest first.
func Nearest(typed string, known []string, n int) []string {
	if len(typed) > 200 {
		return nil
	}
	typed = strings.ToLower(typed)
	typedWords := words(typed)
	distances := map[string]int{}
	var near []string
	for _, name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(typed, lower)
		if slices.Equal(typedWords, words(lower)) {
			distance = min(distance, 1) - 1 // Only what stands between the words differs, so no other name is as near.
		}
		_, seen := distances[name]
		if !seen && (distance <= max(2, len(typed)/3) || len(typed) > 2 && strings.Contains(lower, typed)) {
			distances[name], near = distance, append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	return near[:min(n, len(near))]
}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || unicode.IsPunct(r) })
}

// Hint ends an error message about typed: with the nearest name if one is near,
// and otherwise with the choices.
func Hint(typed string, known []string) string {
	const shown = 30
	if near := Nearest(typed, known, 1); len(near) > 0 {
		return fmt.Sprintf("did you mean %q?", near[0])
	}
	switch {
	case len(known) == 0:
		return "there are none"
	case len(known) > shown:
		return fmt.Sprintf("there are %s and %d more", strings.Join(known[:shown], ", "), len(known)-shown)
	}
	return "there are " + strings.Join(known, ", ")
}

package translate_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTheDisplayUnitChangesOnlyTheWordsOfFindings(t *testing.T) {
	var words strings.Builder
	for seed := range uint64(12) {
		usual := runChaos(t, seed, func(*app, time.Duration, time.Duration) {})
		gallons := runChaos(t, seed, func(*app, time.Duration, time.Duration) {}, "display_unit: gal")
		if diff := cmp.Diff(usual.book.Events, gallons.book.Events); diff != "" {
			t.Fatalf("seed %d has other events in gallons:\n%s", seed, diff)
		}
		for _, f := range gallons.book.Findings {
			fmt.Fprintln(&words, f.Message)
		}
	}
	if said := words.String(); !strings.Contains(said, " gal") || regexp.MustCompile(`\d L\b|litres`).MatchString(said) {
		t.Errorf("the findings are not in gallons:\n%s", said)
	}
}

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// expectLedger checks that the events which move wine, after the opening balances,
// are those of the lines, in any order. testdata/README.md describes a line.
func expectLedger(t *testing.T, events []ledger.Event, lines string) {
	t.Helper()
	expectNewEvents(t, events, 0, lines)
}

// expectNewEvents is expectLedger for the events after a seq.
func expectNewEvents(t *testing.T, events []ledger.Event, after int, lines string) {
	t.Helper()
	left := slices.DeleteFunc(slices.Clone(events[after:]), func(e ledger.Event) bool {
		return e.Kind == ledger.KindDescribe || e.Kind == ledger.KindOpeningBalance || e.Kind == ledger.KindObserve
	})
	for _, line := range split(lines, "\n") {
		want := parseExpectation(t, line)
		if at := slices.IndexFunc(left, func(e ledger.Event) bool { return want.fits(e, factsOf(e, events)) }); at >= 0 {
			left = slices.Delete(left, at, at+1)
		} else {
			t.Errorf("missing:    %s", line)
		}
	}
	for _, e := range left {
		t.Errorf("unexpected: %s | %s | %q", e.Kind, netOf(e), factsOf(e, events))
	}
}

// expectNet checks what each outside account but the opening comes to in the end.
func expectNet(t *testing.T, events []ledger.Event, accounts string) {
	t.Helper()
	got := volumes{}
	for _, e := range events {
		for _, p := range e.Postings {
			if p.Account != ledger.AccountVessel && p.Account != ledger.AccountOpening {
				got.add(string(p.Account), p.Volume)
			}
		}
	}
	if want := parseVolumes(t, accounts); !maps.Equal(got, want) {
		t.Errorf("the outside accounts come to {%s}, want {%s}", got, want)
	}
}

// expectNoneStands checks that every event of the kinds has been reversed.
func expectNoneStands(t *testing.T, events []ledger.Event, kinds []string) {
	t.Helper()
	reversed := map[int64]bool{}
	for _, e := range events {
		if e.Reverses != nil {
			reversed[*e.Reverses] = true
		}
	}
	for _, e := range events {
		if slices.Contains(kinds, string(e.Kind)) && !reversed[e.Seq] {
			t.Errorf("must not stand: %s | %s | %q", e.Kind, netOf(e), factsOf(e, events))
		}
	}
}

type expectation struct {
	kind     ledger.Kind
	postings volumes
	// is and contains hold facts by name.
	is, contains map[string]string
}

func parseExpectation(t *testing.T, line string) expectation {
	t.Helper()
	kind, rest, _ := strings.Cut(line, "|")
	postings, facts, _ := strings.Cut(rest, "|")
	want := expectation{
		kind: ledger.Kind(strings.TrimSpace(kind)), postings: parseVolumes(t, postings),
		is: map[string]string{}, contains: map[string]string{},
	}
	for _, fact := range split(facts, ";") {
		if name, value, found := strings.Cut(fact, "="); found {
			want.is[name] = value
		} else if name, value, found := strings.Cut(fact, "~"); found {
			want.contains[name] = value
		} else {
			t.Fatalf("%q has neither = nor ~", fact)
		}
	}
	return want
}

func (want expectation) fits(e ledger.Event, facts map[string]string) bool {
	fits := e.Kind == want.kind && maps.Equal(netOf(e), want.postings)
	for name, value := range want.is {
		fits = fits && facts[name] == value
	}
	for name, value := range want.contains {
		fits = fits && strings.Contains(facts[name], value)
	}
	return fits
}

func factsOf(e ledger.Event, events []ledger.Event) map[string]string {
	facts := map[string]string{
		"basis": string(e.Basis), "operator": e.Operator, "reason": e.Reason, "at": e.EventTime.UTC().Format(time.RFC3339),
	}
	if e.Reverses != nil {
		facts["reverses"] = fmt.Sprint(events[*e.Reverses-1].Kind)
	}
	return facts
}

// parseVolumes reads a list such as "Tank A -412, loss +12".
func parseVolumes(t *testing.T, text string) volumes {
	t.Helper()
	parsed := volumes{}
	for _, item := range split(text, ",\n") {
		at := strings.LastIndex(item, " ")
		volume, err := ledger.ParseLitres(strings.TrimPrefix(item[at+1:], "+"))
		if at < 0 || err != nil {
			t.Fatalf("%q is not a name and its litres", item)
		}
		parsed.add(item[:at], volume)
	}
	return parsed
}

// split cuts a text at any of the separators, and returns the trimmed pieces that are not blank.
func split(text, separators string) (pieces []string) {
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		piece = strings.TrimSpace(piece)
		if piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

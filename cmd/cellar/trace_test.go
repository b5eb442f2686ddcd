package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestTrace(t *testing.T) {
	redBlend(t).golden("trace",
		"trace variety=grenache", "trace --event 10", "trace --event 10 --steps", "trace RED-25", "trace --lot red-25 --backwards --csv",
		"trace GRE-25 --as-of 2026-03-05 --json", "trace --event 5 --as-of 2026-03-05 --steps --json", "trace --vessel T2 --steps --csv",
		"trace --vessel T2 --known-at 2026-03-19 --csv", "trace --vessel T2 --forwards --from 2026-03-04")
}

func TestTraceSaysWhatIsWrong(t *testing.T) {
	s := redBlend(t)
	for line, phrase := range map[string]string{
		"":                                       "say which wine",
		"GRE-25 --event 10":                      "just one of these",
		"GRE-25 SYR-24":                          "is not like variety=Grenache",
		"GRE-25 --forwards --backwards":          "choose one",
		"GRE-25 --from 2026-03-02":               "--from needs a vessel and the direction forwards",
		"GRE-26":                                 `the nearest names are GRE-25`,
		"--lot=":                                 "it is empty",
		"gren":                                   `try "variety=Grenache"`,
		"varietty=Syrah":                         `did you mean "variety"?`,
		"variety=Sirah":                          `did you mean "Syrah"?`,
		"variety=":                               "is not like variety=Grenache",
		"variety=Syrah Variety=Grenache":         "given twice",
		"--vessel T13":                           "the nearest names are T12",
		"--vessel T2 --forwards --from 3/4/2026": "--from",
		"--event ten":                            "not a whole number",
		"--event 99":                             "the ledger ends at 11",
		"--event 1":                              "moves no wine",
		"--event 11 --known-at 2026-03-19":       "had not been recorded",
	} {
		s.want(exitUsage, "trace "+line, phrase)
	}
}

func TestTraceTakesAValueAlone(t *testing.T) {
	s := redBlend(t)
	if got, want := s.want(exitDone, "trace GRENÂCHE"), s.want(exitDone, "trace variety=Grenache", "variety Grenache"); got != want {
		t.Errorf("the value alone gives\n%s\nwant\n%s", got, want)
	}
}

func TestATraceOfAWordNamesWhatElseItMayMean(t *testing.T) {
	s := redBlend(t)
	s.book(lotOn(s.now, "GRB-25", 13, "variety", "Grenache Blanc"))
	s.want(exitDone, "trace grenache", "the wine of variety Grenache went", `There is also "variety=Grenache Blanc"`)
}

func TestATraceOfNothingSaysSo(t *testing.T) {
	s := redBlend(t)
	for line, phrase := range map[string]string{
		"variety=Syrah vintage=2025":      "no wine had come in as variety Syrah and vintage 2025",
		"GRE-25 --backwards":              "Try --forwards",
		"--vessel T12 --as-of 2026-03-01": "T12 has no wine",
	} {
		if got := s.want(exitDone, "trace "+line, phrase); strings.TrimSpace(got) != "" {
			t.Errorf("`trace %s` prints %s", line, got)
		}
	}
}

func TestTraceTakesAVesselByItsName(t *testing.T) {
	s := laterThatMonth(t)
	if got, want := s.want(exitDone, "trace t12"), s.want(exitDone, "trace --vessel T12", "came from"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATraceListsEveryDispatchByDate(t *testing.T) {
	s := newShelf(t).book(work(ledger.KindReceive, marchAt(1, 8, 0), "", "", inVessel("T1", "GRE", 1000), inAccount(ledger.AccountSupply, -1000)))
	for day := 2; day <= 21; day++ {
		litres := ledger.Volume(day)
		s.book(work(ledger.KindDispatch, marchAt(day, 8, 0), "", "", inVessel("T1", "GRE", -litres), inAccount(ledger.AccountDispatch, litres)))
	}
	_, table, _ := strings.Cut(s.want(exitDone, "trace --event 1"), "dispatched")
	lines := strings.Split(table, "\n")
	if len(lines) < 21 || !strings.Contains(lines[0], " 230.000 ") {
		t.Fatalf("20 dispatches of 230 L are shown as%s", table)
	}
	for day := 2; day <= 21; day++ {
		if line := lines[day-1]; !strings.Contains(line, fmt.Sprintf(" %d.000 ", day)) || !strings.Contains(line, fmt.Sprintf("2026-03-%02d", day)) {
			t.Errorf("the dispatch of day %d is %q", day, line)
		}
	}
}

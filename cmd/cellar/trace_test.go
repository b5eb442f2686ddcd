package main

import (
	"strings"
	"testing"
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

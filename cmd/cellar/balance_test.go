package main

import (
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

// withVarieties describes two of the three lots, in events 21 and 22.
func withVarieties(t *testing.T) *shelf {
	s := laterThatMonth(t)
	for _, lot := range [][2]string{{"GRE-25", "Grenache"}, {"SYR-25", "=Syrah"}} {
		subject := ledger.Subject{Type: ledger.SubjectLot, ID: lot[0], Name: lot[0], Attributes: []ledger.Fact{{Name: "variety", Value: lot[1]}, {Name: "vintage", Value: "2025"}}}
		s.book(ledger.Event{Kind: ledger.KindDescribe, EventTime: s.now, Subject: &subject})
	}
	return s
}

func TestBalancesReadWell(t *testing.T) {
	withVarieties(t).golden("balances",
		"balance --by lot", "balance --by class --unit hL", "balance --by Variety --unit gal", "balance --lot syr-25", "balance T12 --by lot --as-of 2026-03-02",
		"balance --by variety --known-at 2026-03-19", "balance T12 --unit gal", "balance T12 --unit gal --json", "balance --unit hL --csv",
		"balance --by lot --json", "balance --by class --unit hL --json", "balance --by variety --json", "balance --by variety --csv")
}

func TestBalanceSaysWhatWasMeant(t *testing.T) {
	s := withVarieties(t)
	for line, phrase := range map[string]string{
		"balance --by varietty":       `did you mean "variety"?`,
		"balance --by lots":           `did you mean "lot"?`,
		"balance --by colour":         "there are vessel, lot, class, variety, vintage",
		"balance --lot GRE25":         "GRE-25",
		"balance T13":                 "the nearest names are T12",
		"balance --unit pint":         "L, hL or gal",
		"balance --known-at 3.4.2026": "ambiguous",
	} {
		s.want(exitUsage, line, phrase)
	}
	s.want(exitDone, "balance --by lot --search nowhere", "no such wine")
	tankTwelve(t).want(exitUsage, "balance --by variety", "`attributes` of `lots`")
}

func TestASearchFindsTheGroupThatAVesselWasIn(t *testing.T) {
	s := newShelf(t)
	stacked := func(day int, barrel, group string) ledger.Event {
		return describes(ledger.SubjectVessel, onDay(day), barrel, 0, "group", group)
	}
	s.book(stacked(1, "B1", "Pinot-A"), stacked(1, "B2", "Pinot-A"), opens("B1", "PIN", 200), opens("B2", "PIN", 25), stacked(5, "B2", "Syrah"))
	s.want(exitDone, "balance --search pinot --by lot --json", `"litres_20c":200.000`)
	s.want(exitDone, "balance --search pinot --by lot --json --as-of 2026-03-03", `"litres_20c":225.000`)
	if got := s.want(exitDone, "vessels --search syrah", "B2"); strings.Contains(got, "B1") {
		t.Errorf("the search finds\n%s", got)
	}
}

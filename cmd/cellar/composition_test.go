package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func describedLot(name, variety, vintage string) ledger.Event {
	return ledger.Event{Kind: ledger.KindDescribe, EventTime: marchAt(1, 0, 0), Subject: &ledger.Subject{
		Type: ledger.SubjectLot, ID: name, Name: name, Attributes: []ledger.Fact{{Name: "variety", Value: variety}, {Name: "vintage", Value: vintage}},
	}}
}

// redBlend is a wine from the press to the bottling in event 10. On 20 March,
// event 11 tells of a late receipt.
func redBlend(t *testing.T) *shelf {
	s := newShelf(t).book(
		describedLot("GRE-25", "Grenache", "2025"), describedLot("SYR-24", "Syrah", "2024"), describedLot("RED-25", "Red blend", "2025"),
		work(ledger.KindOpeningBalance, marchAt(1, 0, 0), "", "", inVessel("T2", "SYR-24", 3000), inAccount(ledger.AccountOpening, -3000)),
		work(ledger.KindReceive, marchAt(2, 8, 0), "", "", inVessel("T12", "GRE-25", 8000), inAccount(ledger.AccountSupply, -8000)),
		work(ledger.KindBlend, marchAt(3, 8, 0), "", "", inVessel("T12", "GRE-25", -8000), inVessel("T2", "SYR-24", -1900), inVessel("T12", "RED-25", 9900)),
		work(ledger.KindAdjust, marchAt(4, 8, 0), "", "unknown", inVessel("T12", "RED-25", 100), inAccount(ledger.AccountVariance, -100)),
		work(ledger.KindTransfer, marchAt(5, 8, 0), "", "", inVessel("T12", "RED-25", -225), inVessel("B-17", "RED-25", 225)),
		work(ledger.KindTop, marchAt(6, 8, 0), "", "",
			inVessel("T2", "SYR-24", -5), inVessel("B-17", "RED-25", 5), inVessel("B-17", "RED-25", -5), inAccount(ledger.AccountLoss, 5)),
		work(ledger.KindBottle, marchAt(9, 8, 0), "", "", inVessel("T12", "RED-25", -6030), inAccount(ledger.AccountFinishedGoods, 6000), inAccount(ledger.AccountLoss, 30)),
	)
	s.now = marchAt(20, 12, 0)
	return s.book(work(ledger.KindReceive, marchAt(7, 8, 0), "", "", inVessel("T2", "=1+1\x1b[2J", 905), inAccount(ledger.AccountSupply, -905)))
}

func TestComposition(t *testing.T) {
	redBlend(t).golden("composition",
		"composition T12", "composition b-17 --by variety", "composition T12 --json", "composition T12 --by vintage --json",
		"composition T12 --as-of 2026-03-02 --csv", "composition T2 --known-at 2026-03-19 --csv",
		"composition T2", "composition T2 --csv", "composition T2 --by variety --csv")
}

func TestClaimsFollowTheSitesOwnLimits(t *testing.T) {
	s := redBlend(t)
	s.configure("site: hillside\ndata_dir: data\nsource: {url: '${UNSET_SOURCE}'}\n" +
		"limits: {jurisdiction: de, labels: [{claim: variety, share: 80%, source: house rule, year: 2026}]}\n")
	const want = "jurisdiction,claim,value,share,least_share,supported,source,year\n" +
		"de,variety,Grenache,0.8,0.8,true,house rule,2026\n" +
		"de,vintage,2025,0.81,0.85,false,a secondary source,\n"
	if got := s.want(exitDone, "composition T12 --claims --csv"); got != want {
		t.Errorf("the claims are\n%swant\n%s", got, want)
	}
}

func TestCompositionSaysWhatIsWrong(t *testing.T) {
	s := redBlend(t)
	s.want(exitUsage, "composition", "VESSEL is missing")
	s.want(exitUsage, "composition T13", "the nearest names are T12")
	s.want(exitUsage, "composition T12 --by varietty", `did you mean "variety"?`)
	s.want(exitUsage, "composition T12 --by variety --claims", "choose one")
	s.want(exitUsage, "composition T12 --as-of 03/04/2026", "--as-of")
	s.want(exitDone, "composition T12 --as-of 2026-03-01", "T12 is empty")
	s.book(work(ledger.KindLoss, marchAt(10, 8, 0), "", "", inVessel("B-17", "RED-25", -300), inAccount(ledger.AccountLoss, 300)))
	s.want(exitDone, "composition B-17", "below zero", "-75.000")
	tankTwelve(t).want(exitUsage, "composition T12 --by variety", "map them under `attributes`")
	newShelf(t).want(exitDone, "composition T12", "no events yet")
}

func TestOnlyATableFoldsTheSlightestLots(t *testing.T) {
	s := redBlend(t)
	for i := range 20 {
		s.book(work(ledger.KindReceive, marchAt(10, 8, i), "", "", inVessel("T12", fmt.Sprint("DROP-", i), 1), inAccount(ledger.AccountSupply, -1)))
	}
	s.want(exitDone, "composition T12", "20 lots under 0.1 %     20.000")
	s.want(exitDone, "trace --vessel T12", "6 smaller ones, in --csv")
	for _, line := range []string{"composition T12 --csv", "trace --vessel T12 --json"} {
		if got := s.want(exitDone, line); !strings.Contains(got, "DROP-0") || !strings.Contains(got, "DROP-19") {
			t.Errorf("`%s` leaves lots out: %s", line, got)
		}
	}
}

func TestRebuildThrowsTheCompositionsAway(t *testing.T) {
	s := redBlend(t)
	want := s.want(exitDone, "composition T12")
	s.tamper("projection.db.lineage", "UPDATE states SET contents = x'00'")
	s.want(exitDone, "composition T12", "T12 is empty")
	s.want(exitDone, "rebuild")
	if _, err := os.Stat(s.path("data/projection.db.lineage")); !os.IsNotExist(err) {
		t.Errorf("the file is still there: %v", err)
	}
	if got := s.want(exitDone, "composition T12"); got != want {
		t.Errorf("after a rebuild it is\n%swant\n%s", got, want)
	}
}

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/embedded"
	"github.com/cellarledger/cellarledger/translate"
)

func TestReviewListsFindings(t *testing.T) {
	newShelf(t).want(exitDone, "review", "no events yet")
	s := tankTwelve(t)
	s.want(exitDone, "review", "nothing to review")

	var batch sink.Batch
	for _, f := range []translate.Finding{
		{ID: "a", Kind: translate.Overfull, Time: marchAt(9, 8, 0), VesselID: "tanks/T12", Vessel: "T12", Seq: 10, Message: "T12 holds more than its capacity"},
		{ID: "b", Kind: translate.UnknownCode, Time: marchAt(5, 8, 0), Table: "operations", Key: "7", Message: `the code "PUMP" is not in kinds`},
	} {
		value, err := json.Marshal(f)
		s.check(err)
		batch.Entries = append(batch.Entries, sink.Entry{Key: "finding/" + f.ID, Value: value})
	}
	s.commit(batch)
	s.golden("review", "review", "review --json", "review --csv")
}

func TestReviewShowsAllThatNeedsAPersonWithTheMostLitresFirst(t *testing.T) {
	s := tankTwelve(t)
	for litres := ledger.Volume(1); litres <= 25; litres++ {
		gap := work(ledger.KindAdjust, marchAt(10, 12, 0), "", ledger.ReasonUnknown, inVessel("T2", "SYR-25", -litres), inAccount(ledger.AccountVariance, litres))
		gap.Basis = ledger.Unexplained
		s.book(gap) // Its seq is 14 more than its litres.
	}
	s.want(exitDone, "propose --explains 38 --litres 2 --reason leak --by jonas")
	s.want(exitDone, "propose --kind loss --from T12 --litres 22.5 --at now --rationale spill --by jonas")

	table := s.want(exitDone, "review", "T2 was 25.000 L short", "`cellar explain 39`", "And 4 more unexplained adjusts")
	rest := table
	for _, phrase := range []string{"25.000 L short", `"leak" as the reason`, "23.000 L short", "loss of 22.500 L", "22.000 L short", " 5.000 L short"} {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found || strings.Contains(table, "24.000 L short") {
			t.Fatalf("%q is out of place, or a gap is listed beside its proposal:\n%s", phrase, table)
		}
	}
	s.want(exitDone, "review --all", " 1.000 L short")
	for line, rows := range map[string]int{
		"review --json": 2, "review --csv": 3, "review --json --all": 26, "review --json --kind unexplained": 24, "review --json --all --proposer jonas": 2,
	} {
		if got := s.want(exitDone, line); strings.Count(got, "\n") != rows {
			t.Errorf("`%s` does not have %d lines:\n%s", line, rows, got)
		}
	}
	over := work(ledger.KindAdjust, marchAt(11, 12, 0), "", ledger.ReasonUnknown, inVessel("LEES", "GRE-25", 4), inAccount(ledger.AccountVariance, -4))
	over.Basis = ledger.Unexplained
	s.book(over).want(exitDone, "status", "2 proposals, and 26 unexplained adjusts, 325.000 L short and 4.000 L over")
	s.want(exitDone, "status --json", `"waiting":{"proposals":2,"unexplained_adjusts":26,"unexplained_litres_20c":329.000,`,
		`"unexplained_shortage_litres_20c":325.000,"unexplained_surplus_litres_20c":4.000}`)
}

func TestATankEmptiedSoonAfterItsOpeningIsProposedAsBottled(t *testing.T) {
	s := tankTwelve(t)
	soon := s.events[0].EventTime.Add(time.Minute)
	drain := work(ledger.KindAdjust, soon, "", ledger.ReasonUnknown, inVessel("T2", "SYR-25", -3000), inAccount(ledger.AccountVariance, 3000))
	drain.Basis = ledger.Unexplained
	dip := work(ledger.KindObserve, soon, "", "")
	dip.Reading = &ledger.Reading{VesselID: "tanks/T2", Vessel: "T2", Instrument: ledger.Dip, Book: 3000 * ledger.Litre}
	s.book(dip, drain).want(exitDone, "review --kind drain_to_zero", "Approve if it was bottled")
}

func TestAnApprovalThatIsInterruptedDoesNotCallItsProposalsPending(t *testing.T) {
	s := tankTwelve(t)
	s.want(exitDone, "propose --kind loss --from T12 --litres 22.5 --at now --rationale spill --by jonas")
	log, err := embedded.Open(s.path("data/ledger.db"))
	s.check(err)
	defer log.Close()
	deaf, err := log.Acquire(t.Context(), sink.Claim{Writer: "deaf", Holder: "test"})
	s.check(err)
	defer deaf.Close(t.Context())

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	go func() {
		defer interrupt()
		for range time.Tick(10 * time.Millisecond) {
			if waiting, err := deaf.Requests(ctx); len(waiting) > 0 || err != nil {
				return
			}
		}
	}()
	var stdout, stderr bytes.Buffer
	newApp(&stdout, &stderr).execute(ctx, s.args("approve --all --kind proposal --by mara"))
	if strings.Contains(stdout.String(), "pending") || !strings.Contains(stderr.String(), "No outcome was heard for 1 proposal") {
		t.Errorf("it says:\n%s%s", &stdout, &stderr)
	}
}

package web

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// The ledger's first event is of March. A corrected count then dates T1 from January,
// after a bottling had been booked at that very time.
func TestOpeningBalancesThatACountReplaced(t *testing.T) {
	t.Parallel()
	o := newOffice(t, t.TempDir(), nil)
	january, march := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC), time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	counted := ledger.Evidence{Origin: ledger.OriginFile, Request: "opening/1", CommitTime: january}
	move := func(kind ledger.Kind, at time.Time, evidence ledger.Evidence, outside ledger.Account, litres ledger.Volume) ledger.Event {
		return ledger.Event{Kind: kind, EventTime: at, Evidence: evidence, Postings: []ledger.Posting{
			{Account: ledger.AccountVessel, VesselID: "T1", Vessel: "T1", LotID: "1", Lot: "Mourvèdre", Volume: litres * ledger.Litre},
			{Account: outside, Volume: -litres * ledger.Litre},
		}}
	}
	first := move(ledger.KindOpeningBalance, march, counted, ledger.AccountOpening, 5000)
	first.Seq = 2
	reversal := first.Reversal()
	reversal.Reason, reversal.Evidence = "the count takes its place", counted
	o.begin(story{
		{Kind: ledger.KindDescribe, EventTime: march, Evidence: counted, Subject: &ledger.Subject{Type: ledger.SubjectVessel, ID: "T1", Name: "T1"}},
		first,
		move(ledger.KindBottle, january, ledger.Evidence{Origin: ledger.OriginPoll, Epoch: 1, Position: "poll 1", CommitTime: march}, ledger.AccountFinishedGoods, -900),
		reversal,
		move(ledger.KindOpeningBalance, january, counted, ledger.AccountOpening, 4940),
		{
			Kind: ledger.KindClose, EventTime: march, Operator: "Mara Keller", Evidence: ledger.Evidence{Origin: ledger.OriginPerson},
			Closing: &ledger.Closing{Period: ledger.PeriodOpening, From: january, Until: march},
		},
	})

	o.get("/").says("4,040 L", "No app", "T1 → finished goods").lacks("T1 → opening", "Stopped")
	o.get("/vessel?id=T1").says("Reversed by event 4", "Mourvèdre 100.00 %", "Unexplained 0 1,000 2,000") // The chart begins at zero.
	o.get("/trace?q=MOURVE%CC%80DRE").says("The wine of Mourvèdre")                                       // The accent is a character of its own.
	o.get("/event/3").says("a poll of the database at poll 1, seen 2026-03-10", "Reverse this event")
	o.get("/event/5").says("a file, of a count taken 2026-01-10").lacks("Reverse this event")
	o.get("/event/6").says("the opening balances are signed")
	o.get("/reports").says("Signed by Mara Keller", "No period has been closed", "January 2026")

	register := o.get("/reports/register.csv?period=2026-01").markup
	if got := regexp.MustCompile("opening_balance|bottle").FindAllString(register, -1); !slices.Equal(got, []string{"opening_balance", "bottle"}) {
		t.Errorf("the register has wine leave before it is there:\n%s", register)
	}
}

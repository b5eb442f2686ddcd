package web

import (
	"html"
	"regexp"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// twoMonths has a tank in each of two bonds. In February 2026 mara finds N1 7 L short. In the week
// of 2 March jonas finds N1 30 L short and then 4 L over, and S1 9 L short; mara explains 2 L and 5 L.
func twoMonths(t *testing.T) office {
	t.Parallel()
	o := newOffice(t, t.TempDir(), nil)
	var events story
	book := func(month time.Month, day int, e ledger.Event) {
		e.EventTime, e.Evidence = time.Date(2026, month, day, 9, 0, 0, 0, time.UTC), ledger.Evidence{Origin: ledger.OriginPoll, Epoch: 1, Position: "1"}
		events = append(events, e)
	}
	against := func(account ledger.Account, vessel string, litres ledger.Volume) []ledger.Posting {
		return []ledger.Posting{
			{Account: ledger.AccountVessel, VesselID: vessel, Vessel: vessel, Volume: litres * ledger.Litre}, {Account: account, Volume: -litres * ledger.Litre},
		}
	}
	for vessel, bond := range map[string]string{"N1": "North", "S1": "South"} {
		tank := &ledger.Subject{Type: ledger.SubjectVessel, ID: vessel, Name: vessel, Attributes: []ledger.Fact{{Name: "bond", Value: bond}}}
		book(2, 1, ledger.Event{Kind: ledger.KindDescribe, Subject: tank})
		book(2, 1, ledger.Event{Kind: ledger.KindOpeningBalance, Postings: against(ledger.AccountOpening, vessel, 1000)})
	}
	adjust := func(month time.Month, day int, operator, vessel string, litres ledger.Volume, reason string) {
		e := ledger.Event{Kind: ledger.KindAdjust, Operator: operator, Reason: reason, Postings: against(ledger.AccountVariance, vessel, litres)}
		if reason == ledger.ReasonUnknown {
			e.Basis = ledger.Unexplained
		}
		book(month, day, e)
	}
	adjust(2, 10, "mara", "N1", -7, ledger.ReasonUnknown)
	adjust(3, 2, "jonas", "N1", -30, ledger.ReasonUnknown)
	adjust(3, 4, "jonas", "N1", 4, ledger.ReasonUnknown)
	adjust(3, 8, "jonas", "S1", -9, ledger.ReasonUnknown)
	adjust(3, 9, "mara", "S1", -2, "meter")
	adjust(3, 10, "mara", "S1", 5, "meter")
	o.begin(events)
	return o
}

// follow opens the first link whose text begins with some words.
func (o office) follow(page shown, words string) shown {
	o.Helper()
	found := regexp.MustCompile(`<a href="([^"#]*)[^"]*">(?:<h2>)?` + regexp.QuoteMeta(words)).FindStringSubmatch(page.markup)
	if found == nil {
		o.Fatalf("%s has no link %q:\n%s", page.path, words, page.text())
	}
	return o.get(html.UnescapeString(found[1]))
}

func TestATileLeadsToItsOwnFigure(t *testing.T) {
	o := twoMonths(t)
	const march = "3 adjusts: 39.000 L short and 4.000 L over"
	o.follow(o.get("/habits?period=2026-03").says("39 L short and 4 L over"), "Unexplained").says(march).lacks("−7.000")
	o.follow(o.get("/losses?period=2026-03"), "Of that, unexplained").says(march)
	north := o.get("/losses?period=2026-03&where=bond%3Dnorth").says("with bond=North", "Opening stock 993.000", "Closing stock 967.000")
	o.follow(north, "Unexplained surplus").says("2 adjusts: 30.000 L short and 4.000 L over")
	o.follow(o.get("/losses?by=month&where=bond%3DSouth"), "2026-03").says("Opening stock 1,000.000", "Closing stock 994.000")
	o.get("/unexplained?period=2026-02&where=bond%3DSouth").says("Nothing of this is unexplained")
	o.follow(o.get("/?day=2026-03-20").says("30 L short 4 L over"), "Unexplained, 30 days").says(march)
	o.get("/unexplained").says("4 adjusts")
	o.get("/reports/ttb.csv?period=2026-03&where=bond%3DNorth").says("967.000", "bond=North")
}

func TestWeeksAndOperatorsLeadToTheirEvents(t *testing.T) {
	o := twoMonths(t)
	const week = "2 Mar to 8 Mar 2026"
	o.follow(o.get("/habits?by=week"), week).says(week, "3 events", "−30.000", "+4.000", "−9.000")
	o.follow(o.get("/habits?by=week&period=2026-03-03..2026-03-31"), "3 Mar to 8 Mar 2026").says("2 events").lacks("−30.000")
	o.follow(o.get("/losses?by=week"), week).says("Shortage −39.000")
	o.follow(o.get("/habits"), "mara").says("3 events", "−7.000")
	o.follow(o.get("/habits?period=2026-03").says("mara 2.000 5.000"), "mara").says("2 events", "−2.000", "+5.000")
}

func TestAWeekOrMonthEndsWithThePeriod(t *testing.T) {
	o := twoMonths(t)
	const rest = "period=2026-03-03..2026-03-31"
	o.follow(o.get("/losses?by=week&"+rest), "3 Mar to 8 Mar 2026").says("Shortage −9.000")
	o.follow(o.get("/losses?by=month&"+rest), "2026-03").says("Shortage −11.000")
	o.follow(o.get("/losses?by=week&period=2026-02..2026-03-02"), "2 Mar to 2 Mar 2026").says("Shortage −30.000")
}

package main

import (
	"encoding/hex"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// closes runs a close that books an event, and lets the test book on after it.
func (s *shelf) closes(arguments string) {
	s.t.Helper()
	s.want(exitDone, "close --by mara "+arguments, fmt.Sprint("is closed, by mara in event ", s.head.Seq+1))
	s.check((&app{configPath: s.path("cellar.yaml")}).withSite(func(at *site.Site) error {
		status, err := at.Log.Status(s.t.Context())
		s.head, s.events = status.Head, append(s.events, ledger.Event{})
		return err
	}))
}

func lateSpill() ledger.Event {
	return work(ledger.KindLoss, marchAt(20, 8, 0), "jonas", "burst hose", inVessel("T1", "SYR", -30), inAccount(ledger.AccountLoss, 30))
}

func TestAClosedPeriodStaysAsFiledUntilItIsAmended(t *testing.T) {
	s := exciseMonth(t)
	filedHash := s.head.Hash.String()
	open := s.want(exitDone, "report ttb --period 2026-03 --csv")
	s.closes("2026-03")
	asFiled := func(flags string) string {
		return s.want(exitDone, "report ttb --period 2026-03 --as-filed"+flags) + s.want(exitDone, "report register --period 2026-03 --as-filed"+flags)
	}
	filed := asFiled("")
	s.want(exitDone, "close 2026-03-01..2026-03-31 --by jonas", "was already closed, by mara in event 20", filedHash)
	s.want(exitDone, "close 2026-03 --amend --json", `"seq":20`, `"repeated":true`)
	s.want(exitDone, "report ttb --period 2026-03", "Nothing has amended it")

	s.book(lateSpill(), s.events[9].Reversal()).configure("site: hillside\ntimezone: America/Los_Angeles\ndata_dir: data")
	if asFiled("") != filed || s.want(exitDone, "report ttb --period 2026-03 --as-filed --csv") != open {
		t.Errorf("late events and new settings changed what was filed:\n%s", asFiled(""))
	}
	s.want(exitDone, "report register --period 2026-03", "burst hose", "undone by 22", "not those that it was closed with")
	s.want(exitDone, "report ttb --period 2026-03 --current --line 7", "press")
	s.want(exitDone, "report ttb --period 2026-04 --line 23", "lab") // April still begins where March ended.
	s.want(exitFailed, "close 2026-03", "with other figures", "--amend")
	if sheets := s.workbook("report ttb --period 2026-03").GetSheetList(); !slices.Equal(sheets, []string{"Form", "As amended", "Entries"}) {
		t.Errorf("the workbook has %q", sheets)
	}

	s.configure(exciseSite + exciseRules)
	s.want(exitDone, "report ttb --period 2026-04", "but line 31 was filed as")
	s.closes("2026-03 --amend")
	s.want(exitDone, "report ttb --period 2026-03", "in event 23", "Nothing has amended it")
	if april := s.want(exitDone, "report ttb --period 2026-04"); strings.Contains(april, "was filed as") || asFiled(" --seq 22") != filed {
		t.Errorf("after the amended filing:\n%s%s", april, asFiled(" --seq 22"))
	}
	s.want(exitDone, "verify --head "+strings.ToUpper(filedHash), "event 19 has the given hash", "2026-03 comes out as mara closed it in event 20")
}

func TestCloseTakesTheSeqOfThePrintedWorksheet(t *testing.T) {
	s := exciseMonth(t)
	s.book(lateSpill()).closes("2026-03 --seq 19")
	s.want(exitDone, "report ttb --period 2026-03 --line 30 --json", `"reason":"burst hose","amendment":true`)
}

func TestRulesLongerThanATextAreFiledWhole(t *testing.T) {
	s := exciseMonth(t)
	s.configure(exciseSite + exciseRules + fmt.Sprintf("    - {when: 'reason != \"%s\"', line: 16}", strings.Repeat("é€", 2000)))
	s.closes("2026-03")
	s.configure(exciseSite)
	s.want(exitDone, "report ttb --period 2026-03", "Removed for distilling material")
}

// filedLedger is a stored ledger, byte for byte. That of format 1 is exciseMonth, closed in event 20 and amended by two more.
// That of format 2 is twoBonds, closed. Every release must reproduce them, so never write them again.
func filedLedger(t *testing.T, format int) *shelf {
	s := newShelf(t).book()
	data, err := os.ReadFile(fmt.Sprintf("testdata/filed.v%d.hex", format))
	s.check(err)
	var values []string
	for _, line := range strings.Fields(string(data)) {
		record, err := hex.DecodeString(line)
		s.check(err)
		e, err := s.head.Follow(record)
		s.check(err)
		s.events, values = append(s.events, e), append(values, fmt.Sprintf("(%d, x'%s')", e.Seq, line))
	}
	s.commit(sink.Batch{Entries: ledgertest.State(s.events)})
	s.tamper("ledger.db", "INSERT INTO events VALUES "+strings.Join(values, ", "))
	s.tamper("ledger.db", "UPDATE status SET seq = ?, hash = ?, recorded_us = ?", s.head.Seq, s.head.Hash[:], s.head.RecordedTime.UnixMicro())
	return s
}

func TestAFilingOfFormatOneIsReproduced(t *testing.T) {
	s := filedLedger(t, 1)
	s.golden("filed", "report ttb --period 2026-03", "report register --period 2026-03")
	s.want(exitDone, "verify --head cf95240e477f69d70ec17ae56fd2a8c8883f6caff32a76a439eeeb3a56ff6f47", "2026-03 comes out as mara closed it")
	s.want(exitDone, "report ttb --period 2026-03 --current --line 30", "burst hose")
	s.want(exitDone, "close 2026-03 --by mara --seq 19", "was already closed")
}

func TestAFilingOfFormatTwoIsReproduced(t *testing.T) {
	s := filedLedger(t, 2)
	s.golden("filed.v2", "report ttb --period 2026-03", "report ttb --period 2026-03 --where bond=South")
	s.want(exitDone, "verify --head "+s.events[len(s.events)-1].PrevHash.String(), "2026-03 comes out as mara closed it")
}

func TestCloseRecordsWhatIsOpen(t *testing.T) {
	s := twoBonds(t)
	for _, at := range []time.Time{marchAt(20, 8, 0), marchAt(31, 23, 0)} { // The second is in April.
		gap := work(ledger.KindAdjust, at, "", ledger.ReasonUnknown, inVessel("N1", "SYR", -7), inAccount(ledger.AccountVariance, 7))
		gap.Basis = ledger.Unexplained
		s.book(gap)
	}
	open := fmt.Sprintf("1 unexplained adjust, 7.000 L short and 0.000 L over: event %d", s.head.Seq-1)
	s.want(exitDone, "close 2026-03 --by mara", "Still open", open)
	s.want(exitDone, "close 2026-03 --by mara --json", `"open":["`+open+`"]`)
	s.want(exitDone, "report register --period 2026-03", open)
}

func TestWorkInAFiledPeriodIsAFinding(t *testing.T) {
	s := twoBonds(t)
	s.closes("2026-03")
	findings := func() []string {
		return regexp.MustCompile(`"id":"(\w+)","kind":"filed_period"`).FindStringSubmatch(s.want(exitDone, "review --json"))
	}
	transfer := func(at time.Time) ledger.Event {
		return work(ledger.KindTransfer, at, "", "", inVessel("N1", "SYR", -10), inVessel("S1", "SYR", 10))
	}
	if s.book(transfer(marchAt(31, 23, 0))); findings() != nil {
		t.Error("April's work is a finding")
	}
	s.book(transfer(marchAt(20, 8, 0))).want(exitDone, "review", "1 event landed in 2026-03")
	s.want(exitDone, "reject --by mara "+findings()[1])
	if findings() != nil {
		t.Error("a finding that was dismissed is still there")
	}
	s.book(transfer(marchAt(21, 8, 0))).want(exitDone, "review", "2 events landed in 2026-03")

	// The whole cellar's figures are as they were, but each bond's form is amended.
	s.want(exitDone, "report ttb --period 2026-03", "Nothing has amended it")
	s.want(exitDone, "report ttb --period 2026-03 --where bond=South", "As amended")
	s.want(exitDone, "report ttb --period 2026-04 --where bond=South", "but line 31 was filed as")
	s.closes("2026-03 --amend")
	s.want(exitDone, "report ttb --period 2026-03 --where bond=South", "Nothing has amended it")
	if findings() != nil {
		t.Error("the finding outlasts the amended filing")
	}
}

func TestACorrectedVarietyLandsInThePeriodsThatHadTheLot(t *testing.T) {
	s := newShelf(t)
	s.configure(codedSite)
	april, june := onDay(10).AddDate(0, 1, 0), onDay(10).AddDate(0, 3, 0)
	s.now = june
	s.book(
		tankIn(onDay(1), "N1", "North"), tankIn(onDay(1), "N2", "North"), tankIn(onDay(1), "N3", "North"),
		lotOn(onDay(1), "SOLD", 13, "variety", "Syrah"), lotOn(onDay(1), "KEPT", 13, "variety", "Syrah"), lotOn(onDay(1), "LATER", 13),
		opens("N1", "SOLD", 500), opens("N2", "KEPT", 300),
		work(ledger.KindDispatch, onDay(9), "", "", inVessel("N1", "SOLD", -500), inAccount(ledger.AccountDispatch, 500)),
		work(ledger.KindReceive, april, "", "", inAccount(ledger.AccountSupply, -20), inVessel("N3", "LATER", 20)),
	)
	s.closes("2026-03")
	s.closes("2026-04")
	for _, c := range []struct {
		said    ledger.Event
		amended []string
	}{
		{lotOn(june, "KEPT", 13, "variety", "Syrah", "owner", "Bell"), nil},
		{lotOn(june, "SOLD", 13, "variety", "Malbec"), []string{"2026-03"}},
		{lotOn(june, "LATER", 13, "variety", "Malbec"), []string{"2026-04"}},
		{lotOn(june, "KEPT", 13, "variety", "Malbec", "owner", "Bell"), []string{"2026-03", "2026-04"}},
	} {
		queue := s.book(c.said).want(exitDone, "review")
		for _, period := range []string{"2026-03", "2026-04"} {
			amended := slices.Contains(c.amended, period)
			if strings.Contains(queue, "1 event landed in "+period) != amended {
				t.Errorf("after %+v, %s is amended: %t, but review says:\n%s", *c.said.Subject, period, amended, queue)
			}
			if amended {
				s.want(exitDone, "report register --period "+period, "Amended since it was closed")
				s.closes(period + " --amend")
			}
		}
		s.want(exitDone, "review", "There is nothing to review.")
	}
}

func TestAFilingThatDoesNotHoldIsNotShown(t *testing.T) {
	for _, c := range []struct{ fact, value, says string }{
		{"worksheets", "3", "a later one"},
		{"ledger_hash", strings.Repeat("0", 64), "had another hash"},
		{"ttb.dessert", "1=1.000 31=1.000", "does not come out as it was filed"},
		{"ttb.dessert", "99=1.000", "not a line"},
	} {
		s, closing := exciseMonth(t), filedLedger(t, 1).events[19]
		for i, fact := range closing.Evidence.Facts {
			switch fact.Name {
			case c.fact:
				closing.Evidence.Facts[i].Value = c.value
			case "ledger_hash":
				closing.Evidence.Facts[i].Value = s.head.Hash.String()
			}
		}
		hash := s.head.Hash.String()
		s.book(closing).want(exitFailed, "report ttb --period 2026-03", c.says)
		s.want(exitFailed, "verify --head "+hash, c.says)
	}
}

func TestVerifyHeadShowsALedgerRewrittenWithCare(t *testing.T) {
	filed := exciseMonth(t)
	head := "verify --head " + filed.head.Hash.String()
	filed.want(exitDone, head, "followed by 0 events")

	events := slices.Clone(filed.events)
	events[11].Reason = "spill"
	forged := newShelf(t)
	forged.want(exitFailed, head, "0 events")
	forged.now = filed.now
	forged.book(events...).want(exitDone, "verify")
	forged.want(exitFailed, head, "cut or rewritten")
	forged.want(exitUsage, head[:30], "64 hex digits")
}

func TestMistakesInClose(t *testing.T) {
	s := exciseMonth(t)
	s.want(exitUsage, "close", "PERIOD is missing")
	s.want(exitUsage, "close March", "not a period")
	s.want(exitUsage, "close 2026-03 --by=", "--by NAME")
	s.want(exitUsage, "close 2026-03 --by mara --seq 99", "ends at 19")
	s.want(exitFailed, "close 2999 --by mara", "has not ended")
	s.want(exitFailed, "close 2026-02 --by mara", "begins on 2026-03-01")
	s.want(exitFailed, "close 2026-03 --by mara --amend", "has not been closed")
	s.want(exitDone, "verify", "19 events")
}

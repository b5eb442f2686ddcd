package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// lossyQuarter is a first quarter whose ceilings can be worked out by hand. Wood
// holds 10,000 L throughout, since it is topped. The tank holds 20,000 L in
// January, 30,000 L in February and 20,000 L in March.
func lossyQuarter(t *testing.T, limits string) *shelf {
	s := newShelf(t)
	s.configure("site: hillside\ndata_dir: data\n" + limits)
	s.now = time.Date(2026, 4, 2, 12, 0, 0, 0, time.UTC)
	first := func(month time.Month) time.Time { return time.Date(2026, month, 1, 0, 0, 0, 0, time.UTC) }
	tank := func(litres ledger.Volume) ledger.Posting { return inVessel("T1", "SYR", litres) }
	wood := func(litres ledger.Volume) ledger.Posting { return inVessel("F1", "GRE", litres) }
	loss := func(litres ledger.Volume) ledger.Posting { return inAccount(ledger.AccountLoss, litres) }
	short := work(ledger.KindAdjust, first(3), "mara", "unknown", tank(-30), inAccount(ledger.AccountVariance, 30))
	short.Basis = ledger.Unexplained
	s.book(
		described("T1", ledger.Subject{Name: "T1", Class: "tank"}), described("F1", ledger.Subject{Name: "F1", Class: "foudre"}),
		work(ledger.KindOpeningBalance, first(1), "", "", tank(20_000), inAccount(ledger.AccountOpening, -20_000)),
		work(ledger.KindOpeningBalance, first(1), "", "", wood(10_000), inAccount(ledger.AccountOpening, -10_000)),
		work(ledger.KindReceive, first(2), "mara", "", tank(10_400), inAccount(ledger.AccountSupply, -10_500), loss(100)),
		work(ledger.KindRack, first(2), "jonas", "lees", tank(-400), loss(400)),
		work(ledger.KindTop, first(3), "jonas", "", tank(-150), wood(150), wood(-150), loss(150)),
		work(ledger.KindFilter, first(3), "jonas", "", tank(-50), loss(50)),
		work(ledger.KindBottle, first(3), "mara", "", tank(-9800), inAccount(ledger.AccountFinishedGoods, 9750), loss(50)),
		short,
		work(ledger.KindAdjust, first(3), "jonas", "=dip\x1b[2J", tank(10), inAccount(ledger.AccountVariance, -10)),
		work(ledger.KindRestate, first(3), "", "", tank(20), inAccount(ledger.AccountThermal, -20)),
		work(ledger.KindLoss, marchAt(20, 8, 0), "jonas", "wrong tank", tank(-5000), loss(5000)),
	)
	s.now = s.now.AddDate(0, 0, 3)
	return s.book(s.events[12].Reversal())
}

func TestCeilingsByHand(t *testing.T) {
	for _, c := range []struct {
		limits, flags string
		// Each is a ceiling's base, what it allows, what was lost and the verdict.
		want []string
	}{
		{"{jurisdiction: de}", "--period 2026-Q1", []string{
			"winemaking 10500.000 840.000 500.000 within", // 8 % of the receipt; 100 + 400
			"storagewood 10000.000 120.000 150.000 over",  // 0.4 % × 3 months
			"storagetank 23333.333 35.000 20.000 within",  // 0.05 % of 20,000 + 30,000 + 20,000; one dip gave back 10 of 30
			"bottling 9800.000 490.000 100.000 within",    // 5 %; here filtering is treatment
		}},
		{"{jurisdiction: fr}", "--period 2026-Q1", []string{
			"winemaking 10500.000 157.500 550.000 over",       // 1.5 %; 100 + 400 + 50
			"storagewood 10000.000 112.500 150.000 over_pace", // 4.5 % × a quarter of a year
			"storagetank 23333.333 40.833 20.000 within",      // 0.7 % × a quarter
			"bottling 9800.000 68.600 50.000 within",          // 0.7 %
		}},
		{"{jurisdiction: us}", "--period 2026-Q1", []string{
			"winemaking 0.000 0.000 770.000 no_base",      // nothing was fermented here
			"overall 40500.000 303.750 770.000 over_pace", // 3 % of 30,000 + 10,500 × a quarter
		}},
		{"{jurisdiction: us}\nreports: {lines: [{when: 'kind == \"receive\"', line: 2}]}", "--period 2026-Q1", []string{
			"winemaking 10500.000 630.000 770.000 over",   // 6 % of the cellar's own wine
			"overall 30000.000 225.000 770.000 over_pace", // 3 % of the opening stock × a quarter
		}},
		{"{jurisdiction: us}", "--period 2026-03 --known-at 2026-04-03", []string{
			"winemaking 0.000 0.000 5270.000 no_base",
			"overall 40000.000 100.000 5270.000 over", // 3 % × a twelfth; the 5,000 L are not yet reversed
		}},
		{"{jurisdiction: de}", "--period 2026-02-01..2026-02-14 --class foudre", []string{
			"winemaking 0.000 0.000 0.000 within",
			"storagewood 10000.000 20.000 0.000 within", // 0.4 % × half a month
			"storagetank 0.000 0.000 0.000 within",
			"bottling 0.000 0.000 0.000 within",
		}},
		{"{jurisdiction: own, losses: [{stage: overall, share: 1%, per: month}, {stage: storage, share: 0.3%, per: month}]}", "--period 2025..2026-03", []string{
			"storage 33333.333 300.000 170.000 within",  // 0.3 % of 30,000 + 40,000 + 30,000, and nothing for 2025
			"overall 36833.333 1105.000 770.000 within", // 1 % of 30,000 + 40,500 + 40,000
		}},
	} {
		var got []string
		for line := range strings.Lines(lossyQuarter(t, "limits: "+c.limits).want(exitDone, "losses --by ceiling --json "+c.flags)) {
			var row struct {
				Stage, Material, Verdict string
				Base                     ledger.Volume `json:"base_litres_20c"`
				Allowed                  ledger.Volume `json:"allowed_litres_20c"`
				Lost                     ledger.Volume `json:"lost_litres_20c"`
			}
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(row.Stage+row.Material+" ", row.Base, row.Allowed, row.Lost, " "+row.Verdict))
		}
		if got, want := strings.Join(got, "\n"), strings.Join(c.want, "\n"); got != want {
			t.Errorf("%s %s:\n%s\nwant\n%s", c.limits, c.flags, got, want)
		}
	}
}

// Juice is in neither base until it is wine, and what it loses before then is no loss of wine.
func TestUSCeilingsLeaveJuiceOut(t *testing.T) {
	s := newShelf(t)
	s.configure("site: hillside\ndata_dir: data\nlimits: {jurisdiction: us}\nreports: {classes: [{when: 'lot.name == \"MUST\"', class: juice}]}\n")
	s.now = marchAt(33, 12, 0)
	s.book(
		describedLot("MUST", "Syrah", "2025"), describedLot("SYR", "Syrah", "2025"),
		work(ledger.KindOpeningBalance, marchAt(1, 0, 0), "", "", inVessel("T2", "OLD", 4000), inAccount(ledger.AccountOpening, -4000)),
		work(ledger.KindReceive, marchAt(2, 8, 0), "", "", inVessel("T3", "BOUGHT", 2000), inAccount(ledger.AccountSupply, -2000)),
		work(ledger.KindReceive, marchAt(2, 8, 0), "", "", inVessel("T1", "MUST", 11_000), inAccount(ledger.AccountSupply, -11_000)),
		work(ledger.KindRack, marchAt(3, 8, 0), "", "", inVessel("T1", "MUST", -1000), inAccount(ledger.AccountLoss, 1000)),
		work(ledger.KindRelabel, marchAt(9, 8, 0), "", "", inVessel("T1", "MUST", -10_000), inVessel("T1", "SYR", 10_000)),
		work(ledger.KindRack, marchAt(20, 8, 0), "", "", inVessel("T1", "SYR", -100), inAccount(ledger.AccountLoss, 100)),
	)
	s.want(exitDone, "losses --period 2026-03 --by ceiling --csv", ",10000.000,600.000,100.000,within", ",6000.000,15.000,100.000,over_pace")
}

// The story is that of twoBonds. North opens with 5,300 L, sends 2,000 and 100 L south and loses 10 L on the
// way, and then its tank of 300 L passes to South, which also buys 20 L and ships 499 L.
func TestEachBondHasItsLossesAndItsCeiling(t *testing.T) {
	s := twoBonds(t)
	s.configure(codedSite + "limits: {jurisdiction: us}\n")
	for flags, want := range map[string]string{
		"--where bond=North":                    "opening=5300 transferring=10 moved_out=2400 closing=2890; base=5300 lost=10",
		"--where bond=South":                    "opening=1000 received=20 moved_in=2400 dispatched=499 closing=2921; base=3400 lost=0",
		"--where bond=North --as-of 2026-03-04": "opening=5300 transferring=10 moved_out=2100 closing=3190; base=5300 lost=10",
		"--where bond=North --as-of 2026-03-05": "opening=5300 transferring=10 moved_out=2400 closing=2890; base=5300 lost=10",
		"--where bond=South --from 2026-03-06":  "opening=3400 received=20 dispatched=499 closing=2921; base=3400 lost=0",
		"--where owner=Bell":                    "opening=1300 received=20 moved_in=100 moved_out=1420; base=1400 lost=0",
		"--where bond=South --lot SYR":          "moved_in=2000 dispatched=499 closing=1501; base=2000 lost=0",
		"--vessel S1":                           "moved_in=2000 dispatched=499 closing=1501; base=2000 lost=0",
	} {
		var steps []string
		var row struct {
			Step, Stage string
			Litres      float64 `json:"litres_20c"`
			Base        float64 `json:"base_litres_20c"`
			Lost        float64 `json:"lost_litres_20c"`
		}
		for line := range strings.Lines(s.want(exitDone, "losses --json "+flags)) {
			s.check(json.Unmarshal([]byte(line), &row))
			if row.Litres != 0 {
				steps = append(steps, fmt.Sprintf("%s=%g", row.Step, row.Litres))
			}
		}
		_, overall, _ := strings.Cut(s.want(exitDone, "losses --json --by ceiling "+flags), "\n")
		s.check(json.Unmarshal([]byte(overall), &row))
		if got := fmt.Sprintf("%s; base=%g lost=%g", strings.Join(steps, " "), row.Base, row.Lost); got != want {
			t.Errorf("losses %s gives\n%s, want\n%s", flags, got, want)
		}
	}
	s.want(exitDone, "losses --where bond=north --by week", "bond=North, in litres")
	s.want(exitUsage, "losses --where bond=Nort", `did you mean "North"`)

	at := s.serve()
	_, byAPI := at.fetch(http.MethodGet, "/api/v1/losses?where=bond%3DNorth", "")
	_, byMCP := at.fetch(http.MethodPost, "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"losses","arguments":{"where":["bond=North"]}}}`)
	for _, reply := range []string{byAPI, byMCP} {
		if !strings.Contains(reply, ":2890") {
			t.Errorf("North does not close with 2,890 L in %s", reply)
		}
	}
}

func TestABondsWaterfallClosesWithItsBalance(t *testing.T) {
	s := twoBonds(t)
	total := func(line, step string) (sum ledger.Volume) {
		for text := range strings.Lines(s.want(exitDone, line)) {
			var row struct {
				Step   string
				Litres ledger.Volume `json:"litres_20c"`
			}
			s.check(json.Unmarshal([]byte(text), &row))
			if row.Step == step {
				sum += row.Litres
			}
		}
		return sum
	}
	for _, filter := range []string{"bond=South", "owner=Ames", "owner=Bell --where bond=North"} {
		for day := 3; day <= 9; day++ {
			flags := fmt.Sprintf("--json --as-of 2026-03-%02d --where %s", day, filter)
			if got, want := total(fmt.Sprintf("losses --from 2026-03-%02d %s", day-1, flags), "closing"), total("balance "+flags, ""); got != want {
				t.Errorf("losses %s closes with %s, and the balance is %s", flags, got, want)
			}
		}
	}
}

func TestDipsCancelAndTypedWineIsHandled(t *testing.T) {
	s := newShelf(t)
	s.configure("site: hillside\ndata_dir: data\nlimits: {jurisdiction: de}\n")
	s.now = marchAt(33, 12, 0)
	read := func(day int, vessel string, gap ledger.Volume) {
		s.book(work(ledger.KindAdjust, marchAt(day, 8, 0), "", "dip", inVessel(vessel, "SYR", gap), inAccount(ledger.AccountVariance, -gap)))
	}
	read(1, "T1", 2500)
	read(1, "T2", 2500)
	for day := 2; day < 22; day += 2 {
		read(day, "T1", -20)
		read(day+1, "T1", 20)
	}
	// Neither another vessel's dip nor a typed-in volume makes a shortage good.
	read(23, "T1", 9)
	read(24, "T2", -7)
	read(25, "T2", 1000)
	s.want(exitDone, "losses --period 2026-03", "Of 6,000.000 L handled, 207.000 L are gone", "6,000.000 L were typed in", "leaves out 200.000 L")
	s.want(exitDone, "losses --period 2026-03 --by ceiling --json", `"lost_litres_20c":7.000`, `"cancelled_litres_20c":200.000`)
	s.want(exitDone, "losses --from 2026-03-02 --vessel T1", "Of 2,500.000 L handled", "leaves out 200.000 L")
}

func TestLossesOutput(t *testing.T) {
	lossyQuarter(t, "limits: {jurisdiction: de}").golden("losses",
		"losses --period 2026-Q1", "losses --period 2026-03 --lot syr --unit hL", "losses --by lot", "losses --by class --unit gal", "losses --by month",
		"losses --period 2026-Q1 --csv", "losses --by lot --json --vessel F1", "losses --period 2026-Q1 --by ceiling --csv", "losses --period 2027")
}

func TestLossNoteExplainsVerdicts(t *testing.T) {
	s := lossyQuarter(t, "limits: {jurisdiction: us}")
	s.want(exitDone, "losses --period 2026-03", "0.083 years", "is for a whole year", "no wine in this period to hold 270.000 L against")
}

func TestLossOfSplitMovement(t *testing.T) {
	s := newShelf(t)
	blend := work(ledger.KindBlend, marchAt(2, 8, 0), "", "", inVessel("T1", "MIX", 59_400), inAccount(ledger.AccountLoss, 600))
	for i := range 600 {
		blend.Postings = append(blend.Postings, inVessel(fmt.Sprint("B", i), []string{"GRE", "SYR"}[i/300], -100))
	}
	blend.ID = "blend"
	for _, part := range ledger.Split(blend) {
		part.ID = ""
		s.book(part)
	}
	for _, lot := range []string{"GRE", "SYR"} {
		s.want(exitDone, "losses --csv --lot "+lot, "blending,loss,-1,300.000,-300.000,0.000,1,1\n")
	}
	s.want(exitDone, "habits --json", `"entries":1,`)
}

func TestLossesBadInput(t *testing.T) {
	s := lossyQuarter(t, "")
	for line, phrase := range map[string]string{
		"losses --by lots":                            `did you mean "lot"?`,
		"losses --by period":                          "week, month, quarter, year",
		"habits --by lot":                             "reason, vessel, operator, week",
		"losses --lot GRF":                            `the nearest names are GRE`,
		"losses --vessel T11":                         "nearest names are T1",
		"losses --class barrel":                       "there are foudre, tank",
		"losses --period 03/04/2026":                  "ambiguous",
		"habits --from 1.2.2026":                      "ambiguous",
		"losses --period 2026 --as-of 2026-03-01":     "does not go with",
		"habits --from 2026-03-02 --as-of 2026-03-01": "--from is after --as-of",
	} {
		s.want(exitUsage, line, phrase)
	}
	s.want(exitDone, "losses", "jurisdiction: de")
	s.want(exitUsage, "losses --known-at 2026-03-31", "recorded nothing by then")
	s.want(exitUsage, "habits --known-at 2026-03-31", "recorded nothing by then")
	lossyQuarter(t, "limits: {jurisdiction: it}").want(exitDone, "losses --by ceiling", `no built-in ceilings for "it"`)
}

// The bridge is away until April, and records it all then.
func TestHabitsOutput(t *testing.T) {
	s := newShelf(t)
	s.now = marchAt(33, 12, 0)
	entry := func(kind ledger.Kind, basis ledger.Basis, day, hoursLater int, operator, reason, vessel string, litres ledger.Volume) ledger.Event {
		e := work(kind, marchAt(day, 8, 0), operator, reason, inVessel(vessel, "GRE", litres), inAccount(ledger.AccountVariance, -litres))
		e.Basis, e.Evidence.CommitTime = basis, marchAt(day, 8+hoursLater, 0)
		return e
	}
	s.book(
		work(ledger.KindOpeningBalance, marchAt(1, 0, 0), "", "", inVessel("T1", "GRE", 5000), inAccount(ledger.AccountOpening, -5000)),
		entry(ledger.KindAdjust, ledger.Unexplained, 2, 1, "mara", "unknown", "T1", -60),
		entry(ledger.KindAdjust, ledger.Unexplained, 3, 0, "", "unknown", "T2", 25),
		entry(ledger.KindAdjust, ledger.Stated, 10, 30, "jonas", "=leak\x1b[2J", "T1", -12),
		entry(ledger.KindRack, ledger.Stated, 11, 9*24, "jonas", "lees", "T2", 1),
		entry(ledger.KindAdjust, ledger.Unexplained, 17, 2, "mara", "unknown", "T1", -900),
	)
	s.book(s.events[5].Reversal()).golden("habits", "habits", "habits --by week --unit hL", "habits --by reason --csv", "habits --period 2026-W11 --by operator --json")
}

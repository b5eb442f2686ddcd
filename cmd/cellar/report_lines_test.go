package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

const codedSite = exciseSite + `operations:
  - {table: jobs, kind: Task, from: from_tank, to: to_tank, volume: litres}
`

func onDay(n int) time.Time { return marchAt(n, 8, 0) }

func describes(of ledger.SubjectType, at time.Time, name string, alcohol float64, attributes ...string) ledger.Event {
	subject := &ledger.Subject{Type: of, ID: name, Name: name}
	if of == ledger.SubjectLot {
		subject.Alcohol = &alcohol
	} else {
		subject.ID = inVessel(name, "", 0).VesselID
	}
	for pair := range slices.Chunk(attributes, 2) {
		subject.Attributes = append(subject.Attributes, ledger.Fact{Name: pair[0], Value: pair[1]})
	}
	return ledger.Event{Kind: ledger.KindDescribe, EventTime: at, Subject: subject}
}

func lotOn(at time.Time, name string, alcohol float64, attributes ...string) ledger.Event {
	return describes(ledger.SubjectLot, at, name, alcohol, attributes...)
}

func tankIn(at time.Time, name, bond string) ledger.Event {
	return describes(ledger.SubjectVessel, at, name, 0, "bond", bond, "group", name[:1])
}

func opens(vessel, lot string, litres ledger.Volume) ledger.Event {
	return work(ledger.KindOpeningBalance, onDay(1), "", "", inVessel(vessel, lot, litres), inAccount(ledger.AccountOpening, -litres))
}

func coded(code string, e ledger.Event) ledger.Event {
	e.Evidence.Rows = []ledger.Row{{Role: ledger.RoleOperation, Table: "jobs", Key: "1", Columns: []ledger.Column{{Name: "task", After: code}}}}
	return e
}

// wantForm compares March's litres, as in "table 1=2000 31=2000; dessert 4=50 31=50".
func (s *shelf) wantForm(flags, want string) {
	s.t.Helper()
	lines := map[string]string{}
	for row := range strings.Lines(s.want(exitDone, "report ttb --period 2026-03 --json "+flags)) {
		var f struct {
			Line   int
			Class  string
			Litres float64 `json:"litres_20c"`
		}
		s.check(json.Unmarshal([]byte(row), &f))
		if f.Litres != 0 && f.Line != 12 && f.Line != 32 {
			lines[f.Class] += fmt.Sprintf(" %d=%g", f.Line, f.Litres)
		}
	}
	var got []string
	for _, class := range []string{"table", "dessert", "strong"} {
		if lines[class] != "" {
			got = append(got, class+lines[class])
		}
	}
	if strings.Join(got, "; ") != want {
		s.t.Errorf("the form %s is\n%s, want\n%s", flags, strings.Join(got, "; "), want)
	}
}

func TestEachKindOfWorkHasItsLines(t *testing.T) {
	spirits := func(day int, vessel string) ledger.Event {
		return work(ledger.KindBlend, onDay(day), "", "", inVessel("T9", "ALC", -50), inVessel(vessel, "MUS", 50))
	}
	added := func(vessel, note string) ledger.Event {
		return work(ledger.KindReceive, onDay(5), "", note, inAccount(ledger.AccountSupply, -50), inVessel(vessel, "MUS", 50))
	}
	lost := func(note string) ledger.Event {
		return work(ledger.KindLoss, onDay(5), "", note, inVessel("T1", "MUS", -20), inAccount(ledger.AccountLoss, 20))
	}
	const fortified = "table 1=3000 19=2000 25=1000; dessert 4=2050 11=1000 31=3050"
	for name, c := range map[string]struct {
		events []ledger.Event
		want   string
	}{
		"a spill":   {[]ledger.Event{lost("spill")}, "table 1=3000 30=20 31=2980"},
		"a theft":   {[]ledger.Event{lost("Stolen overnight")}, "table 1=3000 29=20 31=2980"},
		"by a rule": {[]ledger.Event{coded("X7", lost(""))}, "table 1=3000 29=20 31=2980"},
		"a racking": {[]ledger.Event{
			work(ledger.KindRack, onDay(5), "", "", inVessel("T1", "MUS", -2000), inVessel("T3", "MUS", 1960), inAccount(ledger.AccountLoss, 40)),
		}, "table 1=3000 30=40 31=2960"},
		"spirits, within the class":      {[]ledger.Event{spirits(5, "T1")}, "table 1=3000 4=2050 19=2000 31=3050"},
		"spirits, and then the analysis": {[]ledger.Event{spirits(5, "T1"), lotOn(onDay(7), "MUS", 18)}, fortified},
		"the alcohol, and then spirits":  {[]ledger.Event{lotOn(onDay(5), "MUS", 18), spirits(5, "T1")}, fortified},
		"spirits, tank by tank": {
			[]ledger.Event{spirits(5, "T1"), spirits(6, "T2"), lotOn(onDay(7), "MUS", 18)}, "table 1=3000 19=3000; dessert 4=3100 31=3100",
		},
		"spirits, into a new lot": {[]ledger.Event{
			lotOn(onDay(5), "PORT", 19),
			work(ledger.KindBlend, onDay(5), "", "", inVessel("T9", "ALC", -50), inVessel("T1", "MUS", -2000), inVessel("T3", "PORT", 2050)),
		}, "table 1=3000 19=2000 31=1000; dessert 4=2050 31=2050"},
		"sweetening, by its code":    {[]ledger.Event{coded("SWEETEN", added("T1", ""))}, "table 1=3000 3=2050 18=2000 31=3050"},
		"sweetening, by a rule":      {[]ledger.Event{coded("X3", added("T1", ""))}, "table 1=3000 3=2050 18=2000 31=3050"},
		"water, by its note":         {[]ledger.Event{added("T2", "water addition")}, "table 1=3000 6=1050 21=1000 31=3050"},
		"wine that was bought":       {[]ledger.Event{added("T1", "fortified wine from Ames")}, "table 1=3000 7=50 31=3050"},
		"wine bought for sweetening": {[]ledger.Event{added("T3", "for sweetening")}, "table 1=3000 7=50 31=3050"},
		"a typo that is put back":    {[]ledger.Event{lotOn(onDay(5), "MUS", 19), lotOn(onDay(5).Add(9*time.Second), "MUS", 15)}, "table 1=3000 31=3000"},
		"a typo that is replaced": {
			[]ledger.Event{lotOn(onDay(5), "MUS", 23), lotOn(onDay(5).Add(9*time.Second), "MUS", 17)}, "table 1=3000 25=3000; dessert 11=3000 31=3000",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShelf(t)
			s.configure(codedSite + `reports: {lines: [{when: 'code == "X7"', line: 29}, {when: 'code == "X3"', line: 3}]}`)
			s.book(lotOn(onDay(1), "MUS", 15), lotOn(onDay(1), "ALC", 96), opens("T1", "MUS", 2000), opens("T2", "MUS", 1000), opens("T9", "ALC", 500))
			s.book(c.events...).wantForm("", c.want)
		})
	}
}

// twoBonds is a March in which wine passes between two bonds and two owners in every way.
func twoBonds(t *testing.T) *shelf {
	s := newShelf(t)
	s.configure(codedSite)
	s.now = marchAt(31, 23, 30)
	shipped := work(ledger.KindDispatch, onDay(9), "", "", inVessel("S1", "SYR", -499), inAccount(ledger.AccountDispatch, 499))
	shipped.Evidence.Facts = []ledger.Fact{{Name: "factor", Value: "0.9980000000"}}
	return s.book(
		tankIn(onDay(1), "N1", "North"), tankIn(onDay(1), "N2", "North"), tankIn(onDay(1), "S1", "South"), tankIn(onDay(1), "S2", "south"),
		lotOn(onDay(1), "SYR", 13, "owner", "Ames"), lotOn(onDay(1), "ZIN", 17, "owner", "Bell"),
		opens("N1", "SYR", 5000), opens("N2", "ZIN", 300), opens("S2", "ZIN", 1000),
		work(ledger.KindTransfer, onDay(3), "", "", inVessel("N1", "SYR", -2010), inVessel("S1", "SYR", 2000), inAccount(ledger.AccountLoss, 10)),
		work(ledger.KindBlend, onDay(4), "", "", inVessel("N1", "SYR", -100), inVessel("S2", "ZIN", 100)),
		tankIn(onDay(5), "N2", "South"),
		lotOn(onDay(6), "SYR", 31, "owner", "Ames"), lotOn(onDay(6).Add(time.Minute), "SYR", 13, "owner", "Ames"),
		coded("H2O", work(ledger.KindReceive, onDay(7), "", "", inAccount(ledger.AccountSupply, -20), inVessel("S2", "ZIN", 20))),
		lotOn(onDay(8), "ZIN", 17, "owner", "Ames"),
		shipped,
	)
}

func TestEachBondAndOwnerHasAForm(t *testing.T) {
	s := twoBonds(t)
	s.wantForm("", "table 1=5000 15=499 20=100 30=10 31=4391; dessert 1=1300 5=100 6=1120 21=1100 31=1420")
	s.wantForm("--where bond=North", "table 1=5000 15=2100 30=10 31=2890; dessert 1=300 15=300")
	s.wantForm("--where BOND=SOUTH", "table 7=2100 15=499 20=100 31=1501; dessert 1=1000 5=100 6=1120 7=300 21=1100 31=1420")
	s.wantForm("--where owner=Bell", "table 7=100 20=100; dessert 1=1300 5=100 6=1120 15=1420 21=1100")
	s.wantForm("--where lot.owner=Ames --where vessel.bond=North", "table 1=5000 15=2100 30=10 31=2890")
	s.want(exitDone, "report register --period 2026-03 --where bond=North", "Only the wine with bond=North", "to bond=South", "2,890.000")
	s.want(exitDone, "report ttb --period 2026-03 --where bond=North --csv", ",where,", ",bond=North,")

	for flags, want := range map[string]string{
		"--where bond=North":                      "N1=2890",
		"--where bond=North --as-of 2026-03-04":   "N1=2890 N2=300",
		"--where owner=Bell --as-of 2026-03-07":   "N2=300 S2=1120",
		"--where owner=Bell":                      "",
		"--by group":                              "N=3190 S=2621",
		"--by bond --as-of 2026-03-02 --lot SYR":  "North=5000",
		"--where bond=South --by owner --lot ZIN": "Ames=1420",
	} {
		var got []string
		for row := range strings.Lines(s.want(exitDone, "balance --json "+flags)) {
			var b struct {
				Vessel, Value string
				Litres        float64 `json:"litres_20c"`
			}
			s.check(json.Unmarshal([]byte(row), &b))
			got = append(got, fmt.Sprintf("%s=%g", b.Vessel+b.Value, b.Litres))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("balance %s gives %q, want %q", flags, got, want)
		}
	}
	s.book(opens("X1", "SYR", 40)).want(exitDone, "report ttb --period 2026-03 --where bond=North", "40.000 L on hand at the end had no bond")
	for flags, says := range map[string]string{
		"bond": "such as bond=North", "bnd=North": `did you mean "bond"`, "bond=Nort": `did you mean "North"`, "bond=North --where bond=South": "twice",
	} {
		s.want(exitUsage, "report ttb --period 2026-03 --where "+flags, says)
	}
}

func TestTheAppsOwnFigureReachesEveryReader(t *testing.T) {
	s := twoBonds(t)
	const note = "Line 15 of table is 131.82 at 20 °C, and 132.09 (500.000 L) by the app's own figures."
	s.want(exitDone, "report ttb --period 2026-03", note)
	s.want(exitDone, "report ttb --period 2026-03 --json", `"app_gallons":132.09,"app_litres":500.000`)
	s.want(exitDone, "report ttb --period 2026-03 --line 15", "APP'S GALLONS", "132.09")
	s.want(exitDone, "report register --period 2026-03 --json", `"app_litres":500.000`)
	for _, flags := range []string{"", " --entries"} {
		records, err := csv.NewReader(strings.NewReader(s.want(exitDone, "report ttb --period 2026-03 --csv"+flags))).ReadAll()
		s.check(err)
		if at := slices.Index(records[0], "notes"); at < 0 || records[1][at] != note {
			t.Errorf("the CSV begins with %q", records[:2])
		}
	}
}

// 10,000 gallons are 37,854.118 L, and those times 0.26417 are 9,999.922.
func TestACellarThatCountsInGallonsGetsThemBack(t *testing.T) {
	const own, converted = `"gallons":10000.00,`, `"gallons":9999.92,`
	const tanks = "volumes: [{table: tanks, vessel: id, volume: v%s}]\n"
	for settings, want := range map[string]string{
		"":                                converted,
		"display_unit: gal\n":             own,
		fmt.Sprintf(tanks, ", unit: gal"): own,
		fmt.Sprintf(tanks, "") + "display_unit: gal\n":                 converted,
		fmt.Sprintf(tanks, ", unit_column: u") + "display_unit: gal\n": own,
	} {
		s := newShelf(t)
		s.configure(exciseSite + settings)
		opening := opens("T1", "SYR", 0)
		opening.Postings[0].Volume, opening.Postings[1].Volume = 37_854_118, -37_854_118
		s.book(opening).want(exitDone, "report ttb --period 2026-03 --json", want)
		s.want(exitDone, "report ttb --period 2026-03 --line 31 --json", want)
		s.want(exitDone, "close 2026-03 --by mara")
		s.configure(exciseSite + "display_unit: hL\n")
		s.want(exitDone, "report ttb --period 2026-03 --as-filed --json", want)
	}
}

func TestTheRegisterKeepsProtectedOriginsApart(t *testing.T) {
	for _, c := range []struct{ aop, igp []string }{
		{[]string{"A", "appellation", "Ventoux"}, []string{"B", "appellation", "Vaucluse"}},
		{[]string{"A", "signe", "AOP"}, []string{"B", "signe", "IGP"}},
		{[]string{"Rouge AOP"}, []string{"Rouge IGP"}},
	} {
		s := newShelf(t)
		for i, lot := range [][]string{c.aop, c.igp} {
			s.book(lotOn(onDay(1), lot[0], 13, append(lot[1:], "variety", "Syrah")...), opens(fmt.Sprint("T", i), lot[0], 100))
		}
		if register := s.want(exitDone, "report register --period 2026-03"); strings.Count(register, "Brought forward") != 2 {
			t.Errorf("%q and %q are one account:\n%s", c.aop, c.igp, register)
		}
		s.configure(exciseSite + "reports: {accounts: [variety]}")
		s.want(exitDone, "report register --period 2026-03", "200.000")
	}
}

func TestFortifiedWineNamesItsNewClassWhicheverRowCameFirst(t *testing.T) {
	for _, analysed := range []time.Time{onDay(5).Add(-time.Hour), onDay(7)} {
		s := newShelf(t)
		s.configure(codedSite)
		s.book(lotOn(onDay(1), "MUS", 15), opens("T1", "MUS", 2000), lotOn(analysed, "MUS", 18),
			coded("FORT", work(ledger.KindReceive, onDay(5), "", "", inAccount(ledger.AccountSupply, -50), inVessel("T1", "MUS", 50))))
		s.wantForm("", "table 1=2000 19=2000; dessert 4=2050 31=2050")
		if used := s.want(exitDone, "report ttb --period 2026-03 --line 19", "to dessert"); strings.Contains(used, "to table") {
			t.Errorf("with the alcohol of %s, line 19 is\n%s", analysed, used)
		}
	}
}

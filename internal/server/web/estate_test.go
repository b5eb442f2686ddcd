package web

import (
	"encoding/csv"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

const longName = "Barrique François Frères Allier 2026-0"

// estate has three tanks, and barrels 1 to 70 with 200 L each, of which the first 40 are in Stack A and the next 25 in Stack B.
// Barrel 40 was in Stack B until five days ago. Its wine is the lot CDP-25, which came in 6,000 L more that went out
// as 20 bottlings of 100 L and 18 dispatches of 50 L, one of each a day until two days ago.
func estate(t *testing.T) office {
	t.Parallel()
	o := newOffice(t, t.TempDir(), nil)
	var events story
	book := func(daysAgo int, e ledger.Event) {
		e.EventTime = time.Now().In(o.site.Config.Location).AddDate(0, 0, -daysAgo).UTC().Truncate(time.Second)
		e.Evidence = ledger.Evidence{Origin: ledger.OriginLog, Epoch: 1, Position: "0/1"}
		events = append(events, e)
	}
	describe := func(daysAgo int, s ledger.Subject, pairs ...string) {
		for i := 0; i < len(pairs); i += 2 {
			s.Attributes = append(s.Attributes, ledger.Fact{Name: pairs[i], Value: pairs[i+1]})
		}
		s.ID = s.Name
		book(daysAgo, ledger.Event{Kind: ledger.KindDescribe, Subject: &s})
	}
	vessel := func(name, class string, litres ledger.Volume) ledger.Subject {
		return ledger.Subject{Type: ledger.SubjectVessel, Name: name, Class: class, Capacity: new(litres * ledger.Litre)}
	}
	move := func(daysAgo int, kind ledger.Kind, account ledger.Account, vessel, lot string, litres ledger.Volume) {
		book(daysAgo, ledger.Event{Kind: kind, Postings: []ledger.Posting{
			{Account: ledger.AccountVessel, VesselID: vessel, Vessel: vessel, LotID: lot, Lot: lot, Volume: litres * ledger.Litre},
			{Account: account, Volume: -litres * ledger.Litre},
		}})
	}
	describe(30, ledger.Subject{Type: ledger.SubjectLot, Name: "CDP-25"}, "variety", "Grenache", "area", "Châteauneuf-du-Pape")
	describe(30, ledger.Subject{Type: ledger.SubjectLot, Name: "Rosé"}, "variety", "Mourvèdre", "area", "Tavel, Gard", "owner", "Tavel, Gard")
	describe(30, ledger.Subject{Type: ledger.SubjectLot, Name: "Mourvedre 2"}, "variety", "MOURVEDRE", "colour", "rosé")
	for _, name := range []string{"TK-12", "Tank 013", "=T120"} {
		describe(30, vessel(name, "tank", 10_000))
	}
	for n := 1; n <= 70; n++ {
		name, group := fmt.Sprintf("B-%03d", n), []string{"group", "Stack A"}
		switch {
		case n > 68:
			name, group = fmt.Sprint(longName, n), nil
		case n > 65:
			group = nil
		case n >= 40:
			group[1] = "Stack B"
		}
		describe(30, vessel(name, "barrel", 225), group...)
		move(30, ledger.KindOpeningBalance, ledger.AccountOpening, name, "CDP-25", 200)
	}
	move(25, ledger.KindReceive, ledger.AccountSupply, "TK-12", "CDP-25", 6000)
	move(25, ledger.KindReceive, ledger.AccountSupply, "Tank 013", "Rosé", 700)
	move(25, ledger.KindReceive, ledger.AccountSupply, "=T120", "Mourvedre 2", 300)
	for ago := 21; ago >= 2; ago-- {
		move(ago, ledger.KindBottle, ledger.AccountFinishedGoods, "TK-12", "CDP-25", -100)
		if ago < 20 {
			move(ago, ledger.KindDispatch, ledger.AccountDispatch, "TK-12", "CDP-25", -50)
		}
	}
	describe(5, vessel("B-040", "barrel", 225), "group", "stack a")
	o.begin(events)
	return o
}

func (o office) daysAgo(n int) string {
	return time.Now().In(o.site.Config.Location).AddDate(0, 0, -n).Format(time.DateOnly)
}

var anchors = regexp.MustCompile(`(?s)<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>`)

// linkTo returns the address of the first link whose text begins so.
func (s shown) linkTo(text string) string {
	s.Helper()
	for _, m := range anchors.FindAllStringSubmatch(s.markup, -1) {
		if strings.HasPrefix(shown{markup: m[2]}.text(), text) {
			return html.UnescapeString(m[1])
		}
	}
	s.Fatalf("%s has no link %q:\n%.3000s", s.path, text, s.text())
	return ""
}

// records reads a CSV file, by the names in its header.
func (s shown) records() (records []map[string]string) {
	s.Helper()
	lines, err := csv.NewReader(strings.NewReader(s.markup)).ReadAll()
	must(s, err)
	for _, line := range lines[1:] {
		record := map[string]string{}
		for i, name := range lines[0] {
			record[name] = line[i]
		}
		records = append(records, record)
	}
	return records
}

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

// volumes holds a volume for each vessel or outside account. None is zero.
type volumes map[string]ledger.Volume

func (v volumes) add(name string, volume ledger.Volume) {
	v[name] += volume
	if v[name] == 0 {
		delete(v, name)
	}
}

func (v volumes) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		parts = append(parts, name+" "+v[name].String())
	}
	return strings.Join(parts, ", ")
}

// netOf sums an event's postings.
func netOf(e ledger.Event) volumes {
	sums := volumes{}
	for _, p := range e.Postings {
		if p.Account == ledger.AccountVessel {
			sums.add(p.Vessel, p.Volume)
		} else {
			sums.add(string(p.Account), p.Volume)
		}
	}
	return sums
}

func (s *site) events() []ledger.Event {
	s.t.Helper()
	return decodeLines[ledger.Event](s.t, s.cellar("events", "--json"))
}

func (s *site) balance(args ...string) volumes {
	s.t.Helper()
	type row struct {
		Vessel string        `json:"vessel"`
		Volume ledger.Volume `json:"litres_20c"`
	}
	book := volumes{}
	for _, r := range decodeLines[row](s.t, s.cellar(append([]string{"balance", "--json"}, args...)...)) {
		book.add(r.Vessel, r.Volume)
	}
	return book
}

// composition returns what a vessel is made of, by original lot.
func (s *site) composition(vessel string) volumes {
	s.t.Helper()
	type row struct {
		Lot    string        `json:"lot"`
		Volume ledger.Volume `json:"litres_20c"`
	}
	lots := volumes{}
	for _, r := range decodeLines[row](s.t, s.cellar("composition", vessel, "--json")) {
		lots.add(r.Lot, r.Volume)
	}
	return lots
}

// audit makes the checks that every ledger must pass once the bridge has caught
// up, and returns its events. Exceptions are where the book is not the app's stock.
func (s *site) audit(exceptions volumes) []ledger.Event {
	s.t.Helper()
	printed := s.cellar("events", "--json")
	events := decodeLines[ledger.Event](s.t, printed)
	checkForm(s.t, events)

	want := s.stock()
	maps.Copy(want, exceptions)
	maps.DeleteFunc(want, func(_ string, volume ledger.Volume) bool { return volume == 0 })
	if diff := cmp.Diff(want, s.balance()); diff != "" {
		s.t.Errorf("the book is not the app's stock (-app +book):\n%s", diff)
	}
	s.cellar("verify", "--source")

	s.catchUp()
	if again := s.cellar("events", "--json"); again != printed {
		s.t.Errorf("a run with nothing new changed the ledger:\n%.2000s", strings.TrimPrefix(again, printed))
	}
	return events
}

func checkForm(t *testing.T, events []ledger.Event) {
	t.Helper()
	seqOf := map[string]int64{}
	for i, e := range events {
		var sum ledger.Volume
		for _, p := range e.Postings {
			sum += p.Volume
		}
		switch {
		case e.Seq != int64(i+1):
			t.Fatalf("event %d stands in place %d", e.Seq, i+1)
		case seqOf[e.ID] != 0:
			t.Fatalf("events %d and %d share an id", seqOf[e.ID], e.Seq)
		case sum != 0:
			t.Fatalf("event %d does not balance: %s", e.Seq, netOf(e))
		case e.Kind == ledger.KindAdjust && strings.TrimSpace(e.Reason) == "":
			t.Fatalf("adjust %d has no reason", e.Seq)
		}
		seqOf[e.ID] = e.Seq
	}
}

func ofKind(events []ledger.Event, kind ledger.Kind) []ledger.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e ledger.Event) bool { return e.Kind != kind })
}

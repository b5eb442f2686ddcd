package projection

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestBalancesEqualAPlainSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vessel := func() string { return fmt.Sprint("v", random.IntN(6)) }
	moment := func() time.Time { return epoch.Add(time.Duration(random.IntN(400)) * time.Second) }
	log := &memoryLog{t: t, gap: 2}
	s := open(t, newPath(t), log)
	for i := range 300 {
		e := transfer(vessel(), vessel(), ledger.Volume(random.IntN(9000)))
		e.EventTime, e.Postings[1].LotID = moment(), fmt.Sprint("lot", random.IntN(3))
		log.add(e)
		if i%7 == 0 {
			log.reverse(log.head.Seq)
		}
		if i%50 == 49 {
			if err := s.CatchUp(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	}
	for range 50 {
		scope, upTo := Scope{AsOf: new(moment()), KnownAt: new(moment())}, random.Int64N(log.head.Seq)
		if upTo%2 == 0 {
			scope.VesselID = vessel()
		}
		want, got, books := map[holding]ledger.Volume{}, map[holding]ledger.Volume{}, map[string]ledger.Volume{}
		for _, data := range log.events {
			e := must(ledger.Decode(data))
			for _, p := range e.Postings {
				if !e.EventTime.After(*scope.AsOf) && !e.RecordedTime.After(*scope.KnownAt) && (scope.VesselID == "" || scope.VesselID == p.VesselID) {
					want[holding{p.VesselID, p.LotID}] += p.Volume
				}
				if e.Seq <= upTo {
					books[p.VesselID] += p.Volume
				}
			}
		}
		maps.DeleteFunc(want, func(_ holding, v ledger.Volume) bool { return v == 0 })
		for _, h := range must(s.Holdings(scope)) {
			got[holding{h.VesselID, h.LotID}] = h.Volume
		}
		if !maps.Equal(got, want) {
			t.Errorf("%+v gives %v, want %v", scope, got, want)
		}
		if got := must(s.Books(upTo)); !maps.Equal(got, books) {
			t.Errorf("up to %d the books are %v, want %v", upTo, got, books)
		}
	}
}

func TestBookedIsWhatStoodForAnOperation(t *testing.T) {
	citing := func(e ledger.Event, role ledger.Role, key string) ledger.Event {
		row := ledger.Row{Role: role, Table: "operations", Key: key}
		e.Evidence.Rows = []ledger.Row{row, row}
		return e
	}
	adjust := ledger.Event{Kind: ledger.KindAdjust, Reason: "meter", Postings: []ledger.Posting{{Account: ledger.AccountVessel, VesselID: "a"}}}
	observe := ledger.Event{Kind: ledger.KindObserve, Reading: &ledger.Reading{VesselID: "a"}}
	move := transfer("a", "b", 5)
	log := newLog(t,
		citing(move, ledger.RoleOperation, "7"), citing(adjust, ledger.RoleOperation, "7"), citing(observe, ledger.RoleOperation, "7"),
		citing(move, ledger.RoleVolume, "7"), citing(move, ledger.RoleOperation, "8"), citing(move, ledger.RoleOperation, "7"))
	log.reverse(1)
	s := caughtUp(t, newPath(t), log)

	for upTo, want := range map[int64][]int64{0: nil, 5: {1}, 6: {1, 6}, 7: {6}} {
		var got []int64
		for _, e := range must(s.Booked("operations", "7", upTo)) {
			got = append(got, e.Seq)
		}
		if !slices.Equal(got, want) {
			t.Errorf("up to %d: got %v, want %v", upTo, got, want)
		}
	}
	if e, by, err := s.Event(1); e.Seq != 1 || by != 7 || err != nil {
		t.Errorf("event 1 is %d, reversed by %d: %v", e.Seq, by, err)
	}
	if _, _, err := s.Event(8); !errors.Is(err, ErrNoEvent) {
		t.Errorf("event 8 gives %v", err)
	}
}

func TestADescribeOutranksTheNamesInPostings(t *testing.T) {
	describe := ledger.Event{Kind: ledger.KindDescribe, Subject: &ledger.Subject{Type: ledger.SubjectVessel, ID: "a", Name: "T1", Class: "tank"}}
	log, path := newLog(t, transfer("a", "b", 1), describe, transfer("a", "b", 1)), newPath(t)
	caughtUp(t, path, log)
	renamed := transfer("a", "b", 1)
	renamed.Postings[1].Vessel = "Fass 2"
	log.add(renamed).reverse(1)
	want := []Vessel{{ID: "a", Name: "T1", Class: "tank"}, {ID: "b", Name: "Fass 2"}}
	if diff := cmp.Diff(want, must(caughtUp(t, path, log).Vessels())); diff != "" {
		t.Error(diff)
	}
}

func TestTheRosterFollowsEveryChangeOfAVessel(t *testing.T) {
	log, path := newLog(t), newPath(t)
	describe := func(id, name, class string) *memoryLog {
		return log.add(ledger.Event{Kind: ledger.KindDescribe, Subject: &ledger.Subject{Type: ledger.SubjectVessel, ID: id, Name: name, Class: class}})
	}
	want := func(s *Store, upTo int64, want string) {
		t.Helper()
		if got := fmt.Sprint(must(s.VesselsInOrder(upTo))); got != want {
			t.Errorf("up to %d: got %s, want %s", upTo, got, want)
		}
	}
	describe("a", "T12", "tank")
	want(caughtUp(t, path, describe("b", "T2", "tank")), 2, "[{b T2 tank false} {a T12 tank false}]")
	want(caughtUp(t, path, describe("b", "T20", "vat")), 3, "[{a T12 tank false} {b T20 vat false}]")
	s := caughtUp(t, path, log.add(transfer("a", "c", 1)))
	for _, spoil := range []string{"SELECT 1", "UPDATE roster SET vessels = x'7e00'", "DELETE FROM roster"} {
		if err := s.file.Script(spoil); err != nil {
			t.Fatal(err)
		}
		want(s, 2, "[{c name of c  false} {a T12 tank false} {b T20 tank false}]")
		want(s, 0, "[{c name of c  false} {a T12  false} {b T20  false}]")
	}
}

// BenchmarkCatchUp builds the projection of 250,000 transfers among 70,000 vessels.
func BenchmarkCatchUp(b *testing.B) {
	const events, vessels = 250_000, 70_000
	random, log := rand.New(rand.NewPCG(1, 2)), newLog(b)
	for range events {
		log.add(transfer(fmt.Sprint("barrels/", random.IntN(vessels)), fmt.Sprint("barrels/", random.IntN(vessels)), 5000))
	}
	for b.Loop() {
		caughtUp(b, newPath(b), log).Close()
	}
	b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
}

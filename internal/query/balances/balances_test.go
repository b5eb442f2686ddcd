package balances_test

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/ledger"
)

type sums map[string]ledger.Volume

// plainSums adds up the events by vessel, lot, class, variety and vintage.
func plainSums(events []ledger.Event, q balances.Question) map[string]sums {
	facts := map[string]map[string]string{}
	var postings []ledger.Posting
	for _, e := range events {
		if q.KnownAt != nil && e.RecordedTime.After(*q.KnownAt) {
			continue
		}
		if s := e.Subject; s != nil {
			facts[s.ID] = map[string]string{"class": s.Class}
			for _, fact := range s.Attributes {
				facts[s.ID][fact.Name] = fact.Value
			}
		}
		if q.AsOf == nil || !e.EventTime.After(*q.AsOf) {
			postings = append(postings, e.Postings...)
		}
	}
	by := map[string]sums{"vessel": {}, "lot": {}, "class": {}, "variety": {}, "vintage": {}}
	for _, p := range postings {
		if p.Account == ledger.AccountVessel && (q.VesselID == "" || q.VesselID == p.VesselID) && (q.LotID == "" || q.LotID == p.LotID) {
			by["vessel"][p.VesselID] += p.Volume
			by["lot"][p.LotID] += p.Volume
			by["class"][facts[p.VesselID]["class"]] += p.Volume
			by["variety"][facts[p.LotID]["variety"]] += p.Volume
			by["vintage"][facts[p.LotID]["vintage"]] += p.Volume
		}
	}
	return by
}

func answers(t *testing.T, store *projection.Store, q balances.Question) map[string]sums {
	stock, err := balances.Ask(store, q)
	if err != nil {
		t.Fatal(err)
	}
	by := map[string]sums{"vessel": {}, "lot": {}, "class": {}, "variety": {}, "vintage": {}}
	for _, b := range stock.Books {
		for _, h := range b.Holdings {
			by["vessel"][b.ID] += h.Volume
		}
	}
	for _, g := range stock.ByLot() {
		by["lot"][g.ID] = g.Volume
	}
	for _, g := range stock.ByClass() {
		by["class"][g.Name] = g.Volume
	}
	for _, attribute := range []string{"variety", "vintage"} {
		groups, err := stock.ByAttribute(attribute)
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range groups {
			by[attribute][g.Name] = g.Volume
		}
	}
	return by
}

func (s sums) withoutZeros() sums {
	maps.DeleteFunc(s, func(_ string, v ledger.Volume) bool { return v == 0 })
	return s
}

func TestEveryViewEqualsAPlainSum(t *testing.T) {
	for seed := range uint64(4) {
		l, random := ledgertest.New(t, ledgertest.Small(seed)), rand.New(rand.NewPCG(seed, 1))
		store, err := projection.Open("", l.Log)
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		for l.Write(150) {
			if err := store.CatchUp(t.Context()); err != nil {
				t.Fatal(err)
			}
			for range 50 {
				maybe := func() *time.Time {
					return []*time.Time{nil, new(l.Moment(random)), new(l.Moment(random))}[random.IntN(3)]
				}
				q := balances.Question{
					VesselID: []string{"", "", "tanks/1", "barrels/2"}[random.IntN(4)], LotID: []string{"", "", "", "lots/1"}[random.IntN(4)],
					AsOf: maybe(), KnownAt: maybe(),
				}
				got := answers(t, store, q)
				for by, want := range plainSums(l.Written(), q) {
					if !maps.Equal(got[by].withoutZeros(), want.withoutZeros()) {
						t.Fatalf("seed %d, %+v by %s:\n%v, want\n%v", seed, q, by, got[by], want)
					}
				}
			}
		}
	}
}

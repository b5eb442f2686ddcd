package ledgertest

import (
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestASmallLedgerHasEveryKindAndAccount(t *testing.T) {
	kinds, accounts := map[ledger.Kind]bool{}, map[ledger.Account]bool{}
	for _, e := range New(t, Small(1)).Events {
		kinds[e.Kind] = true
		for _, p := range e.Postings {
			accounts[p.Account] = true
		}
	}
	if len(kinds) != 19 || len(accounts) != 9 {
		t.Errorf("it has only %v and %v", kinds, accounts)
	}
}

func TestOnlyDisorderTakesAVesselBelowZero(t *testing.T) {
	goesNegative := func(shape Shape) (negative bool) {
		books := map[string]ledger.Volume{}
		for _, e := range New(t, shape).Events {
			for _, p := range e.Postings {
				books[p.VesselID] += p.Volume
				negative = negative || p.VesselID != "" && books[p.VesselID] < 0
			}
		}
		return negative
	}
	for seed := range uint64(10) {
		if !goesNegative(Small(seed)) || goesNegative(Small(seed).Tidy()) {
			t.Errorf("seed %d: want a vessel below zero with disorder, and none without", seed)
		}
	}
}

func TestAShapeGivesOneLedgerHoweverItIsWritten(t *testing.T) {
	stepwise, whole := New(t, Small(2)), New(t, Small(2))
	for stepwise.Write(150) {
	}
	if err := Fill(t.Context(), whole.Log, Small(2)); err != nil {
		t.Fatal(err)
	}
	a, _ := stepwise.Log.Status(t.Context())
	b, _ := whole.Log.Status(t.Context())
	if a.Head != b.Head || a.Head.Seq != int64(len(stepwise.Written())) {
		t.Errorf("the heads are %+v and %+v, of %d events", a.Head, b.Head, len(stepwise.Events))
	}
}

package proposal_test

import (
	"reflect"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

func TestABookReadsAsTheProjectionWillOnceItsEventsAreCommitted(t *testing.T) {
	l := ledgertest.New(t, ledgertest.Small(1))
	caughtUp := func() *projection.Store {
		store := must(projection.Open("", l.Log))
		t.Cleanup(func() { store.Close() })
		if err := store.CatchUp(t.Context()); err != nil {
			t.Fatal(err)
		}
		return store
	}
	half := len(l.Events) / 2
	l.Write(half)
	book := proposal.NewBook(caughtUp())
	for added := half; l.Write(20); added = len(l.Written()) {
		book.Add(l.Written()[added:])
		store := caughtUp()
		for _, v := range must(store.Vessels()) {
			if got, want := must(book.VesselSteps(v.ID)), must(store.VesselSteps(v.ID)); !reflect.DeepEqual(got, want) {
				t.Fatalf("at event %d, %s has the steps %v, want %v", book.Last(), v.Name, got, want)
			}
			if got, want := standing(must(book.History(v.ID))), standing(must(store.History(v.ID))); !reflect.DeepEqual(got, want) {
				t.Fatalf("at event %d, %s has the history %v, want %v", book.Last(), v.Name, got, want)
			}
		}
	}
}

// standing returns the seq of each entry, and of its reversal.
func standing(entries []projection.Entry) (seqs [][2]int64) {
	for _, e := range entries {
		seqs = append(seqs, [2]int64{e.Seq, e.ReversedBy})
	}
	return seqs
}

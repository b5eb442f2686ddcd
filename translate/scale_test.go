package translate_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// toppings are the ways in which an app may record that every barrel was topped from one tank.
var toppings = map[string]struct{ logged, alone bool }{
	"unlogged in one commit": {}, "unlogged in a commit each": {alone: true},
	"logged in one commit": {logged: true}, "logged in a commit each": {logged: true, alone: true},
}

func barrelHall(t testing.TB, barrels int) *app {
	a := newApp(t)
	a.write("lots 1 code=GRE; tanks 0 code=T lot=1 litres=1000000")
	for i := 1; i <= barrels; i++ {
		a.set("tanks", strconv.Itoa(i), record{"code": "B" + strconv.Itoa(i), "lot": "1", "litres": "220"})
	}
	a.snapshot(0)
	return a
}

func (a *app) topAll(barrels int, logged, alone bool) {
	total := 0
	for i := 1; i <= barrels; i++ {
		id, litres := strconv.Itoa(i), 1+i%5
		total += litres
		a.set("tanks", id, record{"litres": strconv.Itoa(220 + litres)})
		if alone {
			a.commit(time.Second)
		}
		if logged {
			a.set("ops", id, record{"op": "top", "from": "0", "to": id, "litres": strconv.Itoa(litres)})
			if alone {
				a.commit(time.Second)
			}
		}
	}
	a.set("tanks", "0", record{"litres": strconv.Itoa(1000000 - total)})
	a.commit(time.Second)
	a.check(a.translator.Flush())
}

func TestThousandsOfBarrelsAreToppedAtOnce(t *testing.T) {
	const barrels = 2000
	for name, how := range toppings {
		a := barrelHall(t, barrels)
		opened := len(a.book.Events)
		a.topAll(barrels, how.logged, how.alone)
		topped := map[string]bool{}
		for _, e := range a.book.Events[opened:] {
			if e.Kind != ledger.KindTop || !how.logged && e.Group != a.book.Events[opened].ID {
				t.Fatalf("%s: got %s", name, summary(&e))
			}
			for _, p := range e.Postings {
				topped[p.VesselID] = true
			}
		}
		if len(topped) != barrels+1 {
			t.Errorf("%s: %d vessels have postings", name, len(topped))
		}
	}
}

func TestAnImportOfOldWorkIsOneFinding(t *testing.T) {
	a := barrelHall(t, 1)
	opened := len(a.book.Events)
	a.set("ops", "0", record{"op": "top", "from": "0", "to": "1", "litres": "1"})
	for id := range 200_000 {
		change := a.changes[0]
		change.New = slices.Clone(change.New)
		change.New[0] = capture.NumberValue(strconv.Itoa(1 + id))
		a.changes = append(a.changes, change)
	}
	a.commit(time.Second)
	a.check(a.translator.Flush())
	if len(a.book.Events) != opened || len(a.book.Findings) != 1 {
		t.Errorf("got %d events and %d findings", len(a.book.Events)-opened, len(a.book.Findings))
	}
}

// BenchmarkTopping shows how matching grows: the time per barrel should hardly
// change with ten times the barrels.
func BenchmarkTopping(b *testing.B) {
	for name, how := range toppings {
		for _, barrels := range []int{7000, 70000} {
			b.Run(fmt.Sprintf("%s/%d", name, barrels), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					a := barrelHall(b, barrels)
					b.StartTimer()
					a.topAll(barrels, how.logged, how.alone)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*barrels), "µs/barrel")
			})
		}
	}
}

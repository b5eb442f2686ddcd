package translate_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// playVersion has a cellar of 60 tanks and 8 lots do a day's work that nobody logs, in
// round figures, and gives it as one version. It returns the transfers that were made
// and the movements that were inferred, each as "from to litres".
func playVersion(t *testing.T, seed uint64, transfers, dips int) (made map[string]bool, inferred []string) {
	a, random := newApp(t), rand.New(rand.NewPCG(seed, 3))
	a.origin, made = capture.FromFile, map[string]bool{}
	lot, litres := make([]int, 60), make([]int, 60)
	set := func(tank, to int) {
		litres[tank] = to
		a.write(fmt.Sprintf("tanks %d code=%[1]d type=tank lot=%d litres=%d", tank, lot[tank], to))
	}
	order := random.Perm(len(lot))
	for i, tank := range order {
		lot[tank] = tank % 8
		if i < 2*transfers && i%2 == 1 { // The wine will join more of its kind.
			lot[tank] = lot[order[i-1]]
		}
		a.write(fmt.Sprintf("lots %d code=L%[1]d", lot[tank]))
		set(tank, 1000+100*random.IntN(90))
	}
	a.snapshot(0)

	take := func() (tank int) { tank, order = order[0], order[1:]; return tank }
	part := func(tank int) int { return 100 * (1 + random.IntN(litres[tank]/100)) }
	for range transfers {
		from, to := take(), take()
		amount := part(from)
		set(from, litres[from]-amount)
		set(to, litres[to]+amount)
		made[fmt.Sprint(from, to, amount)] = true
	}
	for range 2 {
		bottled, filled := take(), take()
		set(bottled, litres[bottled]-part(bottled))
		set(filled, litres[filled]+part(filled))
	}
	for range dips {
		tank := take()
		set(tank, litres[tank]+10*(random.IntN(13)-8))
	}
	told := len(a.book.Events)
	a.commit(8 * time.Hour)
	a.check(a.translator.Flush())
	for _, e := range a.book.Events[told:] {
		if e.Evidence.Origin != ledger.OriginFile {
			t.Fatalf("%s has the origin %s", summary(&e), e.Evidence.Origin)
		}
		if p := e.Postings; len(p) > 0 && e.Kind != ledger.KindAdjust {
			inferred = append(inferred, p[0].Vessel+" "+p[1].Vessel+" "+strconv.Itoa(int(-p[0].Volume/ledger.Litre)))
		}
	}
	return made, inferred
}

func TestADaysWorkGivesHardlyAnyWrongMovement(t *testing.T) {
	const days = 300
	for _, day := range []struct{ transfers, dips, leastFound, mostWrong int }{{4, 6, 900, 5}, {0, 50, 0, 5}} {
		found, wrong := 0, 0
		for seed := range uint64(days) {
			made, inferred := playVersion(t, seed, day.transfers, day.dips)
			for _, movement := range inferred {
				if made[movement] {
					found++
				} else {
					wrong++
				}
			}
		}
		t.Logf("%d days of %d transfers and %d dips: %d found, %d wrong", days, day.transfers, day.dips, found, wrong)
		if found < day.leastFound || wrong > day.mostWrong {
			t.Errorf("want at least %d found, and at most %d wrong", day.leastFound, day.mostWrong)
		}
	}
}

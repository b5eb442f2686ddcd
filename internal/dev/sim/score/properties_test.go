package score

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// forEachApp runs a test on a small cellar's autumn, in every shape and manner.
func forEachApp(t *testing.T, test func(*testing.T, *year, mapping.Mapping)) {
	var seed uint64
	for _, shape := range app.Shapes {
		for _, manner := range app.Manners {
			seed++
			trial := Trial{
				Cellar: cellar.Options{Seed: seed, Tanks: 16, Barrels: 60}, Days: 120,
				Shape: shape, Manner: manner, Logging: 0.7,
			}
			if manner == app.Typed {
				trial.Window = TypedWindow
			}
			t.Run(string(shape)+"/"+string(manner), func(t *testing.T) {
				t.Parallel()
				mapped, err := trial.mapping()
				if err != nil {
					t.Fatal(err)
				}
				test(t, trial.simulate(), mapped)
			})
		}
	}
}

func replay(t *testing.T, y *year, mapped mapping.Mapping, restart func() bool) outcome {
	t.Helper()
	out, err := y.replay(mapped, restart)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestEveryChangeIsAccountedForOnce(t *testing.T) {
	forEachApp(t, func(t *testing.T, y *year, mapped mapping.Mapping) {
		mapped = literally(mapped)
		j := newJudge(y, mapped, replay(t, y, mapped, nil))
		j.accounts()
		if len(j.faults) > 0 {
			var explanation strings.Builder
			j.faults[0].Explain(&explanation)
			t.Errorf("%d faults, the first of them:\n%s", len(j.faults), &explanation)
		}
		if cases := j.tally[Accounted].Cases; cases < 100 {
			t.Errorf("only %d changes were checked", cases)
		}
	})
}

func TestARestoredTranslatorGivesTheSameEvents(t *testing.T) {
	forEachApp(t, func(t *testing.T, y *year, mapped mapping.Mapping) {
		random := rand.New(rand.NewPCG(y.Cellar.Seed, 3))
		want := replay(t, y, mapped, nil).events
		got := replay(t, y, mapped, func() bool { return random.IntN(10) == 0 }).events
		for i := range min(len(want), len(got)) {
			if !reflect.DeepEqual(want[i], got[i]) {
				t.Fatalf("event %d differs without (-) and with (+) restarts:\n%s", i+1, cmp.Diff(want[i], got[i]))
			}
		}
		if len(got) != len(want) {
			t.Errorf("got %d events with restarts, and %d without", len(got), len(want))
		}
	})
}

// A judge that saw no fault would prove nothing, so these tests spoil a ledger.
func TestTheJudgeNoticesASpoiltLedger(t *testing.T) {
	trial := Trial{Cellar: cellar.Options{Seed: 1, Tanks: 16, Barrels: 60}, Days: 60, Shape: app.Occupancy, Manner: app.Transactions, Logging: 0.7}
	mapped, err := trial.mapping()
	if err != nil {
		t.Fatal(err)
	}
	y := trial.simulate()
	faults := func(measure Measure, basis ledger.Basis, spoil func(*ledger.Event)) (n int) {
		out := replay(t, y, mapped, nil)
		for i := range out.events {
			if event := &out.events[i]; event.Basis == basis && betweenVessels(event) {
				spoil(event)
			}
		}
		j := newJudge(y, mapped, out)
		j.accounts()
		j.movements()
		for _, fault := range j.faults {
			if fault.Measure == measure {
				n++
			}
		}
		return n
	}
	for name, c := range map[string]struct {
		measure Measure
		basis   ledger.Basis
		spoil   func(*ledger.Event)
	}{
		"a millilitre too much": {Accounted, ledger.Stated, func(e *ledger.Event) { e.Postings[0].Volume++ }},
		"the wrong kind":        {Logged, ledger.Stated, func(e *ledger.Event) { e.Kind = ledger.KindLoss }},
		"a litre too much":      {Logged, ledger.Stated, func(e *ledger.Event) { e.Postings[0].Volume += ledger.Litre }},
		"a movement not seen":   {Found, ledger.Inferred, func(e *ledger.Event) { e.Basis = ledger.Unexplained }},
		"the wrong vessel":      {FalseMovements, ledger.Inferred, func(e *ledger.Event) { e.Postings[0].Vessel = "elsewhere" }},
	} {
		if faults(c.measure, c.basis, c.spoil) <= faults(c.measure, c.basis, func(*ledger.Event) {}) {
			t.Errorf("%s is no fault under %s", name, c.measure)
		}
	}
}

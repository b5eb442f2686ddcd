package binlog

import (
	"math/rand/v2"
	"testing"
)

func TestGTIDSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		set, want := GTIDSet{}, map[uint64]bool{}
		for range 12 {
			first := 1 + random.Uint64N(40)
			last := first + random.Uint64N(4)
			set.AddRun(GTID{Origin: "a", Number: first}, GTID{Origin: "a", Number: last})
			for n := first; n <= last; n++ {
				want[n] = true
			}
		}
		for n := range uint64(50) {
			pair := GTIDSet{"a": {{n, n + 1}}}
			if set.Has(GTID{Origin: "a", Number: n}) != want[n] || set.HasAll(pair) != (want[n] && want[n+1]) {
				t.Fatalf("%v is wrong about %d or the next", set, n)
			}
		}
	}
}

func TestPlacesOrderPastSixDigits(t *testing.T) {
	if early, late := (Place{"bin.999999", 900}), (Place{"bin.1000000", 4}); !early.Before(late) || late.Before(early) {
		t.Errorf("%s is not before %s", early, late)
	}
}

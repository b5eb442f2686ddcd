package ledger

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSplitPartsFitAndAddUpToTheWhole(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole, sum := event(KindTop), Volume(0)
		name := strings.Repeat("x", []int{4, 5000}[seed%2])
		for i := range 501 + random.IntN(1200) {
			posting := vessel(strconv.Itoa(i), Volume(1+random.IntN(5000)))
			if i%(2+int(seed)*50) == 0 {
				posting.Volume *= -1
			}
			posting.Vessel, sum = name, sum+posting.Volume
			whole.Postings = append(whole.Postings, posting)
			whole.Evidence.Rows = append(whole.Evidence.Rows, Row{VesselID: posting.VesselID, Key: name, Table: name})
		}
		whole.Postings = append(whole.Postings, vessel("tank", -sum))

		parts := Split(whole)
		seal(t, parts)
		net := func(events ...Event) map[string]Volume {
			sums := map[string]Volume{}
			for _, e := range events {
				for _, posting := range e.Postings {
					sums[posting.VesselID] += posting.Volume
				}
			}
			return sums
		}
		if len(parts) < 2 || parts[1].Group != whole.ID || !cmp.Equal(net(parts...), net(whole)) {
			t.Errorf("seed %d: %d parts do not make up the whole", seed, len(parts))
		}
	}
}

package sink_test

import (
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

func TestClaimAlive(t *testing.T) {
	now := time.Date(2026, 3, 4, 8, 12, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		claim sink.Claim
		alive bool
	}{
		"never taken":           {sink.Claim{}, false},
		"given up":              {sink.Claim{Renewed: now}, false},
		"just short of stale":   {sink.Claim{Writer: "w", Renewed: now.Add(time.Millisecond - sink.ClaimLife)}, true},
		"stale":                 {sink.Claim{Writer: "w", Renewed: now.Add(-sink.ClaimLife)}, false},
		"from a clock in front": {sink.Claim{Writer: "w", Renewed: now.Add(time.Second)}, true},
	} {
		if got := c.claim.Alive(now); got != c.alive {
			t.Errorf("%s: Alive() = %t, want %t", name, got, c.alive)
		}
	}
}

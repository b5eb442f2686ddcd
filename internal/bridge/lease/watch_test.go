package lease

import (
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

func TestWatchFindsAVacancy(t *testing.T) {
	began := time.Date(2026, 3, 4, 8, 12, 0, 0, time.UTC)
	const never = 10 * time.Minute
	// renewing is a writer whose clock is off by skew, and that is last heard of at until.
	renewing := func(writer string, skew, until time.Duration) func(time.Duration) sink.Claim {
		return func(at time.Duration) sink.Claim {
			return sink.Claim{Writer: writer, Renewed: began.Add(skew + min(at, until).Truncate(RenewEvery))}
		}
	}
	freeFrom := func(from, until time.Duration) func(time.Duration) sink.Claim {
		return func(at time.Duration) sink.Claim {
			if at >= from && at < until {
				return sink.Claim{}
			}
			return renewing("w", 0, never)(at)
		}
	}
	for name, c := range map[string]struct {
		claim func(at time.Duration) sink.Claim
		// During the first minute after away, the log does not answer or the standby sleeps.
		away   time.Duration
		asleep bool
		want   time.Duration
	}{
		"alive, by a clock a day behind": {claim: renewing("w", -24*time.Hour, never), want: never},
		"dead, by a clock a day ahead":   {claim: renewing("w", 24*time.Hour, 6*time.Second), want: 6*time.Second + sink.ClaimLife},
		"given up":                       {claim: freeFrom(time.Minute, never), want: time.Minute + graceFor},
		"between the terms of a resync":  {claim: freeFrom(time.Minute, time.Minute+2*time.Second), want: never},
		"its own, after an error":        {claim: renewing("own", 0, 0), want: graceFor},
		"a command that works on":        {claim: renewing(string(StandIn)+"c", 0, never), want: never},
		"a command that was killed":      {claim: renewing(string(StandIn)+"c", 0, 0), want: sink.ClaimLife},
		"one command after another": {claim: func(at time.Duration) sink.Claim {
			if at%(2*time.Second) == time.Second {
				return renewing(string(StandIn)+at.String(), 0, never)(at)
			}
			return sink.Claim{}
		}, want: graceFor + lookEvery},
		"the log was away": {claim: renewing("w", 0, 0), away: 10 * time.Second, want: 70*time.Second + sink.ClaimLife},
		"both were suspended": {
			claim: renewing("w", 0, 0), away: time.Second, asleep: true, want: 61*time.Second + sink.ClaimLife - 5*lookEvery,
		},
	} {
		watch, at := Watch{Own: "own"}, time.Duration(0)
		for ; at < never; at += lookEvery {
			if c.away > 0 && at >= c.away && at < c.away+time.Minute {
				if !c.asleep {
					watch.blind()
				}
			} else if watch.see(sink.Status{Claim: c.claim(at)}, began.Add(at)) {
				break
			}
		}
		if at != c.want {
			t.Errorf("%s: vacant after %s, want %s", name, at, c.want)
		}
	}
}

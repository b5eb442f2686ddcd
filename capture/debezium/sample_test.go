package debezium

import (
	"testing"
	"time"
)

func TestRowsOfASampleSnapshotNeedNotShareAPlace(t *testing.T) {
	for _, markers := range [][3]string{{"", "", ""}, {"true", "true", "last"}, {"first", "true", "last"}} {
		onBench(t, postgresDialect, false, func(b *bench) {
			for i, row := range []string{"r tanks 1 10", "r tanks 2 20", "r tanks 3 30"} {
				b.send(b.record(row, object{"lsn": i, "snapshot": markers[i]}, nil))
			}
			b.resync("c tanks 1 10; c tanks 2 20; c tanks 3 30")
		})
	}
}

func TestWithoutASequenceOnlyAnOlderChangeIsARepeat(t *testing.T) {
	onBench(t, postgresDialect, false, func(b *bench) {
		r := b.start()
		first := b.record("u tanks 1 1", object{"lsn": 10}, nil)
		b.send(first)
		second := b.record("u tanks 1 2", object{"lsn": 20}, nil)
		overlapping := b.record("u tanks 2 3", object{"lsn": 15}, nil)
		b.send(second, first, second)
		r.expect("u tanks 1 1", "u tanks 1 2")
		b.send(overlapping)
		_, err := r.read(time.Minute)
		b.refuses(err, true, "no sequence")
	})
}

func TestSomeoneWhoIsWaitingNeedsAShorterSilence(t *testing.T) {
	onBench(t, postgresDialect, false, func(b *bench) {
		b.source.giveUp = true
		r, committed := b.start(), time.Now()
		b.do("u tanks 1 1")
		_, err := r.read(11 * time.Second)
		b.must(err)
		// The other topics are looked at once a second, so the clock may be that much behind.
		if ahead := r.clock.Sub(committed); ahead < 4*time.Second || ahead > 7*time.Second {
			b.Errorf("after 11 s, of which 5 prove nothing, the clock has moved by %v", ahead)
		}
	})
}

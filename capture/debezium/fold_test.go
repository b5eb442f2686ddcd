package debezium

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

func TestASnapshotEndsBeforeATransactionThatIsHalfSent(t *testing.T) {
	onBench(t, postgresDialect, true, func(b *bench) {
		b.start()
		b.do("u tanks 1 4000; c work 1 1000", "d tanks 2", "t work")
		half := b.commit("u tanks 1 3000; c tanks 3 1000")
		b.send(half[:2]...)
		r := b.resync("c tanks 1 4000")
		b.send(half...)
		r.expect("u tanks 1 3000; c tanks 3 1000")
	})
}

func TestANewSnapshotReplacesTheTable(t *testing.T) {
	for _, d := range dialects {
		onBench(t, d, false, func(b *bench) {
			b.create(b.topic("tanks"), 3)
			b.start()
			b.do("c tanks 3 1; c tanks 4 1")
			again := b.rows("tanks 1 10", "tanks 3 30", "tanks 6 60")
			b.send(again[:2]...)
			_, _, err := b.snapshot()
			b.refuses(err, false, "has not finished its snapshot")
			b.send(again[2])
			b.do("u tanks 3 29")
			b.resync("c tanks 1 10; c tanks 3 29; c tanks 6 60")
		})
	}
}

func TestASnapshotIsUnfinishedUntilItsLastRowInAnyTopic(t *testing.T) {
	onBench(t, postgresDialect, false, func(b *bench) {
		_, _, err := b.snapshot()
		b.refuses(err, false, "no topic has a name like app.schema.table")

		rows := b.rows("tanks 1 10", "unmapped 1 0", "unmapped 2 0")
		b.send(rows[:2]...)
		b.beat()
		_, _, err = b.snapshot()
		b.refuses(err, false, "has not finished its snapshot")
		_, err = b.source.Describe(b.Context(), []string{"work"})
		b.refuses(err, false, "has not finished its snapshot")
		b.send(rows[2])
		b.resync("c tanks 1 10")
	})
}

func TestWhatATopicHasForgotten(t *testing.T) {
	const week = 7 * 24 * time.Hour
	onBench(t, postgresDialect, true, func(b *bench) {
		b.create(b.topic("tanks"), 2)
		tanks := b.topics[b.topic("tanks")]
		b.start()
		b.do("u tanks 1 4000")
		time.Sleep(week)
		b.do("u tanks 1 3000")
		tanks.partitions[0].start, tanks.partitions[1].start, tanks.policy = 1, 2, policy{keeps: week}
		_, _, err := b.snapshot()
		b.refuses(err, false, "has expired", "retention.ms", "blocking")
		b.tables[0].Latest = true
		b.resync("c tanks 1 3000")
		b.tables[0].Latest = false

		b.send(b.rows("tanks 1 3000", "tanks 2 3000")...)
		b.resync("c tanks 1 3000; c tanks 2 3000")

		// The row that is marked as the first is still there, but another is not.
		time.Sleep(week)
		b.do("u tanks 1 2000")
		tanks.partitions[0].start = 2
		_, _, err = b.snapshot()
		b.refuses(err, false, "has expired")
	})
}

func TestACompactedTopicStillAddsUp(t *testing.T) {
	onBench(t, postgresDialect, true, func(b *bench) {
		b.start()
		b.do("u tanks 1 4000; c work 1 1", "d tanks 2", "u tanks 1 3000")
		tanks := b.topics[b.topic("tanks")]
		tanks.records[0], tanks.policy = slices.Delete(tanks.records[0], 0, 4), policy{compacts: true}
		b.resync("c tanks 1 3000; c work 1 1")
	})
}

func TestATableThatNeverHadASnapshotIsRefused(t *testing.T) {
	onBench(t, postgresDialect, false, func(b *bench) {
		b.do("c tanks 3 1", "u tanks 1 4000")
		_, _, err := b.snapshot()
		b.refuses(err, false, "took no snapshot of table tanks")
	})
}

func TestAnAuditsRowsAreThoseAtTheEndOfItsBacklog(t *testing.T) {
	onBench(t, mysqlDialect, true, func(b *bench) {
		r := b.start()
		b.do("u tanks 1 4000")
		var backlog, rows []capture.Change
		b.must(b.source.Audit(b.Context(), b.tables, capture.Auditor{
			From: func(context.Context) (capture.Checkpoint, error) { return r.at, nil },
			Backlog: func(batch capture.Batch) error {
				backlog = append(backlog, batch.Changes...)
				if batch.CaughtUp {
					b.do("u tanks 2 1; c work 1 1")
				}
				return nil
			},
			Row: func(row capture.Change) error { rows = append(rows, row); return nil },
		}))
		b.equal(b.spell(backlog), "u tanks 1 4000")
		b.equal(b.spell(rows), "c tanks 2 3000; c tanks 1 4000")
	})
}

func TestCheckNamesEachSetting(t *testing.T) {
	onBench(t, oracleDialect, false, func(b *bench) {
		verdicts := func(at capture.Checkpoint) (map[string]capture.Verdict, int64) {
			health, err := b.source.Check(b.Context(), b.tables, at)
			b.must(err)
			b.equal(health.Server, "Debezium 3 for oracle")
			found := map[string]capture.Verdict{}
			for _, check := range health.Checks {
				found[check.Topic] = check.Verdict
			}
			return found, health.BehindBytes
		}
		r, tanks := b.start(), b.topics[b.topic("tanks")]
		tanks.policy.keeps = time.Hour
		got, behind := verdicts(r.at)
		want := map[string]capture.Verdict{"records": "warning", "retention": "warning", "heartbeats": "warning", "transactions": "warning", "position": "ok"}
		b.equal(got, want)
		b.equal(behind, int64(0))

		b.metadata, tanks.policy = true, policy{}
		b.do("u tanks 1 1")
		b.beat()
		want["retention"], want["heartbeats"], want["transactions"] = "ok", "ok", "ok"
		got, behind = verdicts(r.at)
		b.equal(got, want)
		b.equal(behind > 0, true)

		b.do("u tanks 1 2")
		tanks.partitions[0].start = 3
		got, _ = verdicts(r.at)
		b.equal(got["position"], capture.Fail)
	})
}

func TestNames(t *testing.T) {
	c := prefix("app").catalog([]string{
		"app", "app.transaction", "apple.public.tanks", "app.public.tanks", "app.old.tanks", "app.a.lots", "app.b.lots", "app.db.dbo.F_sser",
	})
	if got, want := c.tables(), []string{"a.lots", "b.lots", "F_sser", "old.tanks", "tanks"}; !slices.Equal(got, want) {
		t.Errorf("the tables are %q, want %q", got, want)
	}
	for name, want := range map[string]string{"Fässer": "app.db.dbo.F_sser", "dbo.Fässer": "app.db.dbo.F_sser", "public.tanks": "app.public.tanks", "anks": ""} {
		if got, err := c.find(name); got != want || err != nil {
			t.Errorf("find(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	if _, err := c.find("lots"); err == nil {
		t.Error("a name that two tables have finds one")
	}
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const (
	// steadyRate is the app's jobs a second, unless it works flat out.
	steadyRate = 500
	// rush is how many times as many jobs a spell has when it does.
	rush = 3
	// sessions is how many connections the app works on.
	sessions = 4
)

// nobody leaves the app alone.
var nobody = entrant{"no reader", func(context.Context, *scene) (reader, error) { return nil, nil }}

// durable has a server sync each commit, as an app's server does.
var durable = map[servers.Engine][]string{
	postgres: {"fsync=on"},
	mysql:    {"sync-binlog=1", "innodb-flush-log-at-trx-commit=1"},
}

// follower is a reader that can keep running.
type follower interface {
	reader
	// follow reads until ctx ends.
	follow(ctx context.Context) error
	// jobsTopic gets one record for each job, and jobIn says for which.
	jobsTopic() string
	jobIn(*kgo.Record) (int, error)
}

type spread struct{ p50, p99 time.Duration }

func spreadOf(times []time.Duration) spread {
	return spread{percentile(times, 50), percentile(times, 99)}
}

// spell is how a run of jobs went.
type spell struct {
	// lag is from the app's hearing of a commit until the consumer has it.
	lag spread
	// commit is how long a job took the app, and rate how many it did in a second.
	commit spread
	rate   float64
}

// live has the app work while each entrant follows it, on a server of its own. It
// returns the medians: of the steady spells and, for the rate, of those flat out.
func live(ctx context.Context, r *rig, engine servers.Engine, entrants []entrant) ([]spell, error) {
	rows := [][]string{{"READER", "TO CONSUMER P50 MS", "P99", "APP'S COMMIT P50 MS", "P99", "APP FLAT OUT, A SECOND"}}
	medians, steady := make([]spell, len(entrants)), steadyRate*r.seconds
	w := workload{vessels: r.vessels, jobs: (1 + r.repeats) * (1 + rush) * steady}
	for i, e := range entrants {
		progress("working on %s with %s", engine, e.name)
		err := r.stage(ctx, engine, durable[engine], w, func(s *scene) (err error) {
			medians[i], err = (&shift{scene: s, workload: w}).work(ctx, e, steady)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
		m := medians[i]
		rows = append(rows, []string{e.name, millis(m.lag.p50), millis(m.lag.p99), millis(m.commit.p50), millis(m.commit.p99), shown("%.0f", m.rate)})
	}
	printTable(os.Stdout, fmt.Sprintf("%d transactions a second for %d s, and %d flat out, on %s", steadyRate, r.seconds, rush*steady, engine), rows)
	return medians, nil
}

// shift is the app at work.
type shift struct {
	*scene
	workload workload
	done     int
	// follower and consumer are nil if nobody reads.
	follower follower
	consumer *tap
}

func (s *shift) work(ctx context.Context, e entrant, steady int) (medians spell, err error) {
	s.db.DB.SetMaxIdleConns(sessions)
	attached, err := e.attach(ctx, s.scene)
	if err != nil {
		return medians, err
	}
	if attached == nil {
		return s.spells(ctx, steady)
	}
	s.follower = attached.(follower)
	if s.consumer, err = s.tap(ctx, false, s.follower.jobsTopic()); err != nil {
		return medians, err
	}
	defer s.consumer.Close()

	both, working := errgroup.WithContext(ctx)
	following, stop := context.WithCancel(working)
	both.Go(func() error { return s.follower.follow(following) })
	both.Go(func() (err error) {
		defer stop()
		medians, err = s.spells(working, steady)
		return err
	})
	if err := both.Wait(); err != nil {
		return medians, err
	}
	return medians, attached.check(ctx, s.workload)
}

// spells has the app work flat out and then steadily, in turns. The first turn only warms up.
func (s *shift) spells(ctx context.Context, steady int) (m spell, err error) {
	turns := make([]spell, 1+s.repeats)
	for i := range turns {
		rushed, err := s.spell(ctx, rush*steady, 0)
		if err != nil {
			return m, err
		}
		turns[i], err = s.spell(ctx, steady, time.Second/steadyRate)
		if err != nil {
			return m, err
		}
		turns[i].rate = rushed.rate
	}
	turns = turns[1:]
	m.lag.p50 = median(turns, func(t spell) time.Duration { return t.lag.p50 })
	m.lag.p99 = median(turns, func(t spell) time.Duration { return t.lag.p99 })
	m.commit.p50 = median(turns, func(t spell) time.Duration { return t.commit.p50 })
	m.commit.p99 = median(turns, func(t spell) time.Duration { return t.commit.p99 })
	m.rate = median(turns, func(t spell) float64 { return t.rate })
	return m, nil
}

// spell does the next jobs, each at its own time, and returns when the consumer has them all.
func (s *shift) spell(ctx context.Context, jobs int, apart time.Duration) (result spell, err error) {
	first, began := s.done+1, time.Now()
	s.done += jobs
	took, committed := make([]time.Duration, jobs), make([]time.Time, jobs)
	arrived := make(map[*kgo.Record]time.Time, jobs)

	all, ctx := errgroup.WithContext(ctx)
	for session := range sessions {
		all.Go(func() error {
			for i := session; i < jobs; i += sessions {
				time.Sleep(time.Until(began.Add(time.Duration(i) * apart)))
				sent := time.Now()
				if err := s.workload.do(ctx, s.db, first+i, first+i); err != nil {
					return err
				}
				committed[i], took[i] = time.Now(), time.Since(sent)
			}
			return nil
		})
	}
	if s.consumer != nil {
		all.Go(func() error {
			return s.consumer.await(ctx, jobs, func(record *kgo.Record) error {
				arrived[record] = time.Now()
				return nil
			})
		})
	}
	if err := all.Wait(); err != nil {
		return result, err
	}

	result.commit, result.rate = spreadOf(took), float64(jobs)/slices.MaxFunc(committed, time.Time.Compare).Sub(began).Seconds()
	var lags []time.Duration
	for record, at := range arrived {
		n, err := s.follower.jobIn(record)
		if err != nil || n < first || n > s.done {
			return result, cmp.Or(err, fmt.Errorf("the record at offset %d is none of the jobs %d to %d", record.Offset, first, s.done))
		}
		lags = append(lags, at.Sub(committed[n-first]))
	}
	if len(lags) > 0 {
		result.lag = spreadOf(lags)
	}
	return result, nil
}

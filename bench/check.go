package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/consumer"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/embedded"
)

// checkAll checks the readers' outputs side by side, once nothing more is timed.
func checkAll(ctx context.Context, readers []reader, w workload) error {
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(runtime.NumCPU())
	for _, r := range readers {
		checks.Go(func() error { return r.check(ctx, w) })
	}
	return checks.Wait()
}

// events gives a ledger's committed events, each checked against the one before.
type events func(ctx context.Context, each func(*ledger.Event) error) error

// topicEvents reads as a downstream read_committed consumer does.
func topicEvents(broker, name string) events {
	return func(ctx context.Context, each func(*ledger.Event) error) error {
		for e, err := range (consumer.Topic{Brokers: []string{broker}, Name: name}).Read(ctx, consumer.Position{}) {
			if err == nil {
				err = each(&e.Event)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func fileEvents(path string) events {
	return func(ctx context.Context, each func(*ledger.Event) error) error {
		log, err := embedded.Open(path)
		if err != nil {
			return err
		}
		defer log.Close()
		var head ledger.Head
		return log.Read(ctx, 0, false, func(stored sink.Stored) error {
			e, err := head.Follow(stored.Data)
			if err != nil {
				return err
			}
			return each(&e)
		})
	}
}

// check fails unless a ledger has each job once, as the transfer that it was, and nothing else.
func (w workload) check(ctx context.Context, output events) error {
	booked := make([]bool, w.jobs)
	err := output(ctx, func(e *ledger.Event) error {
		if e.Kind == ledger.KindDescribe || e.Kind == ledger.KindOpeningBalance {
			return nil
		}
		n := jobOf(e)
		switch {
		case n < 1 || n > w.jobs || !w.isJob(e, n):
			return fmt.Errorf("event %d, of the kind %s, is none of the jobs", e.Seq, e.Kind)
		case booked[n-1]:
			return fmt.Errorf("event %d books job %d again", e.Seq, n)
		}
		booked[n-1] = true
		return nil
	})
	if lost := slices.Index(booked, false); err == nil && lost >= 0 {
		return fmt.Errorf("job %d is not in the ledger", lost+1)
	}
	return err
}

// jobOf returns the number of the job that an event cites, or 0.
func jobOf(e *ledger.Event) int {
	for _, row := range e.Evidence.Rows {
		if n, err := strconv.Atoi(row.Key); err == nil && row.Role == ledger.RoleOperation {
			return n
		}
	}
	return 0
}

func (w workload) isJob(e *ledger.Event, n int) bool {
	posts := func(vessel string, volume ledger.Volume) bool {
		return slices.ContainsFunc(e.Postings, func(p ledger.Posting) bool { return p.Vessel == vessel && p.Volume == volume })
	}
	from, to, volume := w.job(n)
	return e.Kind == ledger.KindTransfer && len(e.Postings) == 2 && posts(from, -volume) && posts(to, volume)
}

package losses

import (
	"context"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
)

// Ask answers a question from the events that stand: one that was reversed, as far
// as was known, counts nowhere. The report is empty if nothing was known yet.
func Ask(ctx context.Context, store *projection.Store, q Question) (*Report, error) {
	seq, err := store.SeqAt(q.KnownAt)
	if err != nil {
		return nil, err
	} else if seq == 0 {
		return &Report{}, nil
	}
	c, err := cellarAt(store, seq, q.Limits)
	if err != nil {
		return nil, err
	}
	from, until, err := reach(store, &q, seq)
	if err != nil {
		return nil, err
	}
	us, err := premisesOf(store, &q, c, seq)
	if err != nil {
		return nil, err
	}
	chosen, err := newSelection(store, q.Where, seq)
	if err != nil {
		return nil, err
	}
	t := newBuilder(&q, c, chosen, us, from)
	period := projection.Query{Until: q.AsOf, UpToSeq: seq}
	if q.From != nil {
		period.After = new(q.From.Add(-time.Microsecond))
		holdings, err := store.Holdings(projection.Scope{VesselID: q.VesselID, AsOf: period.After, UpToSeq: seq})
		if err != nil {
			return nil, err
		}
		t.open(holdings, *period.After, seq)
	}
	err = movement.Each(ctx, store, period, func(m *movement.Movement) error {
		if !m.EventTime.Before(until) {
			until = m.EventTime.Add(time.Microsecond) // An app's clock may be ahead of the ledger's.
		}
		t.add(m)
		return nil
	})
	if err != nil {
		return nil, err
	}
	chosen.describeUpTo(until.Add(-time.Microsecond), seq, t.cross)
	report := t.close(until)
	report.Seq, report.Vessel, report.Lot = seq, c.vessels[q.VesselID].name, c.lots[q.LotID]
	report.Class, report.Where = q.Class, q.Where
	if us != nil {
		err = us.rebase(report.Ceilings, from, until)
	}
	return report, err
}

// reach returns the part of the period between the ledger's first movement and the
// recording of its last event. No allowance accrues for time that it knows nothing of.
func reach(store *projection.Store, q *Question, seq int64) (from, until time.Time, err error) {
	last, _, err := store.Event(seq)
	if err != nil {
		return from, until, err
	}
	until = last.RecordedTime.Add(time.Microsecond)
	if from, err = store.Earliest(projection.Query{UpToSeq: seq, Standing: true, Moving: true}); err != nil {
		return from, until, err
	} else if from.IsZero() {
		from = until
	}
	if q.From != nil && q.From.After(from) {
		from = *q.From
	}
	if q.AsOf != nil && q.AsOf.Before(until) {
		until = q.AsOf.Add(time.Microsecond)
	}
	return from, until, nil
}

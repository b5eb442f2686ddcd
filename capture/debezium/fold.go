package debezium

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// fold delivers the rows that the topics add up to: at a checkpoint or, if upTo is nil, at
// their end. For that it returns a tick. It holds the rows, and reads the whole history.
func (l link) fold(ctx context.Context, selections []capture.Selection, upTo *memory, row func(capture.Change) error) (capture.Batch, error) {
	_, snapshotEnd, err := l.snapshotEnd(ctx)
	if err != nil {
		return capture.Batch{}, err
	}
	m := l.newMerge(selections)
	m.folding, m.position = true, "start"
	if err := m.survey(ctx); err != nil {
		return capture.Batch{}, err
	}
	if upTo != nil {
		m.bound(upTo)
	}
	tables := make([]*folded, len(m.tables))
	for i, t := range m.tables {
		tables[i] = newFolded(t)
	}
	tick, err := m.drain(ctx, func(p *part) error {
		for _, e := range p.events {
			if e.kind == snapshotted && e.Timestamp.After(snapshotEnd) {
				return unfinished(e)
			}
			if err := tables[e.table.index].take(ctx, l, e); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = l.checkComplete(ctx, tables)
	}
	for _, t := range tables {
		if err == nil {
			err = t.deliver(row)
		}
	}
	if err == nil && upTo == nil && tick.Time.IsZero() {
		err = errors.New("the topics have nothing of the mapped tables yet: see that the connector is running, and includes them")
	}
	return tick, err
}

// bound ends the lanes where a checkpoint has them. Logs of work give no rows, and are left out.
func (m *merge) bound(upTo *memory) {
	m.bounded, m.transactions.lanes = true, nil
	for _, l := range m.lanes {
		l.end = 0
		if saved := upTo.Tables[l.table.Table].Partitions; int(l.index) < len(saved) && !l.table.Skipped() {
			l.end = saved[l.index].Next
		}
	}
}

// checkComplete makes sure that each table's rows are all there are.
func (l link) checkComplete(ctx context.Context, tables []*folded) error {
	var topics []string
	for _, t := range tables {
		if len(t.lanes) > 0 && !slices.Contains(topics, t.name) {
			topics = append(topics, t.name)
		}
	}
	policies, err := l.policies(ctx, topics...)
	for _, t := range tables {
		if err == nil {
			err = t.checkComplete(policies[t.name])
		}
	}
	return err
}

// snapshotEnd returns the latest event in any of the connector's topics, and a time by
// which its snapshots had been sent in full. It fails while one is under way.
//
// Only one row of a snapshot is marked as the last, and it may be any table's.
func (l link) snapshotEnd(ctx context.Context) (newest *event, end time.Time, err error) {
	catalog, err := l.tableTopics(ctx)
	if err != nil {
		return nil, end, err
	}
	listed, err := l.list(ctx, append(catalog.topics, l.prefix.transactions())...)
	if err != nil {
		return nil, end, err
	}
	var partitions []partition
	for _, some := range listed {
		partitions = append(partitions, some...)
	}
	records, err := l.tails(ctx, partitions, 1)
	if err != nil {
		return nil, end, err
	}
	var underWay *event
	for _, r := range records {
		if underWay != nil && r.Timestamp.Before(underWay.Timestamp) || newest != nil && !end.IsZero() {
			break
		}
		e, err := l.event(ctx, r)
		if err != nil {
			return nil, end, err
		}
		if e.kind != flawed && newest == nil {
			newest = e
		}
		if e.kind != snapshotted || e.marker() == "last" || e.marker() == "" { // Only samples have no marker.
			end = later(end, r.Timestamp)
		} else if underWay == nil {
			underWay = e
		}
	}
	if end.IsZero() && underWay != nil {
		return newest, end, unfinished(underWay)
	}
	return newest, end, nil
}

// unfinishedError says that Debezium is taking a snapshot, or stopped while it was.
type unfinishedError struct{ last *event }

func unfinished(last *event) error { return &unfinishedError{last} }

func (e *unfinishedError) Error() string {
	return fmt.Sprintf("Debezium has not finished its snapshot (it has come to %s, whose source.snapshot is not \"last\"): "+
		"try again when it has, and see that its connector is running",
		locate(e.last.Record))
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// patience is how long a reader's output may stand still before it counts as incomplete.
const patience = 2 * time.Minute

// tap is the read_committed consumer that stops the clock, the same for every
// reader. It only counts; what it counted is checked afterwards.
type tap struct {
	*kgo.Client
	// ends are the offsets at which the topics ended when it was opened.
	ends map[string]int64
}

// tap consumes some topics from their present ends, or else from their starts.
func (r *rig) tap(ctx context.Context, fromStart bool, topics ...string) (*tap, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(r.broker.Addr), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), kgo.DisableClientMetrics())
	if err != nil {
		return nil, err
	}
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topics...)
	if err = cmp.Or(err, ends.Error()); err != nil {
		client.Close()
		return nil, err
	}
	t, from := &tap{Client: client, ends: map[string]int64{}}, map[string]map[int32]kgo.Offset{}
	ends.Each(func(end kadm.ListedOffset) {
		t.ends[end.Topic] = end.Offset
		if fromStart {
			end.Offset = 0
		}
		from[end.Topic] = map[int32]kgo.Offset{0: kgo.NewOffset().At(end.Offset)}
	})
	client.AddConsumePartitions(from)
	return t, nil
}

// await returns when so many more records have come. each may be nil.
func (t *tap) await(ctx context.Context, records int, each func(*kgo.Record) error) error {
	return t.read(ctx, func() int { return records }, func(record *kgo.Record) error {
		if record.Attrs.IsControl() {
			return nil
		}
		records--
		if each == nil {
			return nil
		}
		return each(record)
	})
}

// readAll gives every record up to where the topics ended.
func (t *tap) readAll(ctx context.Context, each func(*kgo.Record) error) error {
	left := maps.Clone(t.ends)
	missing := func() (records int) {
		for _, n := range left {
			records += int(max(n, 0))
		}
		return records
	}
	return t.read(ctx, missing, func(record *kgo.Record) error {
		left[record.Topic] = t.ends[record.Topic] - record.Offset - 1
		if record.Attrs.IsControl() {
			return nil
		}
		return each(record)
	})
}

// read gives records and the markers of transactions, until none is missing.
func (t *tap) read(ctx context.Context, missing func() int, each func(*kgo.Record) error) error {
	for missing() > 0 {
		limited, cancel := context.WithTimeout(ctx, patience)
		fetches := t.PollRecords(limited, missing())
		cancel()
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("%d records did not come: %w", missing(), err)
		}
		for record := range fetches.RecordsAll() {
			if err := each(record); err != nil {
				return err
			}
		}
	}
	return nil
}

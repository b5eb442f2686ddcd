package main

import (
	"cmp"
	"context"
	"fmt"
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
	// held is how many records and markers the topics had when it was opened.
	held int
}

// tap consumes some topics from their present ends, or else from their starts.
func (r *rig) tap(ctx context.Context, fromStart bool, topics ...string) (*tap, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(r.broker.Addr), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.DisableClientMetrics())
	if err != nil {
		return nil, err
	}
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topics...)
	if err = cmp.Or(err, ends.Error()); err != nil {
		client.Close()
		return nil, err
	}
	t, from := &tap{Client: client}, map[string]map[int32]kgo.Offset{}
	ends.Each(func(end kadm.ListedOffset) {
		t.held += int(end.Offset)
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
	for records > 0 {
		limited, cancel := context.WithTimeout(ctx, patience)
		fetches := t.PollRecords(limited, records)
		cancel()
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("%d records did not come: %w", records, err)
		}
		records -= fetches.NumRecords()
		for record := range fetches.RecordsAll() {
			if each == nil {
				break
			} else if err := each(record); err != nil {
				return err
			}
		}
	}
	return nil
}

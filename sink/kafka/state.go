package kafka

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

// longestScan bounds a reading of the state topic. A slower reader could see an
// entry and then miss its tombstone, which compaction keeps at least this long.
const longestScan = 10 * time.Minute

// State implements [sink.Log]. It holds all the entries in memory.
func (l *Log) State(ctx context.Context, each func(sink.Entry) error) (sink.Status, error) {
	return l.Dump(ctx, each, nil)
}

// Dump implements [sink.Dumper]. It gives the outcomes first, as it meets them.
func (l *Log) Dump(ctx context.Context, each func(sink.Entry) error, answered func(sink.Outcome) error) (sink.Status, error) {
	state := l.shared.stateTopic()
	if found, err := state.exists(ctx); !found {
		return sink.Status{}, err
	}
	pulse, err := lastPulse(ctx, state)
	if err != nil {
		return sink.Status{}, err
	}
	entries, s, err := replay(ctx, state, answered)
	if err == nil {
		err = awaitHead(ctx, l.shared.ledgerTopic(), s.Head)
	}
	if err != nil {
		return sink.Status{}, err
	}
	for key, value := range entries {
		if err := each(sink.Entry{Key: key, Value: value}); err != nil {
			return sink.Status{}, err
		}
		delete(entries, key)
	}
	return s.public(pulse), nil
}

// replay returns what the state topic's commits add up to.
func replay(ctx context.Context, state *topic, answered func(sink.Outcome) error) (map[string][]byte, status, error) {
	began := time.Now().Round(0) // The wall clock also runs while the machine sleeps.
	// A later format is refused as such here, before its keys look foreign below.
	s, err := lastStatus(ctx, state)
	if err != nil {
		return nil, s, err
	}
	start, err := checkOrigin(ctx, state)
	if err != nil {
		return nil, s, err
	}
	var (
		entries = map[string][]byte{}
		strange = map[string]*kgo.Record{}
		last    *kgo.Record
	)
	_, err = state.scan(ctx, start, func(record *kgo.Record) error {
		key, isEntry := strings.CutPrefix(string(record.Key), entryPrefix)
		switch {
		case isEntry && record.Value != nil:
			entries[key] = bytes.Clone(record.Value) // Or it would keep its whole batch in memory.
		case isEntry:
			delete(entries, key)
		case key == statusKey:
			last = record
		case strings.HasPrefix(key, outcomePrefix):
			if answered != nil {
				return answered(sink.Outcome{Key: key[len(outcomePrefix):], Body: rules.Present(record.Value)})
			}
		case key != originKey && key != pulseKey:
			strange[key] = record
			if record.Value == nil {
				delete(strange, key)
			}
		}
		return nil
	})
	for _, record := range strange {
		err = cmp.Or(err, foreignState(record))
	}
	if err == nil && last != nil {
		s, err = decodeStatus(last)
	}
	if err == nil && time.Since(began) > longestScan {
		err = fmt.Errorf("%w: reading topic %s took more than %v, so compaction may have overtaken it", sink.ErrUnavailable, state.name, longestScan)
	}
	return entries, s, err
}

// checkOrigin returns the state topic's first offset, unless records have expired
// from it. That offset alone would not tell: compaction may move it as well.
func checkOrigin(ctx context.Context, state *topic) (int64, error) {
	start, err := state.start(ctx)
	if err != nil {
		return 0, err
	}
	intact, begins := start == 0, start
	_, err = state.scan(ctx, start, func(first *kgo.Record) error {
		intact, begins = string(first.Key) == originKey, first.Offset
		return errEnough
	})
	if err == nil && !intact {
		err = fmt.Errorf("topic %s has lost its beginning, or is not a ledger's state, going by offset %d: %s", state.name, begins, restore)
	}
	return start, err
}

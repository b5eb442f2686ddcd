package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/sink"
)

// Await implements [sink.Log]. It reads the state topic from its start, and
// returns when the events that came with the outcome are visible as well.
func (l *Log) Await(ctx context.Context, key string) (sink.Outcome, error) {
	c, err := l.newClient()
	if err != nil {
		return sink.Outcome{}, err
	}
	defer c.Close()
	state := c.stateTopic()
	outcome, err := awaitKey(ctx, state, outcomePrefix+key)
	if err != nil {
		return sink.Outcome{}, err
	}
	s, err := lastStatus(ctx, state)
	if err == nil {
		err = awaitHead(ctx, c.ledgerTopic(), s.Head)
	}
	if err != nil {
		return sink.Outcome{}, err
	}
	return sink.Outcome{Key: key, Body: outcome.Value}, nil
}

func awaitKey(ctx context.Context, t *topic, key string) (*kgo.Record, error) {
	for !t.found {
		found, err := t.exists(ctx)
		if err == nil && !found {
			err = wait.For(ctx, lookAgain)
		}
		if err != nil {
			return nil, err
		}
	}
	from, err := t.start(ctx)
	if err != nil {
		return nil, err
	}
	for {
		p, err := t.read(ctx, query{from: from, level: committed, bytes: fetchBytes, wait: longPoll})
		if err != nil {
			return nil, err
		}
		for _, record := range p.records {
			if string(record.Key) == key {
				return record, nil
			}
		}
		from = p.next
	}
}

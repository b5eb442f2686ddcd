package kafka

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

// Submit implements [sink.Log]. Once the topics exist, it needs no right but
// that to write to the inbox.
func (l *Log) Submit(ctx context.Context, request sink.Request) error {
	if err := rules.Request(request); err != nil {
		return err
	}
	ts := l.shared.topics()
	found, err := ts.inbox.exists(ctx)
	if err == nil && !found {
		err = ts.provision(ctx)
	}
	if err != nil {
		return err
	}
	var b batch
	b.add(record{key: []byte(request.Key), value: rules.Present(request.Body), time: time.Now()})
	// If this is stored twice, the key makes it count once.
	return l.shared.produce(ctx, nil, &delivery{topic: ts.inbox, sealed: b.seal(anonymous, -1)})
}

// bookmark is a place in the inbox before which every request has its outcome.
// It only saves reading: from any earlier place the result is the same.
type bookmark struct {
	TopicID string `json:"topic_id,omitempty"`
	Offset  int64  `json:"offset"`
}

// inbox is the writer's view of the requests.
type inbox struct {
	topics topics
	// mark is how far the inbox has been read.
	mark    bookmark
	checked bool
	pending []pending
	// known holds the keys that have been seen, with true for those that have an
	// outcome. It is loaded at the first need, which many writers never have.
	known map[string]bool
}

type pending struct {
	sink.Request
	offset int64
}

func (in *inbox) bookmark() bookmark {
	if len(in.pending) > 0 {
		return bookmark{TopicID: in.mark.TopicID, Offset: in.pending[0].offset}
	}
	return in.mark
}

func (in *inbox) requests(ctx context.Context) (requests []sink.Request, err error) {
	if err := in.checkMark(ctx); err != nil {
		return nil, err
	}
	in.mark.Offset, err = in.topics.inbox.scan(ctx, in.mark.Offset, func(record *kgo.Record) error {
		if err := in.loadOutcomes(ctx); err != nil {
			return err
		}
		request := sink.Request{Key: string(record.Key), Body: record.Value}
		if rules.Request(request) != nil {
			// Submit did not write this. It gets an answer, so that it neither
			// stops the writer nor passes in silence.
			request = sink.Request{Key: fmt.Sprintf("%s@%d", record.Topic, record.Offset)}
		}
		if _, seen := in.known[request.Key]; !seen {
			in.known[request.Key] = false
			in.pending = append(in.pending, pending{request, record.Offset})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, p := range in.pending {
		requests = append(requests, p.Request)
	}
	return requests, nil
}

// checkMark goes back to the start if the inbox is not the one that was marked.
func (in *inbox) checkMark(ctx context.Context) error {
	if in.checked {
		return nil
	}
	t := in.topics.inbox
	start, err := t.start(ctx)
	if err != nil {
		return err
	}
	end, err := t.end(ctx, committed)
	if err != nil {
		return err
	}
	if id := hex.EncodeToString(t.id[:]); in.mark.TopicID != id || in.mark.Offset < start || in.mark.Offset > end {
		in.mark = bookmark{TopicID: id, Offset: start}
	}
	in.checked = true
	return nil
}

func (in *inbox) answer(ctx context.Context, key string) error {
	if err := in.loadOutcomes(ctx); err != nil {
		return err
	}
	if in.known[key] {
		return rules.AnsweredTwice(key)
	}
	in.known[key] = true
	in.pending = slices.DeleteFunc(in.pending, func(p pending) bool { return p.Key == key })
	return nil
}

func (in *inbox) loadOutcomes(ctx context.Context) error {
	if in.known != nil {
		return nil
	}
	start, err := in.topics.state.start(ctx)
	if err != nil {
		return err
	}
	in.known = map[string]bool{}
	_, err = in.topics.state.scan(ctx, start, func(record *kgo.Record) error {
		if key, ok := strings.CutPrefix(string(record.Key), outcomePrefix); ok {
			in.known[key] = true
		}
		return nil
	})
	return err
}

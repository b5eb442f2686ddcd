package memlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

var errClosed = errors.New("the writer is closed")

// writer learns that it is fenced only when it commits, as one on Kafka does.
type writer struct {
	log  *Log
	open sink.Batch
	head ledger.Head // with the open commit
	err  error
}

// do keeps the first error, after which the writer does nothing more.
func (w *writer) do(step func() error) error {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	if w.err == nil {
		w.err = step()
	}
	return w.err
}

func (w *writer) Append(_ context.Context, batch sink.Batch) error {
	return w.do(func() error {
		for _, record := range batch.Records {
			if !record.Extends(w.head) {
				return fmt.Errorf("%w: event %d does not follow event %d", ledger.ErrBrokenChain, record.Head().Seq, w.head.Seq)
			}
			w.head, w.open.Records = record.Head(), append(w.open.Records, record)
		}
		for _, entry := range batch.Entries {
			if err := fits(entry.Key, entry.Value); err != nil {
				return err
			}
			w.open.Entries = append(w.open.Entries, sink.Entry{Key: entry.Key, Value: bytes.Clone(entry.Value)})
		}
		for _, outcome := range batch.Outcomes {
			if err := fits(outcome.Key, outcome.Body); err != nil {
				return err
			}
			if w.answered(outcome.Key) {
				return fmt.Errorf("request %q has an outcome already", outcome.Key)
			}
			w.open.Outcomes = append(w.open.Outcomes, sink.Outcome{Key: outcome.Key, Body: append([]byte{}, outcome.Body...)})
		}
		if w.log.writer == w && time.Since(w.log.status.Claim.Renewed) >= sink.ClaimLife/5 {
			w.log.status.Claim.Renewed = time.Now()
		}
		return nil
	})
}

// answered knows only of its own outcomes once the writer is fenced.
func (w *writer) answered(key string) bool {
	return w.log.writer == w && w.log.outcomes[key] != nil || slices.ContainsFunc(w.open.Outcomes, func(o sink.Outcome) bool { return o.Key == key })
}

func (w *writer) Commit(context.Context) error {
	return w.do(func() error {
		l := w.log
		if l.writer != w {
			return sink.ErrFenced
		}
		for _, record := range w.open.Records {
			l.events = append(l.events, record.Data())
		}
		for _, entry := range w.open.Entries {
			l.entries[entry.Key] = entry.Value
			if entry.Value == nil {
				delete(l.entries, entry.Key)
			}
		}
		for _, outcome := range w.open.Outcomes {
			l.outcomes[outcome.Key] = outcome.Body
		}
		l.inbox = slices.DeleteFunc(l.inbox, func(r sink.Request) bool { return l.outcomes[r.Key] != nil })
		w.open, l.status.Head, l.status.Claim.Renewed = sink.Batch{}, w.head, time.Now()
		close(l.committed)
		l.committed = make(chan struct{})
		return nil
	})
}

func (w *writer) Requests(context.Context) (requests []sink.Request, err error) {
	err = w.do(func() error {
		requests = slices.DeleteFunc(slices.Clone(w.log.inbox), func(r sink.Request) bool { return w.answered(r.Key) })
		return nil
	})
	return requests, err
}

func (w *writer) Close(context.Context) error {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	if w.err == nil && w.log.writer == w {
		w.log.status.Claim = sink.Claim{}
	}
	w.err = errClosed
	return nil
}

package memlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

// Log is a [sink.Log]. Closing it does nothing, so any number of callers may share one.
type Log struct {
	mu       sync.Mutex
	events   [][]byte
	entries  map[string][]byte
	outcomes map[string][]byte
	inbox    []sink.Request
	status   sink.Status
	writer   *writer // the only one that is not fenced
	// committed is closed and replaced by each commit.
	committed chan struct{}
}

var _ sink.Log = (*Log)(nil)

// New returns an empty log.
func New() *Log {
	return &Log{entries: map[string][]byte{}, outcomes: map[string][]byte{}, committed: make(chan struct{})}
}

// Entry returns the committed value of a key, or nil.
func (l *Log) Entry(key string) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[key]
}

// Read implements [sink.Log], like all the methods below.
func (l *Log) Read(ctx context.Context, offset int64, follow bool, each func(sink.Stored) error) error {
	for offset = max(offset, 0); ; {
		l.mu.Lock()
		events, next := l.events, l.committed
		l.mu.Unlock()
		for ; offset < int64(len(events)); offset++ {
			if err := each(sink.Stored{Offset: offset, Data: events[offset]}); err != nil {
				return err
			}
		}
		if !follow {
			return nil
		}
		if err := wait(ctx, next); err != nil {
			return err
		}
	}
}

// Status returns what the last commit left.
func (l *Log) Status(context.Context) (sink.Status, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status, nil
}

// State gives each entry as of the last commit.
func (l *Log) State(_ context.Context, each func(sink.Entry) error) (sink.Status, error) {
	l.mu.Lock()
	entries, status := maps.Clone(l.entries), l.status
	l.mu.Unlock()
	for key, value := range entries {
		if err := each(sink.Entry{Key: key, Value: value}); err != nil {
			return sink.Status{}, err
		}
	}
	return status, nil
}

// Acquire makes the caller the one writer.
func (l *Log) Acquire(_ context.Context, claim sink.Claim) (sink.Writer, error) {
	if claim.Writer == "" {
		return nil, errors.New("a claim needs a Writer")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	claim.Renewed = time.Now()
	l.status.Claim, l.writer = claim, &writer{log: l, head: l.status.Head}
	return l.writer, nil
}

// Submit puts a request into the inbox.
func (l *Log) Submit(_ context.Context, request sink.Request) error {
	if request.Key == "" {
		return errors.New("a request needs a key")
	}
	if err := fits(request.Key, request.Body); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outcomes[request.Key] == nil && !slices.ContainsFunc(l.inbox, func(r sink.Request) bool { return r.Key == request.Key }) {
		l.inbox = append(l.inbox, sink.Request{Key: request.Key, Body: bytes.Clone(request.Body)})
	}
	return nil
}

// Await waits for a request's outcome.
func (l *Log) Await(ctx context.Context, key string) (sink.Outcome, error) {
	for {
		l.mu.Lock()
		body, next := l.outcomes[key], l.committed
		l.mu.Unlock()
		if body != nil {
			return sink.Outcome{Key: key, Body: body}, nil
		}
		if err := wait(ctx, next); err != nil {
			return sink.Outcome{}, err
		}
	}
}

// Close does nothing.
func (l *Log) Close() error { return nil }

func wait(ctx context.Context, commit <-chan struct{}) error {
	select {
	case <-commit:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func fits(key string, value []byte) error {
	if len(key)+len(value) > sink.MaxEntryBytes {
		return fmt.Errorf("%q takes more than %d bytes", key, sink.MaxEntryBytes)
	}
	return nil
}

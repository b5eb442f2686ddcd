package web

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/query"
)

// lastQueue is the review queue as it was last read. Every page shows its length, and has it renewed when that is due.
type lastQueue struct {
	renewing background

	mu   sync.Mutex
	read readQueue
	// written is when the last form was done, and settled when forms decided proposals that the queue may still have.
	written time.Time
	settled map[string]time.Time
}

type readQueue struct {
	query.Queue
	age age
}

// peek also reports whether the queue is due to be read again.
func (l *lastQueue) peek() (q readQueue, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.read, !l.read.age.good() || l.read.Read.Before(l.written)
}

// outdate has the queue read anew, since a form may have changed it.
func (l *lastQueue) outdate() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.written = time.Now()
}

// settle notes that a proposal has been decided.
func (l *lastQueue) settle(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.settled == nil {
		l.settled = map[string]time.Time{}
	}
	l.settled[id] = time.Now()
}

// queue reads the queue, unless that takes too long to wait for. It is then the last one, less what has been settled since.
func (s *server) queue(ctx context.Context) (query.Queue, error) {
	l := &s.lastQueue
	l.mu.Lock()
	last, settled := l.read, maps.Clone(l.settled)
	l.mu.Unlock()
	if !last.age.stopgap() {
		return s.readQueue(ctx)
	}
	return s.StillOpen(last.Queue, func(id string) bool { return !settled[id].IsZero() })
}

// recentQueue is for pages that are about something else.
func (s *server) recentQueue(ctx context.Context) (query.Queue, error) {
	if q, due := s.lastQueue.peek(); !due {
		return q.Queue, nil
	}
	return s.queue(ctx)
}

func (s *server) readQueue(ctx context.Context) (query.Queue, error) {
	q, err := s.Queue(ctx)
	l := &s.lastQueue
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && !q.Read.Before(l.read.Read) {
		l.read = readQueue{q, age{q.Seq, time.Now(), q.Took}}
		maps.DeleteFunc(l.settled, func(_ string, at time.Time) bool { return at.Before(q.Read) })
	}
	return q, err
}

// renewQueue leaves no stopgap if it fails, so that the next page which needs the queue is told why.
func (s *server) renewQueue(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, renewWithin)
	defer cancel()
	if _, err := s.readQueue(ctx); err != nil {
		s.Logger.Debug("the review queue could not be read", "cause", err)
		s.lastQueue.mu.Lock()
		defer s.lastQueue.mu.Unlock()
		s.lastQueue.read.age.took = 0
	}
}

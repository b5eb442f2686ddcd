package web

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/review"
)

const (
	// quick is a time that nobody minds waiting, and patience the longest that a page waits for an answer which it has had before.
	quick    = 100 * time.Millisecond
	patience = 500 * time.Millisecond
	// shelfLife is how long an answer that is due for renewal may still be shown meanwhile.
	shelfLife = 2 * time.Minute
	// renewWithin ends work that no request waits for.
	renewWithin = 5 * time.Minute
)

// age is the ledger's last event when some work began, when that ended, and how long it took.
type age struct {
	seq   int64
	ended time.Time
	took  time.Duration
}

func ageSince(seq int64, began time.Time) age { return age{seq, time.Now(), time.Since(began)} }

// keepFor is how long the result is shown again, so that slow work takes about a tenth of the server's time at most.
func (a age) keepFor() time.Duration {
	if a.took < quick {
		return 0
	}
	return 10 * a.took
}

func (a age) good() bool { return time.Since(a.ended) < a.keepFor() }

// showable reports whether the result may be shown while it is renewed.
func (a age) showable() bool {
	return a.seq > review.Long && time.Since(a.ended) < a.keepFor()+shelfLife
}

// stopgap reports whether it is shown at once, since its renewal is known to take too long.
func (a age) stopgap() bool { return a.showable() && a.took > patience }

// memo keeps the last answer to a costly question. It is shared, and must not be changed.
type memo[T any] struct {
	renewing background

	mu       sync.Mutex
	question string
	// age is zero if there is no answer.
	age    age
	answer T
}

// get returns an answer for a page, which is told if the ledger has grown since.
func (m *memo[T]) get(r request, question string, seq int64, ask func(context.Context) (T, error)) (T, error) {
	answer, asOf, err := m.latest(r.Context(), question, seq, ask)
	if asOf < seq && (*r.behind == 0 || asOf < *r.behind) {
		*r.behind = asOf
	}
	return answer, err
}

// latest asks again for another question, or if the ledger has grown and the answer is no longer good.
// It also returns the ledger's last event when the answer was begun.
func (m *memo[T]) latest(ctx context.Context, question string, seq int64, ask func(context.Context) (T, error)) (T, int64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.age.seq == 0 || m.question != question:
	case m.age.seq == seq || m.age.good():
		return m.answer, m.age.seq, nil
	case m.age.showable():
		last, asOf, wait := m.answer, m.age.seq, patience
		if m.age.stopgap() {
			wait = 0
		}
		m.mu.Unlock()
		m.renewing.run(wait, func() { m.renew(context.WithoutCancel(ctx), question, seq, ask) })
		m.mu.Lock()
		if m.question != question {
			return last, asOf, nil
		} else if m.age.seq != 0 {
			return m.answer, m.age.seq, nil
		}
	}
	began := time.Now()
	answer, err := ask(ctx)
	if err == nil {
		m.question, m.age, m.answer = question, ageSince(seq, began), answer
	}
	return answer, seq, err
}

// renew leaves no answer if it fails, so that the next page asks, and is told why.
func (m *memo[T]) renew(ctx context.Context, question string, seq int64, ask func(context.Context) (T, error)) {
	ctx, cancel := context.WithTimeout(ctx, renewWithin)
	defer cancel()
	began := time.Now()
	answer, err := ask(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.question == question && err != nil {
		m.age = age{}
	} else if m.question == question {
		m.age, m.answer = ageSince(seq, began), answer
	}
}

// background is work that may outlast the request which starts it. One runs at a time.
type background struct {
	mu   sync.Mutex
	done chan struct{}
}

// run starts work unless some is under way, and reports whether that ended within a time.
func (e *background) run(within time.Duration, work func()) bool {
	e.mu.Lock()
	if e.done == nil {
		e.done = make(chan struct{})
		go func() {
			defer func() {
				if fault := recover(); fault != nil { // The process may be the bridge's too.
					slog.Error("a fault of this program", "cause", fault)
				}
				e.mu.Lock()
				defer e.mu.Unlock()
				close(e.done)
				e.done = nil
			}()
			work()
		}()
	}
	done := e.done
	e.mu.Unlock()
	select {
	case <-done:
		return true
	case <-time.After(within):
		return false
	}
}

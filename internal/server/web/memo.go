package web

import (
	"sync"
	"time"
)

// quick is a time that nobody minds waiting.
const quick = 100 * time.Millisecond

// keepFor is how long the result of some work is shown again, so that slow work
// takes about a tenth of the server's time at most.
func keepFor(took time.Duration) time.Duration {
	if took < quick {
		return 0
	}
	return 10 * took
}

// memo keeps the last answer to a costly question. It is shared, and must not be changed.
type memo[T any] struct {
	mu        sync.Mutex
	question  string
	seq       int64
	goodUntil time.Time
	answer    T
}

// get asks again for another question, or if the ledger has grown and the answer has had its [keepFor].
func (m *memo[T]) get(question string, seq int64, ask func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	began := time.Now()
	if m.seq != 0 && m.question == question && (m.seq == seq || began.Before(m.goodUntil)) {
		return m.answer, nil
	}
	answer, err := ask()
	if err == nil {
		m.question, m.seq, m.answer, m.goodUntil = question, seq, answer, time.Now().Add(keepFor(time.Since(began)))
	}
	return answer, err
}

// background is work that may outlast the request which starts it. One runs at a time.
type background struct {
	mu   sync.Mutex
	done chan struct{}
}

// run starts work unless some is under way, and reports whether that ended within patience.
func (e *background) run(patience time.Duration, work func()) bool {
	e.mu.Lock()
	if e.done == nil {
		e.done = make(chan struct{})
		go func() {
			work()
			e.mu.Lock()
			defer e.mu.Unlock()
			close(e.done)
			e.done = nil
		}()
	}
	done := e.done
	e.mu.Unlock()
	select {
	case <-done:
		return true
	case <-time.After(patience):
		return false
	}
}

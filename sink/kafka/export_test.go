package kafka

import (
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

// SetTransactionTimeout spares a test the ten minutes.
func (l *Log) SetTransactionTimeout(timeout time.Duration) { l.timeout = timeout }

// HideFromCoordinator keeps the coordinator from learning that the writer's next
// transaction includes the events, or the state. It then writes no marker there.
func HideFromCoordinator(w sink.Writer, events, state bool) {
	own := w.(*writer)
	own.ledger.joined, own.state.joined = events, state
	own.ledger.first, own.state.first = -1, -1
}

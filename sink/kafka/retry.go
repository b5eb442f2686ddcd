package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/cellarledger/cellarledger/internal/base/wait"
)

const (
	// patience is how long one request may take, with all its tries.
	patience = 10 * time.Second
	// connectTries is how often a connection may fail. A broker that refuses
	// one will not be back in a moment, and the caller has its own backoff.
	connectTries = 3
	// brokerMillis is how long a broker may work on a request before it says why it cannot.
	brokerMillis = 5000
)

// errNotYet asks for another try where the broker reported no error.
var errNotYet = errors.New("the broker is not keeping up")

// permanent is an error in our own words, which no further try would change.
type permanent struct{ error }

// retry sends a request until it is answered, so the request must be safe to
// repeat. What it is for completes "not allowed to …". The error is ready for
// the log's caller.
func (c *client) retry(ctx context.Context, what string, request func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var last error
	// The first pauses are tiny: the commonest reason for one is that the
	// coordinator is a moment from finishing the previous transaction.
	for pause, failures := 250*time.Microsecond, 0; failures < connectTries; pause = min(pause*3/2, 200*time.Millisecond) {
		err := request(limited)
		if ours, ok := errors.AsType[permanent](err); ok {
			return ours.error
		} else if err == nil {
			c.log.reached.Store(true)
			return nil
		}
		if last == nil || limited.Err() == nil {
			last = err // Running out of time says less than what went before.
		}
		if code, ok := errors.AsType[*kerr.Error](err); ok && !passing(code) {
			break
		} else if !ok && !errors.Is(err, errNotYet) {
			failures++
		}
		if wait.For(limited, pause) != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.log.explain(limited, what, last)
}

func passing(code *kerr.Error) bool {
	return code.Retriable || errors.Is(code, kerr.ConcurrentTransactions)
}

// Package wait pauses for as long as a context allows.
package wait

import (
	"context"
	"time"
)

// For sleeps, and returns the context's error if that has ended by then.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

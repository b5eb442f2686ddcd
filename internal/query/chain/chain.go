// Package chain reads events straight from the log, and checks each against the one before.
package chain

import (
	"context"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// Reader reads a log's events from some seq on, and checks each link.
type Reader struct {
	log   sink.Log
	first int64
	// Committed is the writer's head when reading began. No later event need
	// vouch for the last one, so the chain has to pass through this.
	Committed ledger.Head

	// Head is the last event that held, and offset where to read on.
	Head   ledger.Head
	offset int64
	// unanchored is set in the middle of a log, until an event has given the head.
	unanchored bool
}

// Open returns a reader that begins at the event first.
func Open(ctx context.Context, log sink.Log, first int64) (*Reader, error) {
	status, err := log.Status(ctx)
	if err != nil {
		return nil, err
	}
	// Begin one event early, so that the first one's link is checked too.
	offset := max(min(first-1, status.Head.Seq)-1, 0)
	return &Reader{log: log, first: first, Committed: status.Head, offset: offset, unanchored: offset > 0}, nil
}

// Read gives the events up to the end of the log.
func (c *Reader) Read(ctx context.Context, each func(*ledger.Event) error) error {
	err := c.log.Read(ctx, c.offset, false, func(stored sink.Stored) error { return c.link(stored, each) })
	if err == nil && c.Head.Seq < c.Committed.Seq {
		return fmt.Errorf("%w: the log ends before event %d, which its writer committed", ledger.ErrBrokenChain, c.Committed.Seq)
	}
	return err
}

// Follow gives the events that come after those read, until ctx ends.
func (c *Reader) Follow(ctx context.Context, each func(*ledger.Event) error) error {
	return c.log.Read(ctx, c.offset, true, func(stored sink.Stored) error { return c.link(stored, each) })
}

func (c *Reader) link(stored sink.Stored, each func(*ledger.Event) error) error {
	if c.unanchored {
		e, err := ledger.Decode(stored.Data)
		if err != nil {
			return fmt.Errorf("the record at offset %d is %w", stored.Offset, err)
		}
		c.Head, c.unanchored = ledger.Head{Seq: min(e.Seq-1, c.offset), Hash: e.PrevHash}, false
	}
	e, err := c.Head.Follow(stored.Data)
	switch {
	case errors.Is(err, ledger.ErrNotEvent):
		return fmt.Errorf("the record where event %d should stand, at offset %d, is %w", c.Head.Seq+1, stored.Offset, err)
	case err != nil:
		return fmt.Errorf("at offset %d, %w", stored.Offset, err)
	case e.Seq == c.Committed.Seq && c.Head.Hash != c.Committed.Hash:
		return fmt.Errorf("%w: event %d is not the one that its writer committed", ledger.ErrBrokenChain, e.Seq)
	}
	c.offset = stored.Offset + 1
	if e.Seq < c.first {
		return nil
	}
	return each(&e)
}

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// chain reads a log's events from some seq on, and checks each link.
type chain struct {
	log   sink.Log
	first int64
	// committed is the writer's head when reading began. No later event need
	// vouch for the last one, so the chain has to pass through this.
	committed ledger.Head

	// head is the last event that held, and offset where to read on.
	head   ledger.Head
	offset int64
	// adrift is set in the middle of a log, until an event has given the head.
	adrift bool
}

func openChain(ctx context.Context, log sink.Log, first int64) (*chain, error) {
	status, err := log.Status(ctx)
	if err != nil {
		return nil, err
	}
	// Begin one event early, so that the first one's link is checked too.
	offset := max(min(first-1, status.Head.Seq)-1, 0)
	return &chain{log: log, first: first, committed: status.Head, offset: offset, adrift: offset > 0}, nil
}

// read gives the events up to the end of the log.
func (c *chain) read(ctx context.Context, each func(*ledger.Event) error) error {
	err := c.log.Read(ctx, c.offset, false, func(stored sink.Stored) error { return c.link(stored, each) })
	if err == nil && c.head.Seq < c.committed.Seq {
		return fmt.Errorf("%w: the log ends before event %d, which its writer committed", ledger.ErrBrokenChain, c.committed.Seq)
	}
	return err
}

// follow gives the events that come after those read, until ctx ends.
func (c *chain) follow(ctx context.Context, each func(*ledger.Event) error) error {
	return c.log.Read(ctx, c.offset, true, func(stored sink.Stored) error { return c.link(stored, each) })
}

func (c *chain) link(stored sink.Stored, each func(*ledger.Event) error) error {
	if c.adrift {
		e, err := ledger.Decode(stored.Data)
		if err != nil {
			return fmt.Errorf("the record at offset %d is %w", stored.Offset, err)
		}
		c.head, c.adrift = ledger.Head{Seq: min(e.Seq-1, c.offset), Hash: e.PrevHash}, false
	}
	e, err := c.head.Follow(stored.Data)
	switch {
	case errors.Is(err, ledger.ErrNotEvent):
		return fmt.Errorf("the record where event %d should stand, at offset %d, is %w", c.head.Seq+1, stored.Offset, err)
	case err != nil:
		return fmt.Errorf("at offset %d, %w", stored.Offset, err)
	case e.Seq == c.committed.Seq && c.head.Hash != c.committed.Hash:
		return fmt.Errorf("%w: event %d is not the one that its writer committed", ledger.ErrBrokenChain, e.Seq)
	}
	c.offset = stored.Offset + 1
	if e.Seq < c.first {
		return nil
	}
	return each(&e)
}

// lookout is a log that watches for a hash while a [chain] reads it, so that one
// pass shows both that the event is there and that the rest follows from it.
type lookout struct {
	sink.Log
	sought *ledger.Hash // nil for none
	// found is the seq of the event with that hash, or 0.
	found int64
}

func (l *lookout) Read(ctx context.Context, offset int64, follow bool, each func(sink.Stored) error) error {
	return l.Log.Read(ctx, offset, follow, func(stored sink.Stored) error {
		if err := each(stored); err != nil || l.sought == nil || sha256.Sum256(stored.Data) != *l.sought {
			return err
		}
		e, err := ledger.Decode(stored.Data)
		l.found = e.Seq
		return err
	})
}

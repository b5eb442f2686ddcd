package consumer

import (
	"crypto/sha256"
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
)

// Position names the last event that was dealt with. The zero Position stands
// before the first one.
//
// Resuming reads that event again and compares it with Head, so a position from
// another ledger, or from before a topic was replaced, is refused even if no
// event has come since.
type Position struct {
	// Offset is that of the event's own record, not of the next one.
	Offset int64       `json:"offset"`
	Head   ledger.Head `json:"head"`
}

// cursor walks the chain.
type cursor struct {
	at Position
	// unconfirmed holds until the event that the caller resumed after is found.
	unconfirmed bool
}

func newCursor(after Position) *cursor {
	return &cursor{at: after, unconfirmed: after != Position{}}
}

// advance takes the next committed record. It is new unless it is the one that
// the caller resumed after.
func (c *cursor) advance(r record) (event Event, isNew bool, err error) {
	data, err := singleObject(r)
	if c.unconfirmed {
		if err != nil || r.offset != c.at.Offset || sha256.Sum256(data) != c.at.Head.Hash {
			return Event{}, false, c.lost()
		}
		c.unconfirmed = false
		return Event{}, false, nil
	}
	if err == nil {
		event.Event, err = c.at.Head.Follow(data)
	}
	if err != nil {
		return Event{}, false, fmt.Errorf("the record at offset %d: %w; run `cellar verify`, and find what else writes to the topic", r.offset, err)
	}
	c.at.Offset = r.offset
	event.Position = c.at
	return event, true, nil
}

func (c *cursor) lost() error {
	return fmt.Errorf("%w: offset %d does not hold the event %d that the saved position names; if the topic was copied or replaced, read it from the start",
		ledger.ErrBrokenChain, c.at.Offset, c.at.Head.Seq)
}

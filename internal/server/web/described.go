package web

import (
	"maps"
	"sync"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// described keeps what has held of all vessels, or of all lots, on any day. It is read once,
// and after that only for those that were described again.
type described struct {
	mu       sync.Mutex
	seq      int64
	timeline projection.Timeline
}

// read returns the timeline at the projection's head. It is shared, and never changes.
func (d *described) read(store *projection.Store, of ledger.SubjectType) (projection.Timeline, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	head := store.Head().Seq
	if d.seq == 0 || head < d.seq {
		timeline, err := store.Timeline(of, nil, head)
		if err == nil {
			d.seq, d.timeline = head, timeline
		}
		return timeline, err
	}
	ids, err := store.DescribedSince(of, d.seq)
	if err != nil {
		return nil, err
	}
	if len(ids) > 0 {
		changed, err := store.Timeline(of, ids, head)
		if err != nil {
			return nil, err
		}
		d.timeline = maps.Clone(d.timeline)
		maps.Copy(d.timeline, changed)
	}
	d.seq = head
	return d.timeline, nil
}

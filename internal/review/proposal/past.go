package proposal

import (
	"sync"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// past is the ledger up to some event. What it returns is shared, and must not be changed.
type past interface {
	// Event returns an event, and the seq of its reversal or 0.
	Event(seq int64) (ledger.Event, int64, error)
	// History returns a vessel's events, and VesselSteps what those that stand did to it. Both are in the order of their times.
	History(vesselID string) ([]projection.Entry, error)
	VesselSteps(vesselID string) ([]projection.Step, error)
}

// mostCached is how many events, postings and steps a cache holds before it begins afresh. That is under 100 MB.
const mostCached = 200_000

// cache reads each vessel once, since a long queue names the same ones again and again.
type cache struct {
	*projection.Store

	mu        sync.Mutex
	vessels   map[string]ledger.Subject
	histories map[string][]projection.Entry
	steps     map[string][]projection.Step
	size      int
}

func newCache(store *projection.Store) *cache {
	return &cache{Store: store, vessels: map[string]ledger.Subject{}, histories: map[string][]projection.Entry{}, steps: map[string][]projection.Step{}}
}

func (c *cache) vessel(id string) (ledger.Subject, error) {
	read := func(id string) (ledger.Subject, error) { return c.Subject(ledger.SubjectVessel, id) }
	return cached(c, c.vessels, id, read, func(ledger.Subject) int { return 1 })
}

func (c *cache) History(vesselID string) ([]projection.Entry, error) {
	return cached(c, c.histories, vesselID, c.Store.History, func(entries []projection.Entry) (size int) {
		for i := range entries {
			size += 1 + len(entries[i].Postings)
		}
		return size
	})
}

func (c *cache) VesselSteps(vesselID string) ([]projection.Step, error) {
	return cached(c, c.steps, vesselID, c.Store.VesselSteps, func(steps []projection.Step) int { return len(steps) })
}

func cached[T any](c *cache, kept map[string]T, vesselID string, read func(string) (T, error), size func(T) int) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found, has := kept[vesselID]; has {
		return found, nil
	}
	if c.size > mostCached {
		clear(c.vessels)
		clear(c.histories)
		clear(c.steps)
		c.size = 0
	}
	found, err := read(vesselID)
	if err == nil {
		kept[vesselID], c.size = found, c.size+size(found)
	}
	return found, err
}

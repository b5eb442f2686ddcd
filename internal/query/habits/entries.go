package habits

import (
	"context"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
)

// Entry is a movement or an adjust that counts in a [Group].
type Entry struct {
	Seq int64
	// Late is how long after the work it was entered, if that was over a day.
	Late time.Duration
}

// Entries returns what the figures of one group are made of, in order of time.
func Entries(ctx context.Context, store *projection.Store, q Question, by By, id string) (entries []Entry, err error) {
	// A week needs no look at the rest of the period.
	if week, err := dates.Period(id, q.Zone); by == ByWeek && err == nil {
		if q.From == nil || q.From.Before(week.From) {
			q.From = &week.From
		}
		if q.AsOf == nil || q.AsOf.After(week.Last()) {
			q.AsOf = new(week.Last())
		}
	}
	period, err := q.events(store)
	if err != nil {
		return nil, err
	}
	err = movement.Each(ctx, store, period, func(m *movement.Movement) error {
		f := figuresOf(&m.Event, q.Zone)
		if f == (Figures{}) || !keysOf(&m.Event, q.Zone)[key{by, id}] {
			return nil
		}
		entry := Entry{Seq: m.Seq}
		if f.Late() > 0 {
			entry.Late = f.Latest.Duration
		}
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

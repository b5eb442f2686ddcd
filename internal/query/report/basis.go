package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/where"
	"github.com/cellarledger/cellarledger/ledger"
)

// Basis is all that a worksheet depends on.
type Basis struct {
	Period dates.Span
	Zone   *time.Location
	Rules  excise.Rules
	Stamp
	// Where narrows a worksheet to one bond or owner. A filing is of the whole cellar.
	Where where.Filter
	// Within, if set, narrows it further, as if some vessels or lots were a bond of their own.
	Within func(vesselID, lotID string) bool

	// formatOne is set in the basis of a period that was filed in that format.
	formatOne bool
}

// descriptions returns the describes that count, in order of time.
func (b *Basis) descriptions(store *projection.Store) ([]projection.Description, error) {
	if b.formatOne { // It takes every describe at its word, typos included.
		described, err := store.Descriptions(b.Seq)
		slices.SortStableFunc(described, func(a, b projection.Description) int { return a.EventTime.Compare(b.EventTime) })
		return described, err
	}
	lots, err := store.Timeline(ledger.SubjectLot, nil, b.Seq)
	if err != nil || len(b.Where) == 0 {
		return lots.InOrder(), err
	}
	vessels, err := store.Timeline(ledger.SubjectVessel, nil, b.Seq)
	described := slices.Concat(lots.InOrder(), vessels.InOrder())
	slices.SortStableFunc(described, func(a, b projection.Description) int {
		return cmp.Or(a.EventTime.Compare(b.EventTime), cmp.Compare(a.Seq, b.Seq))
	})
	return described, err
}

// Stamp names the last event that a worksheet counts, and by its hash all before it.
type Stamp struct {
	Site string
	Seq  int64
	Hash ledger.Hash
}

// StampAt returns the stamp of an event, or [projection.ErrNoEvent].
func StampAt(store *projection.Store, seq int64) (Stamp, error) {
	head := store.Head()
	if seq > head.Seq {
		return Stamp{}, projection.ErrNoEvent
	}
	e, _, err := store.Event(seq)
	if err != nil || seq == head.Seq {
		return Stamp{e.Site, seq, head.Hash}, err
	}
	next, _, err := store.Event(seq + 1)
	return Stamp{e.Site, seq, next.PrevHash}, err
}

// alignWithClosed moves a period's ends to where the closed periods have theirs. Without that,
// a change of time zone would have some hours reported twice, or never.
func (b *Basis) alignWithClosed(closes []projection.Entry) {
	asked := b.Period
	for _, e := range closes {
		days, err := dates.Period(e.Closing.Period, b.Zone)
		if err != nil {
			continue
		}
		for _, end := range [][2]time.Time{{days.From, e.Closing.From}, {days.Until, e.Closing.Until}} {
			if end[0].Equal(asked.From) {
				b.Period.From = end[1]
			} else if end[0].Equal(asked.Until) {
				b.Period.Until = end[1]
			}
		}
	}
}

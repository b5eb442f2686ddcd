package report

import (
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
)

// FindAt is [Find] with the stamp of an event, in place of the basis's own.
func FindAt(store *projection.Store, basis Basis, seq int64) (*Period, error) {
	// That need not be the time of event 1: a count may be dated before the first snapshot.
	begins, err := store.Earliest(projection.Query{UpToSeq: seq, Standing: true})
	if err != nil {
		return nil, err
	}
	if !begins.Before(basis.Period.Until) {
		return nil, mistake.Refused("the ledger begins on %s, after %s: choose a later period", begins.In(basis.Zone).Format(time.DateOnly), basis.Period.Name)
	}
	if basis.Stamp, err = StampAt(store, seq); err != nil {
		return nil, err
	}
	return Find(store, basis)
}

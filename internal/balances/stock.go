package balances

import (
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Question chooses wine. The zero Question is about the whole cellar, now.
type Question struct {
	VesselID, LotID string
	// AsOf is the last event time that counts, and KnownAt the last recorded time.
	AsOf, KnownAt *time.Time
}

// Stock is the wine that a [Question] chose.
type Stock struct {
	// Vessels are in the order in which people list them. The whole cellar has its
	// empty ones too, unless they were removed, and a lot only those that hold it.
	Vessels []projection.Vessel
	// Holdings are in the order of their vessels' ids.
	Holdings []projection.Holding

	store *projection.Store
	known int64
}

// Ask takes stock. For one vessel, it reads nothing of the others.
func Ask(store *projection.Store, q Question) (s Stock, err error) {
	s = Stock{store: store, known: store.Head().Seq}
	if q.KnownAt != nil {
		if s.known, err = store.SeqAt(*q.KnownAt); err != nil {
			return Stock{}, err
		}
	}
	s.Holdings, err = store.Holdings(projection.Scope{VesselID: q.VesselID, AsOf: q.AsOf, KnownAt: q.KnownAt, UpToSeq: s.known})
	if err != nil {
		return Stock{}, err
	}
	if q.LotID != "" {
		s.Holdings = slices.DeleteFunc(s.Holdings, func(h projection.Holding) bool { return h.LotID != q.LotID })
	}
	if q.VesselID != "" {
		s.Vessels, err = s.vessel(q.VesselID)
		return s, err
	}
	s.Vessels, err = store.VesselsInOrder(s.known)
	s.Vessels = slices.DeleteFunc(s.Vessels, func(v projection.Vessel) bool { return (v.Removed || q.LotID != "") && !s.fills(v.ID) })
	return s, err
}

func (s Stock) vessel(id string) ([]projection.Vessel, error) {
	found, err := s.store.VesselsWith([]string{id})
	if len(found) == 0 {
		return nil, err
	}
	described, err := s.store.Described(ledger.SubjectVessel, []string{id}, s.known)
	found[0].Class = append(described, ledger.Subject{})[0].Class
	return found, err
}

func (s Stock) fills(vesselID string) bool {
	_, found := slices.BinarySearchFunc(s.Holdings, vesselID, func(h projection.Holding, id string) int { return strings.Compare(h.VesselID, id) })
	return found
}

package balances

import (
	"fmt"
	"slices"
	"sync"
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

// Book is what one vessel holds.
type Book struct {
	projection.Vessel
	Holdings []projection.Holding
}

// Stock is the wine that a [Question] chose.
type Stock struct {
	// Books are in the order in which people list vessels. The whole cellar has its
	// empty ones too, unless they were removed, and a lot only those that hold it.
	Books []Book

	store *projection.Store
	known int64
}

// Ask takes stock. For one vessel, it reads nothing of the others.
func Ask(store *projection.Store, q Question) (s Stock, err error) {
	known, err := store.SeqAt(q.KnownAt)
	if err != nil {
		return Stock{}, err
	}
	s = Stock{store: store, known: known}
	roster := sync.OnceValues(func() ([]projection.Listed, error) { return store.Roster(known) })
	if q.VesselID == "" {
		var listing sync.WaitGroup
		listing.Go(func() { _, _ = roster() }) // Meanwhile, on another core.
		defer listing.Wait()
	}
	holdings, err := store.Holdings(projection.Scope{VesselID: q.VesselID, AsOf: q.AsOf, KnownAt: q.KnownAt, UpToSeq: s.known})
	if err != nil {
		return Stock{}, err
	}
	if q.LotID != "" {
		holdings = slices.DeleteFunc(holdings, func(h projection.Holding) bool { return h.LotID != q.LotID })
	}
	if q.VesselID != "" {
		s.Books, err = s.oneBook(q.VesselID, holdings)
		return s, err
	}
	s.Books, err = allBooks(roster, holdings)
	s.Books = slices.DeleteFunc(s.Books, func(b Book) bool { return (b.Removed || q.LotID != "") && len(b.Holdings) == 0 })
	return s, err
}

func (s Stock) oneBook(id string, holdings []projection.Holding) ([]Book, error) {
	found, err := s.store.VesselsWith([]string{id})
	if len(found) == 0 {
		return nil, err
	}
	described, err := s.store.Described(ledger.SubjectVessel, []string{id}, s.known)
	found[0].Class = append(described, ledger.Subject{})[0].Class
	return []Book{{found[0], holdings}}, err
}

// allBooks walks the vessels and the holdings side by side, as both are in the order of ids.
func allBooks(list func() ([]projection.Listed, error), holdings []projection.Holding) ([]Book, error) {
	roster, err := list()
	if err != nil {
		return nil, err
	}
	books := make([]Book, len(roster))
	for _, v := range roster {
		n := 0
		for n < len(holdings) && holdings[n].VesselID == v.ID {
			n++
		}
		books[v.Place], holdings = Book{v.Vessel, holdings[:n:n]}, holdings[n:]
	}
	if len(holdings) > 0 {
		return nil, fmt.Errorf("the projection has wine in %q, but no such vessel: run `cellar rebuild`", holdings[0].VesselID)
	}
	return books, nil
}

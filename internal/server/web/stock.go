package web

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// mostFollowed is how many events are cheaper to add to a stock than taking it again.
const mostFollowed = 20_000

// stock is every vessel's wine at one time. It is taken once and then follows the
// ledger, so that a search of a large and busy cellar reads only the new events.
type stock struct {
	mu   sync.Mutex
	asOf *time.Time
	// seq is the last event that counts, or 0 if the stock must be taken again.
	seq int64
	// vessels are in the order in which people list them.
	vessels []stocked
	index   map[string]int
	// lots has the names by id.
	lots map[string]string
}

type stocked struct {
	projection.Vessel
	holdings []holding
	volume   ledger.Volume
}

type holding struct {
	lotID  string
	volume ledger.Volume
}

// stockAt keeps a look at the past from disturbing the stock of the present.
func (s *server) stockAt(asOf *time.Time) *stock {
	if asOf == nil {
		return &s.present
	}
	return &s.past
}

// read calls use while the stock is that of the projection's head.
func (s *stock) read(store *projection.Store, asOf *time.Time, use func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	head := store.Head().Seq
	if same := asOf == nil && s.asOf == nil || asOf != nil && s.asOf != nil && asOf.Equal(*s.asOf); !same || head < s.seq || head > s.seq+mostFollowed {
		s.seq = 0
	}
	var err error
	if s.seq != 0 {
		err = store.Since(s.seq, s.follow)
	}
	if err == nil && s.seq == 0 {
		err = s.take(store, asOf, head)
	}
	if err == nil {
		use()
	}
	return err
}

func (s *stock) take(store *projection.Store, asOf *time.Time, head int64) error {
	holdings, err := store.Holdings(projection.Scope{AsOf: asOf, UpToSeq: head})
	if err != nil {
		return err
	}
	vessels, err := store.VesselsInOrder(head)
	if err != nil {
		return err
	}
	lots, err := store.Subjects(ledger.SubjectLot)
	if err != nil {
		return err
	}
	s.asOf, s.seq, s.vessels = asOf, head, make([]stocked, len(vessels))
	s.index, s.lots = make(map[string]int, len(vessels)), make(map[string]string, len(lots))
	for i, v := range vessels {
		s.vessels[i], s.index[v.ID] = stocked{Vessel: v}, i
	}
	for _, lot := range lots {
		s.lots[lot.ID] = lot.Name
	}
	for _, h := range holdings {
		s.vessels[s.index[h.VesselID]].add(h.LotID, h.Volume)
	}
	return nil
}

// follow gives up at an event that may change which vessels there are, or their order.
func (s *stock) follow(e projection.Entry) error {
	if s.seq == 0 {
		return nil
	}
	s.seq = e.Seq
	if d := e.Subject; d != nil && d.Type == ledger.SubjectLot && d.Name != "" {
		s.lots[d.ID] = d.Name
	} else if d != nil {
		s.seq = 0
	}
	for _, p := range e.Postings {
		if p.Account != ledger.AccountVessel {
			continue
		}
		i, known := s.index[p.VesselID]
		if _, named := s.lots[p.LotID]; !known || !named && p.LotID != "" {
			s.seq = 0
		} else if s.asOf == nil || !e.EventTime.After(*s.asOf) {
			s.vessels[i].add(p.LotID, p.Volume)
		}
	}
	return nil
}

// lotsIn names those of a vessel, in order.
func (s *stock) lotsIn(v *stocked) (names []string) {
	for _, h := range v.holdings {
		names = append(names, cmp.Or(s.lots[h.lotID], "no lot"))
	}
	slices.Sort(names)
	return names
}

func (v *stocked) add(lotID string, volume ledger.Volume) {
	v.volume += volume
	i := slices.IndexFunc(v.holdings, func(h holding) bool { return h.lotID == lotID })
	if i < 0 {
		i, v.holdings = len(v.holdings), append(v.holdings, holding{lotID: lotID})
	}
	v.holdings[i].volume += volume
	if v.holdings[i].volume == 0 {
		v.holdings = slices.Delete(v.holdings, i, i+1)
	}
}

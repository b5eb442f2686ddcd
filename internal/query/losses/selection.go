package losses

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/where"
	"github.com/cellarledger/cellarledger/ledger"
)

// selection follows which wine a filter chooses, as the attributes of vessels and lots change over time.
type selection struct {
	filter where.Filter
	// attributes are those of each vessel and lot, by id, at the point that the walk has reached.
	attributes map[ledger.SubjectType]map[string][]ledger.Fact
	// pending are the changes to the filter's attributes that the walk has not come to, in order of time.
	pending []projection.Description
	// held has all wine, chosen or not. It is kept only while a change is pending.
	held map[holding]ledger.Volume
}

func newSelection(store *projection.Store, filter where.Filter, seq int64) (*selection, error) {
	s := &selection{filter: filter, attributes: map[ledger.SubjectType]map[string][]ledger.Fact{}, held: map[holding]ledger.Volume{}}
	if len(filter) == 0 {
		return s, nil
	}
	for _, of := range []ledger.SubjectType{ledger.SubjectVessel, ledger.SubjectLot} {
		timeline, err := store.Timeline(of, nil, seq)
		if err != nil {
			return nil, err
		}
		s.attributes[of] = map[string][]ledger.Fact{}
		for id, descriptions := range timeline {
			s.attributes[of][id] = descriptions[0].Attributes
			changes := slices.CompactFunc(descriptions, func(a, b projection.Description) bool {
				return filter.Of(a.Attributes, a.Attributes).Key() == filter.Of(b.Attributes, b.Attributes).Key()
			})
			s.pending = append(s.pending, changes[1:]...)
		}
	}
	slices.SortFunc(s.pending, func(a, b projection.Description) int {
		return cmp.Or(a.EventTime.Compare(b.EventTime), cmp.Compare(a.Seq, b.Seq))
	})
	return s, nil
}

func (s *selection) chooses(h holding) bool {
	return len(s.filter) == 0 || s.filter.Chooses(s.attributes[ledger.SubjectVessel][h.vesselID], s.attributes[ledger.SubjectLot][h.lotID])
}

func (s *selection) post(charges []charge) {
	if len(s.pending) == 0 {
		return
	}
	for _, c := range charges {
		s.held[c.holding] += c.change
		if s.held[c.holding] == 0 {
			delete(s.held, c.holding)
		}
	}
}

// describeUpTo takes in the changes up to an event, and gives moved the wine that each brings in or takes out.
func (s *selection) describeUpTo(at time.Time, seq int64, moved func(time.Time, []charge)) {
	for len(s.pending) > 0 && cmp.Or(s.pending[0].EventTime.Compare(at), cmp.Compare(s.pending[0].Seq, seq)) <= 0 {
		d := s.pending[0]
		s.pending = s.pending[1:]
		moved(d.EventTime, s.describe(d.Subject))
	}
}

func (s *selection) describe(subject ledger.Subject) (crossed []charge) {
	wasChosen := map[holding]bool{}
	for h := range s.held {
		if subject.Type == ledger.SubjectVessel && h.vesselID == subject.ID || subject.Type == ledger.SubjectLot && h.lotID == subject.ID {
			wasChosen[h] = s.chooses(h)
		}
	}
	s.attributes[subject.Type][subject.ID] = subject.Attributes
	for h, was := range wasChosen {
		switch is := s.chooses(h); {
		case is && !was:
			crossed = append(crossed, charge{holding: h, step: MovedIn, change: s.held[h]})
		case was && !is:
			crossed = append(crossed, charge{holding: h, step: MovedIn, change: -s.held[h]})
		}
	}
	return crossed
}

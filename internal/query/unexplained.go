package query

import (
	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Gaps are some of the unexplained adjusts, with what they found below and above the book.
type Gaps struct {
	Adjusts     []projection.Unexplained
	Short, Over ledger.Volume
}

// GapsAmong keeps those adjusts, in their order, that are of a period and of some wine.
func (s *Site) GapsAmong(adjusts []projection.Unexplained, during During, having Having) (gaps Gaps, err error) {
	from, asOf, _, err := s.during(during)
	if err != nil {
		return gaps, err
	}
	chooses, err := s.chooser(having)
	if err != nil {
		return gaps, err
	}
	for _, adjust := range adjusts {
		e, _, err := s.Store.Event(adjust.Seq)
		if err != nil {
			return gaps, err
		}
		gap := facts.GapOf(&e)
		if from != nil && e.EventTime.Before(*from) || asOf != nil && e.EventTime.After(*asOf) || !chooses(gap, e.EventTime) {
			continue
		}
		gaps.Adjusts = append(gaps.Adjusts, adjust)
		gaps.Short += max(-gap.Volume, 0)
		gaps.Over += max(gap.Volume, 0)
	}
	return gaps, nil
}

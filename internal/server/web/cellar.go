package web

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	cardsShown  = 60
	latestShown = 8
	// mostPrinted is how many vessels a page of cards carries along unseen, for a printer. More have the stock list.
	mostPrinted = 3000
)

type cellarPage struct {
	*survey
	Shows []choice
	Cards []*card
	Pager pager
	// Printed takes the place of the cards on paper. It is nil for too many vessels.
	Printed *stockList
	Latest  []*ledger.Event
	// Counted says that a count opened the ledger, and that there is no app to follow.
	Counted bool
}

func (s *server) cellar(r request) (answer, error) {
	v, err := s.survey(r)
	if err != nil {
		return nil, err
	}
	first, _, err := s.Store.Event(1)
	if err != nil {
		return nil, err
	}
	p := &cellarPage{survey: v, Counted: first.Evidence.Request != "" && !s.Config.Source.Named()}
	p.Cards, p.Pager = pageOf(r, cardsOfCellar(v), cardsShown)
	if len(v.Found) <= mostPrinted {
		p.Printed = stockListOf(v)
	}
	for _, c := range [][2]string{{"", "All vessels"}, {"filled", "With wine"}, {"empty", "Empty"}, {"unexplained", "With unexplained " + s.unit.Name()}} {
		p.Shows = append(p.Shows, choice{Value: c[0], Label: c[1], Chosen: c[0] == p.Show})
	}
	if v.AsOf == nil {
		p.Latest, err = s.latest()
	}
	return view{template: "cellar", Title: "The cellar", Day: v.Day, Data: p}, err
}

// cardsOfCellar folds vessels into their groups, unless a group has been opened or a search has found a few.
func cardsOfCellar(v *survey) []*card {
	if v.Group != "" || v.Search != "" && len(v.Found) <= cardsShown {
		return v.Found
	}
	cards := folded(v.Found)
	for i, c := range cards {
		if len(c.Members) == 1 {
			cards[i] = c.Members[0]
		}
	}
	return cards
}

// latest returns the last few events that moved wine, the latest first. Opening
// balances are no work, and their reversals alone would look like wine that left.
func (s *server) latest() (events []*ledger.Event, err error) {
	opens := func(p ledger.Posting) bool { return p.Account == ledger.AccountOpening }
	err = s.Store.Since(max(0, s.Store.Head().Seq-10*latestShown), func(e projection.Entry) error {
		if len(e.Postings) > 0 && !slices.ContainsFunc(e.Postings, opens) {
			events = append(events, &e.Event)
		}
		return nil
	})
	slices.Reverse(events)
	return events[:min(len(events), latestShown)], err
}

package book

import (
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Balance makes an event's postings add up to zero. The outside party gets its share, a
// shortfall is a loss, and a surplus is variance. The job said that it lost some of the
// app's litres, and some of what it poured only replaced wine that had evaporated.
// Balance returns the shortfall that neither explains.
func (p *Pour) Balance(e *ledger.Event, lost, replaced ledger.Volume) (unstated ledger.Volume) {
	var left ledger.Volume
	for _, posting := range e.Postings {
		left -= posting.Volume
	}
	post := func(account ledger.Account, volume ledger.Volume) {
		left -= volume
		if volume != 0 {
			e.Postings = append(e.Postings, ledger.Posting{Account: account, Volume: volume})
		}
	}
	lost = Scale(lost, p.Factor())
	switch w := mapping.WorkOf(e.Kind); {
	case w.Party == ledger.AccountLoss:
		post(w.Party, left)
	case w.Flow == mapping.Inward:
		post(w.Party, left-lost)
	case w.Flow == mapping.Outward:
		post(w.Party, left-lost-p.tolerated)
	}
	unstated = left - replaced - lost
	post(ledger.AccountLoss, replaced+max(0, left-replaced))
	post(ledger.AccountVariance, left)
	return unstated
}

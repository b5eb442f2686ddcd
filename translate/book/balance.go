package book

import (
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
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
	lost = share.Scale(lost, p.Factor())
	switch party := e.Kind.Party(); {
	case party == ledger.AccountLoss:
		post(party, left)
	case e.Kind.Flow() == ledger.FlowIn:
		post(party, left-lost)
	case e.Kind.Flow() == ledger.FlowOut:
		post(party, left-lost-p.tolerated)
	}
	unstated = left - replaced - lost
	post(ledger.AccountLoss, replaced+max(0, left-replaced))
	post(ledger.AccountVariance, left)
	return unstated
}

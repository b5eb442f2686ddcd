package movement

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Evaporated separates the wine that had left a vessel for loss before the
// movement replaced it, as when a barrel is topped and ends as full as it was.
// Those postings are negative. The rest balance, and have that much less loss.
func (m *Movement) Evaporated() (evaporated, rest []ledger.Posting) {
	loss := slices.IndexFunc(m.Postings, func(p ledger.Posting) bool { return p.Account == ledger.AccountLoss })
	if loss < 0 {
		return nil, m.Postings
	}
	// Outside a top, wine in and out under different lots is a relabel.
	place := func(p ledger.Posting) [2]string {
		if m.Kind == ledger.KindTop {
			return [2]string{p.VesselID}
		}
		return [2]string{p.VesselID, p.LotID}
	}
	entered, lost := map[[2]string]ledger.Volume{}, ledger.Volume(0)
	for _, p := range m.Postings {
		switch {
		case p.Account == ledger.AccountLoss:
			lost += p.Volume
		case p.Account == ledger.AccountVessel && p.Volume > 0:
			entered[place(p)] += p.Volume
		}
	}
	for _, p := range m.Postings {
		if replaced := min(-p.Volume, entered[place(p)], lost); p.Account == ledger.AccountVessel && replaced > 0 {
			entered[place(p)] -= replaced
			lost -= replaced
			gone := p
			gone.Volume, p.Volume = -replaced, p.Volume+replaced
			evaporated = append(evaporated, gone)
		}
		if p.Account != ledger.AccountLoss && p.Volume != 0 {
			rest = append(rest, p)
		}
	}
	if lost != 0 {
		rest = append(rest, ledger.Posting{Account: ledger.AccountLoss, Volume: lost})
	}
	return evaporated, rest
}

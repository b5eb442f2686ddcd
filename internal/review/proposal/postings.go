package proposal

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

func sum(postings []ledger.Posting) (total ledger.Volume) {
	for _, p := range postings {
		total += p.Volume
	}
	return total
}

// add joins postings of one vessel by lot, and drops the lots that come to zero.
func add(lots []ledger.Posting, more ...ledger.Posting) []ledger.Posting {
	for _, p := range more {
		if at := slices.IndexFunc(lots, func(q ledger.Posting) bool { return q.LotID == p.LotID }); at >= 0 {
			p.Volume += lots[at].Volume
			lots = slices.Delete(lots, at, at+1)
		}
		if p.Volume != 0 {
			lots = append(lots, p)
		}
	}
	return lots
}

func negated(postings []ledger.Posting) []ledger.Posting {
	postings = slices.Clone(postings)
	for i := range postings {
		postings[i].Volume *= -1
	}
	return postings
}

func positive(postings []ledger.Posting) []ledger.Posting {
	return slices.DeleteFunc(slices.Clone(postings), func(p ledger.Posting) bool { return p.Volume <= 0 })
}

// sameWay returns the postings that go the way that an amount does, as volumes above zero.
func sameWay(postings []ledger.Posting, amount ledger.Volume) []ledger.Posting {
	if amount < 0 {
		return positive(negated(postings))
	}
	return positive(postings)
}

// byVessel adds postings up by vessel and lot. The vessels are in the order of their first postings.
func byVessel(postings []ledger.Posting) (order []string, lots map[string][]ledger.Posting) {
	lots = map[string][]ledger.Posting{}
	for _, p := range postings {
		if p.VesselID == "" {
			continue
		}
		if _, seen := lots[p.VesselID]; !seen {
			order = append(order, p.VesselID)
		}
		lots[p.VesselID] = add(lots[p.VesselID], p)
	}
	return order, lots
}

// shared divides an amount among some lots, in proportion to their volumes.
func shared(amount ledger.Volume, lots []ledger.Posting) (parts []ledger.Posting) {
	weights := make([]ledger.Volume, len(lots))
	for i, p := range lots {
		weights[i] = p.Volume
	}
	for i, volume := range share.Out(amount, weights) {
		if part := lots[i]; volume != 0 {
			part.Volume = volume
			parts = append(parts, part)
		}
	}
	return parts
}

// balanced puts whatever some postings leave over into an account.
func balanced(postings []ledger.Posting, account ledger.Account) []ledger.Posting {
	if rest := -sum(postings); rest != 0 {
		return append(postings, ledger.Posting{Account: account, Volume: rest})
	}
	return postings
}

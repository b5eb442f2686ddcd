package web

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

// endsShown is how many ends an account shows until all are asked for. Bottlings and dispatches, which a recall is about, have no limit.
const endsShown = 15

// side is where the wine of a trace begins, or where it ends.
type side struct {
	Title    string
	Accounts []endsOfAccount
}

// endsOfAccount is the total of one account, with its ends.
type endsOfAccount struct {
	Name   string
	Volume ledger.Volume
	Share  float64
	Count  int
	Ends   []lineage.End
	// Rest is the volume of the ends that are left out.
	Rest ledger.Volume
}

// Smaller counts the ends that are left out.
func (a endsOfAccount) Smaller() int { return a.Count - len(a.Ends) }

func sidesOf(t lineage.Trace, words render.Words, all bool) []side {
	return []side{
		{"From", byAccount(t.From, t.Volume, words.Source, all)},
		{"To", byAccount(t.To, t.Volume, words.Sink, all)},
	}
}

// byAccount relies on the order of a trace's ends: by account, and the largest first.
func byAccount(ends []lineage.End, whole ledger.Volume, name func(ledger.Account) string, all bool) (accounts []endsOfAccount) {
	for len(ends) > 0 {
		account := ends[0].Account
		count := slices.IndexFunc(ends, func(e lineage.End) bool { return e.Account != account })
		if count < 0 {
			count = len(ends)
		}
		a := endsOfAccount{Name: capital(name(account)), Count: count, Ends: ends[:count]}
		a.Volume = volumeOf(a.Ends)
		a.Share = shareOf(a.Volume, whole)
		switch {
		case account == ledger.AccountFinishedGoods || account == ledger.AccountDispatch:
			a.Ends = slices.SortedStableFunc(slices.Values(a.Ends), byTime)
		case count == 1 && ends[0].Vessel+ends[0].Lot == "":
			a.Count, a.Ends = 0, nil // The total says all there is to say.
		case count > endsShown+1 && !all:
			a.Ends, a.Rest = a.Ends[:endsShown], volumeOf(a.Ends[endsShown:])
		}
		accounts, ends = append(accounts, a), ends[count:]
	}
	return accounts
}

func byTime(a, b lineage.End) int {
	return cmp.Or(a.EventTime.Compare(b.EventTime), cmp.Compare(a.Seq, b.Seq))
}

func volumeOf(ends []lineage.End) (volume ledger.Volume) {
	for _, e := range ends {
		volume += e.Volume
	}
	return volume
}

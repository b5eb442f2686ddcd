package render

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// endsShown is how many ends an account shows until all are asked for. Bottlings and dispatches, which a recall is about, have no limit.
const endsShown = 15

// TraceSide is where the wine of a trace begins, or where it ends.
type TraceSide struct {
	Title    string
	Accounts []AccountEnds
}

// AccountEnds is the total of one account, with its ends.
type AccountEnds struct {
	// Name says how the wine came from the account, or went to it.
	Name   string
	Volume ledger.Volume
	Share  float64
	Count  int
	Ends   []lineage.End
	// Rest is the volume of the ends that are left out.
	Rest ledger.Volume
}

// Smaller counts the ends that are left out.
func (a AccountEnds) Smaller() int { return a.Count - len(a.Ends) }

// Sides sums both sides of a trace by account. With all, no end is left out.
func (w Words) Sides(t lineage.Trace, all bool) []TraceSide {
	return []TraceSide{
		{"From", byAccount(t.From, t.Volume, w.Source, all)},
		{"To", byAccount(t.To, t.Volume, w.Sink, all)},
	}
}

// byAccount relies on the order of a trace's ends: by account, and the largest first.
func byAccount(ends []lineage.End, whole ledger.Volume, name func(ledger.Account) string, all bool) (accounts []AccountEnds) {
	for len(ends) > 0 {
		account := ends[0].Account
		count := slices.IndexFunc(ends, func(e lineage.End) bool { return e.Account != account })
		if count < 0 {
			count = len(ends)
		}
		a := AccountEnds{Name: name(account), Count: count, Ends: ends[:count]}
		a.Volume = volumeOfEnds(a.Ends)
		a.Share = float64(a.Volume) / float64(whole)
		switch {
		case account == ledger.AccountFinishedGoods || account == ledger.AccountDispatch:
			a.Ends = slices.SortedStableFunc(slices.Values(a.Ends), byTime)
		case count == 1 && ends[0].Vessel+ends[0].Lot == "":
			a.Count, a.Ends = 0, nil // The total says all there is to say.
		case count > endsShown+1 && !all:
			a.Ends, a.Rest = a.Ends[:endsShown], volumeOfEnds(a.Ends[endsShown:])
		}
		accounts, ends = append(accounts, a), ends[count:]
	}
	return accounts
}

func byTime(a, b lineage.End) int {
	return cmp.Or(a.EventTime.Compare(b.EventTime), cmp.Compare(a.Seq, b.Seq))
}

func volumeOfEnds(ends []lineage.End) (volume ledger.Volume) {
	for _, e := range ends {
		volume += e.Volume
	}
	return volume
}

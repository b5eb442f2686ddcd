package translate

import (
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// flow is which way a kind of work moves wine.
type flow uint8

const (
	between flow = iota + 1 // from vessel to vessel
	inward
	outward
	// remark is work that moves nothing, but says who changed a vessel and why.
	remark
)

// work is what the translator knows of a kind that an operation or rule may give.
type work struct {
	flow flow
	// party is the outside account of an inward or outward flow.
	party ledger.Account
	// inPlace says that it can be done to one vessel, and then only loses wine.
	inPlace bool
}

var works = map[ledger.Kind]work{
	ledger.KindReceive:  {flow: inward, party: ledger.AccountSupply},
	ledger.KindDispatch: {flow: outward, party: ledger.AccountDispatch},
	ledger.KindSample:   {flow: outward, party: ledger.AccountLab},
	ledger.KindBottle:   {flow: outward, party: ledger.AccountFinishedGoods},
	ledger.KindLoss:     {flow: outward, party: ledger.AccountLoss},
	ledger.KindTransfer: {flow: between},
	ledger.KindBlend:    {flow: between},
	ledger.KindTop:      {flow: between},
	ledger.KindRack:     {flow: between, inPlace: true},
	ledger.KindFilter:   {flow: between, inPlace: true},
	ledger.KindFine:     {flow: between, inPlace: true},
	ledger.KindAdjust:   {flow: remark},
	ledger.KindObserve:  {flow: remark},
	ledger.KindRelabel:  {flow: remark},
}

// ignore is the kind of operations that are no concern of the ledger's.
const ignore ledger.Kind = "ignore"

func kindNames(remarks bool) []string {
	var names []string
	for _, kind := range slices.Sorted(maps.Keys(works)) {
		if remarks || works[kind].flow != remark {
			names = append(names, string(kind))
		}
	}
	return names
}

package mapping

import (
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Flow is which way a kind of work moves wine.
type Flow uint8

// These are the ways in which work can move wine.
const (
	Between Flow = iota + 1 // from vessel to vessel
	Inward
	Outward
	// Remark is work that moves nothing, but says who changed a vessel and why.
	Remark
)

// Work is what the translator knows of a kind that an operation or rule may give.
type Work struct {
	Flow Flow
	// Party is the outside account of an inward or outward flow.
	Party ledger.Account
	// InPlace says that it can be done to one vessel, and then only loses wine.
	InPlace bool
}

// WorkOf returns what is known of a kind. That is zero if no operation can have it.
func WorkOf(kind ledger.Kind) Work { return works[kind] }

var works = map[ledger.Kind]Work{
	ledger.KindReceive:  {Flow: Inward, Party: ledger.AccountSupply},
	ledger.KindDispatch: {Flow: Outward, Party: ledger.AccountDispatch},
	ledger.KindSample:   {Flow: Outward, Party: ledger.AccountLab},
	ledger.KindBottle:   {Flow: Outward, Party: ledger.AccountFinishedGoods},
	ledger.KindLoss:     {Flow: Outward, Party: ledger.AccountLoss},
	ledger.KindTransfer: {Flow: Between},
	ledger.KindBlend:    {Flow: Between},
	ledger.KindTop:      {Flow: Between},
	ledger.KindRack:     {Flow: Between, InPlace: true},
	ledger.KindFilter:   {Flow: Between, InPlace: true},
	ledger.KindFine:     {Flow: Between, InPlace: true},
	ledger.KindAdjust:   {Flow: Remark},
	ledger.KindObserve:  {Flow: Remark},
	ledger.KindRelabel:  {Flow: Remark},
}

// ignore is the kind of operations that are no concern of the ledger's.
const ignore ledger.Kind = "ignore"

func kindNames(remarks bool) []string {
	var names []string
	for _, kind := range slices.Sorted(maps.Keys(works)) {
		if remarks || works[kind].Flow != Remark {
			names = append(names, string(kind))
		}
	}
	return names
}

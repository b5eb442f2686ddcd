package ledger

import (
	"maps"
	"slices"
)

// Flow is the direction in which a kind of event moves wine.
type Flow uint8

// The directions. A kind that is no work in the cellar, such as an adjust, has none.
const (
	FlowBetween Flow = iota + 1 // from vessel to vessel
	FlowIn                      // into the cellar
	FlowOut                     // out of the cellar
)

// kindRules is what holds for every event of one kind.
type kindRules struct {
	flow Flow
	// party is the outside account that its wine comes from or goes to.
	party Account
	// gaps says that it may also post what went missing, or was over, to loss and variance.
	gaps bool
	// inPlace says that the work can be done within one vessel, and then only loses wine.
	inPlace bool
}

// kinds has each kind with postings of its own. One without a flow concerns a single vessel.
var kinds = map[Kind]kindRules{
	KindReceive:        {flow: FlowIn, party: AccountSupply, gaps: true},
	KindDispatch:       {flow: FlowOut, party: AccountDispatch, gaps: true},
	KindSample:         {flow: FlowOut, party: AccountLab, gaps: true},
	KindBottle:         {flow: FlowOut, party: AccountFinishedGoods, gaps: true},
	KindLoss:           {flow: FlowOut, party: AccountLoss},
	KindTransfer:       {flow: FlowBetween, gaps: true},
	KindBlend:          {flow: FlowBetween, gaps: true},
	KindTop:            {flow: FlowBetween, gaps: true},
	KindRack:           {flow: FlowBetween, gaps: true, inPlace: true},
	KindFilter:         {flow: FlowBetween, gaps: true, inPlace: true},
	KindFine:           {flow: FlowBetween, gaps: true, inPlace: true},
	KindOpeningBalance: {party: AccountOpening},
	KindRestate:        {party: AccountThermal},
	KindAdjust:         {party: AccountVariance},
	KindRelabel:        {},
}

// Kinds returns the kinds of this release, in alphabetical order.
func Kinds() []Kind {
	all := slices.AppendSeq([]Kind{KindObserve, KindReversal, KindDescribe, KindClose}, maps.Keys(kinds))
	slices.Sort(all)
	return all
}

// Movements returns the names of the kinds that have a [Flow], in alphabetical order.
func Movements() (names []string) {
	for _, kind := range Kinds() {
		if kind.Moves() {
			names = append(names, string(kind))
		}
	}
	return names
}

// Flow returns the direction of a movement, or zero for any other kind.
func (k Kind) Flow() Flow { return kinds[k].flow }

// Moves reports whether the kind is a movement: work that takes wine from or to a vessel.
func (k Kind) Moves() bool { return k.Flow() != 0 }

// Draws reports whether a movement of this kind takes wine from a vessel.
func (k Kind) Draws() bool { return k.Moves() && k.Flow() != FlowIn }

// Fills reports whether a movement of this kind brings wine to a vessel.
func (k Kind) Fills() bool { return k.Moves() && k.Flow() != FlowOut }

// Party returns the outside account that a movement's wine comes from or goes to.
// It is empty for one between vessels, and for any other kind.
func (k Kind) Party() Account {
	if !k.Moves() {
		return ""
	}
	return kinds[k].party
}

// InPlace reports whether the work can be done within one vessel, as a fining can.
func (k Kind) InPlace() bool { return kinds[k].inPlace }

// allows reports whether the kind may post to an outside account.
func (r kindRules) allows(account Account) bool {
	return account != "" && account == r.party || r.gaps && (account == AccountLoss || account == AccountVariance)
}

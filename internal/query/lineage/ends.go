package lineage

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// endSums adds up the wine at each end on one side of a trace.
type endSums map[end]ledger.Volume

// end is an [End] without its names.
type end struct {
	account     ledger.Account
	vessel, lot string
	// origin says that lot is one that wine came into the cellar as, so that an empty lot means
	// unknown wine.
	origin bool
	// unconfirmed is for wine that a reading brought in.
	unconfirmed bool
	at          moment
}

func (y endSums) add(e end, wine parcel) {
	if len(wine) > 0 {
		y[e] += wine.total()
	}
}

func (y endSums) addVessel(b body, wine parcel) {
	y.add(end{account: ledger.AccountVessel, vessel: b.vessel}, wine)
}

// note counts a leg's wine among the sources of the trace, or among its sinks.
func (t *tracer) note(m *movement.Movement, l leg, source bool) {
	e := end{account: l.account, vessel: l.body.vessel}
	if l.account == ledger.AccountSupply || sendsOut(l.account) || source && typedIn(l) {
		main := mainPosting(m, source)
		e.vessel, e.lot, e.at = main.VesselID, labelOf(main), momentOf(m)
	}
	switch {
	case !source:
		if t.Backwards && t.LotID != "" {
			e.lot = t.LotID // Its vessel may have held more under another label.
		}
		t.sinks.add(e, l.wine)
	case l.account == ledger.AccountVessel:
		t.sources.addVessel(l.body, l.wine)
	default:
		for _, p := range l.wine {
			e.lot, _ = lotOf(p.lot)
			e.origin, e.unconfirmed = true, typedIn(l)
			t.sources[e] += p.volume
		}
	}
}

// typedIn reports whether a source is new wine that only a reading speaks for.
func typedIn(l leg) bool { return l.account == ledger.AccountVariance && !l.more }

// mainPosting returns the largest posting into a vessel, or out of one.
func mainPosting(m *movement.Movement, into bool) (main ledger.Posting) {
	for _, p := range m.Postings {
		if p.Account == ledger.AccountVessel && p.Volume > 0 == into && p.Volume.Abs() > main.Volume.Abs() {
			main = p
		}
	}
	return main
}

// noteFlows divides each near leg of a pour among the far ones.
func (t *tracer) noteFlows(m *movement.Movement, near, far []leg) {
	room, left := make([]ledger.Volume, len(far)), ledger.Volume(0)
	places := make([]Place, len(far))
	for i, l := range far {
		room[i], places[i] = l.wine.total(), t.names.place(l.account, l.body.vessel)
		left += room[i]
	}
	for _, l := range near {
		divider := share.Divide(l.wine.total(), left)
		from := t.names.place(l.account, l.body.vessel)
		for i, to := range places {
			f := Flow{m.Seq, m.Kind, m.EventTime, from, to, divider.Share(room[i])}
			if t.Backwards {
				f.From, f.To = f.To, f.From
			}
			room[i], left = room[i]-f.Volume, left-f.Volume
			if f.Volume > 0 {
				t.flows = append(t.flows, f)
			}
		}
	}
}

func (t *tracer) trace() Trace {
	if t.Backwards {
		slices.Reverse(t.flows)
	}
	var volume ledger.Volume
	for _, part := range t.sources {
		volume += part
	}
	return Trace{Volume: volume, From: t.names.ends(t.sources, volume), To: t.names.ends(t.sinks, volume), Flows: t.flows}
}

// accounts is the order in which ends are listed.
var accounts = []ledger.Account{
	ledger.AccountOpening, ledger.AccountSupply, ledger.AccountVessel, ledger.AccountFinishedGoods, ledger.AccountDispatch,
	ledger.AccountLab, ledger.AccountLoss, ledger.AccountVariance, ledger.AccountThermal, Overdraft,
}

func (n *catalog) ends(y endSums, whole ledger.Volume) []End {
	ends := make([]End, 0, len(y))
	for e, volume := range y {
		named := End{Place: n.place(e.account, e.vessel), Volume: volume, Share: float64(volume) / float64(whole), Unconfirmed: e.unconfirmed}
		if e.origin || e.lot != "" {
			lot := n.origin(e.lot)
			named.LotID, named.Lot = lot.ID, lot.Name
		}
		if e.at.seq != 0 {
			named.Seq, named.EventTime = e.at.seq, e.at.time()
		}
		ends = append(ends, named)
	}
	slices.SortFunc(ends, func(a, b End) int {
		return cmp.Or(
			slices.Index(accounts, a.Account)-slices.Index(accounts, b.Account), cmp.Compare(a.Account, b.Account), cmp.Compare(b.Volume, a.Volume),
			cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.VesselID, b.VesselID), cmp.Compare(a.LotID, b.LotID), cmp.Compare(a.Lot, b.Lot),
		)
	})
	return ends
}

package mapping

import "github.com/cellarledger/cellarledger/ledger"

// Some apps store no volumes, and add up their log whenever they show one. Each row of
// such a log is then read as two stocks: less than nothing where the wine came from,
// and as much where it went. All else is as for an app that stores its volumes.

// sum makes a log's rows the stocks.
func (t *Table) sum() {
	t.summed = true
	t.Volumes = []*VolumeSource{{log: t}, {log: t, arrives: true}}
}

// wine returns what a row of the log adds to the vessel that it names as From, or as To.
func (st Statement) wine(arrives bool) Wine {
	w := Wine{Vessel: st.From, Lot: st.Lot, Amount: st.Volume}
	if arrives {
		w.Vessel = st.To
	}
	if w.Vessel.Key == "" || st.Kind == ledger.KindObserve {
		return Wine{}
	}
	flow := works[st.Kind].Flow
	// A loss goes with the wine that left, and comes back with it.
	takenBack := st.Negative && st.From.Key != "" && st.To.Key != ""
	if arrives == takenBack {
		w.Amount.Volume += st.Loss.Volume
	}
	rises := arrives
	if flow == Remark || st.Contrary() && (st.Surely || st.Negative) {
		rises = st.Gains
	}
	if !rises {
		w.Amount.Volume = -w.Amount.Volume
	}
	return w
}

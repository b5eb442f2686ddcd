package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// mostStages is how many moments a trace is shown at, after its start.
	mostStages = 4
	// A stage names at most vesselsNamed vessels, each with a leastNamed of all the wine.
	vesselsNamed = 6
	leastNamed   = 0.01
)

// Wine goes round in a cellar, so its movements make no tidy graph. A stage says
// where the wine is at one moment instead, and where that was at the one before.
type stage struct {
	time  time.Time
	nodes []*node
}

// rank says whether wine has yet to come, is in the cellar, or has left.
type rank int

const (
	coming rank = iota
	held
	gone
)

// spot is a vessel, or an outside account on one side of the trace.
type spot struct {
	rank rank
	lineage.Place
}

func spotOf(p lineage.Place, outside rank) spot {
	if p.Account == ledger.AccountVessel {
		return spot{held, p}
	}
	return spot{outside, lineage.Place{Account: p.Account}}
}

// node is the wine at a spot, or in all the vessels that are not named.
type node struct {
	spot
	others int
	volume ledger.Volume
	// from has how much of it was at each node of the stage before.
	from []float64
}

// stagesOf plays a trace's flows, and stops whenever another equal part of their volume has moved.
func stagesOf(t lineage.Trace) []stage {
	wine := map[spot]*node{}
	at := func(s spot, sources int) *node {
		if wine[s] == nil {
			wine[s] = &node{spot: s, from: make([]float64, sources)}
		}
		return wine[s]
	}
	for _, e := range t.From {
		at(spotOf(e.Place, coming), 0).volume += e.Volume
	}
	stages := []stage{cut(wine, t.Volume, time.Time{})}
	var whole, moved ledger.Volume
	for _, f := range t.Flows {
		whole += f.Volume
	}
	for i, f := range t.Flows {
		sources := len(stages[len(stages)-1].nodes)
		at(spotOf(f.From, coming), sources).pour(at(spotOf(f.To, gone), sources), f.Volume)
		moved += f.Volume
		due := len(stages) < mostStages && moved >= whole/mostStages*ledger.Volume(len(stages))
		if i == len(t.Flows)-1 || due && t.Flows[i+1].Seq != f.Seq {
			stages = append(stages, cut(wine, t.Volume, f.EventTime))
		}
	}
	return stages
}

// pour moves a volume of well-mixed wine.
func (n *node) pour(into *node, volume ledger.Volume) {
	share := shareOf(volume, n.volume)
	for i := range n.from {
		part := share * n.from[i]
		n.from[i] -= part
		into.from[i] += part
	}
	n.volume -= volume
	into.volume += volume
}

// cut returns the wine as a stage, and from then on counts it as coming from there.
func cut(wine map[spot]*node, whole ledger.Volume, at time.Time) stage {
	maps.DeleteFunc(wine, func(_ spot, n *node) bool { return n.volume == 0 })
	spots := slices.SortedFunc(maps.Values(wine), func(a, b *node) int {
		if a.rank != held || b.rank != held {
			return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(outsideOrder(a.Account), outsideOrder(b.Account)), cmp.Compare(a.Account, b.Account))
		}
		return cmp.Or(cmp.Compare(b.volume, a.volume), cmp.Compare(a.VesselID, b.VesselID))
	})
	s, places, vessels := stage{time: at}, make([]int, len(spots)), 0
	var rest *node
	for i, n := range spots {
		if n.rank != held || rest == nil {
			alone := &node{spot: n.spot, volume: n.volume, from: slices.Clone(n.from)}
			s.nodes = append(s.nodes, alone)
			if n.rank == held {
				vessels++
				if vessels > vesselsNamed || shareOf(n.volume, whole) < leastNamed {
					rest = alone
				}
			}
		} else {
			rest.Place, rest.others, rest.volume = lineage.Place{Account: n.Account}, max(rest.others, 1)+1, rest.volume+n.volume
			for j, part := range n.from {
				rest.from[j] += part
			}
		}
		places[i] = len(s.nodes) - 1
	}
	for i, n := range spots {
		n.from = make([]float64, len(s.nodes))
		n.from[places[i]] = float64(n.volume)
	}
	return s
}

// outsideOrder puts receipts before the opening stock, which is the first to flow in,
// and what was made of the wine before what was lost of it.
func outsideOrder(account ledger.Account) int {
	return -slices.Index([]ledger.Account{ledger.AccountDispatch, ledger.AccountFinishedGoods, ledger.AccountOpening, ledger.AccountSupply}, account)
}

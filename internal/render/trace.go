package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// tracedEnd is an end of a trace, with its side: "from" or "to".
type tracedEnd struct {
	Side string `json:"side"`
	lineage.End
}

// Trace prints where some wine came from, and where it went.
func (o Output) Trace(t lineage.Trace) error {
	if o.Format == Table {
		sides := Words{}.Sides(t, false)
		if err := o.traceSide(sides[0], t.Volume); err != nil || t.Volume == 0 {
			return err
		}
		fmt.Fprintln(o.To)
		return o.traceSide(sides[1], t.Volume)
	}
	var ends []tracedEnd
	for _, e := range t.From {
		ends = append(ends, tracedEnd{"from", e})
	}
	for _, e := range t.To {
		ends = append(ends, tracedEnd{"to", e})
	}
	return list(o, view[tracedEnd]{
		header: []string{"side", "account", "vessel_id", "vessel", "lot_id", "lot", "seq", "event_ts", "litres_20c", "share", "unconfirmed"},
		records: func(e tracedEnd) [][]cell {
			var at cell
			if e.Seq != 0 {
				at = o.timestamp(e.EventTime)
			}
			return [][]cell{{
				cell(e.Side), textCell(e.Account), textCell(e.VesselID), textCell(e.Vessel), textCell(e.LotID), textCell(e.Lot),
				cell(seq(e.Seq)), at, litresCell(e.Volume), fractionCell(e.Share), cell(strconv.FormatBool(e.Unconfirmed)),
			}}
		},
	}, ends)
}

// The words for an account on either side of a trace.
var (
	sourceWords = map[ledger.Account]string{
		ledger.AccountOpening: "opening stock", ledger.AccountSupply: "received", ledger.AccountVessel: "in vessels",
		ledger.AccountVariance: "found by a reading", ledger.AccountThermal: "restated at 20 °C", lineage.Overdraft: "drawn below zero, of unknown origin",
	}
	sinkWords = map[ledger.Account]string{
		ledger.AccountVessel: "in vessels", ledger.AccountFinishedGoods: "bottled", ledger.AccountDispatch: "dispatched", ledger.AccountLab: "sampled",
		ledger.AccountLoss: "lost", ledger.AccountVariance: "found missing", ledger.AccountThermal: "restated at 20 °C", lineage.Overdraft: "made up a book below zero",
	}
)

// traceLine is an end in a table, or the sum of several.
type traceLine struct {
	label string
	lineage.End
}

func (o Output) traceSide(side TraceSide, total ledger.Volume) error {
	var lines []traceLine
	for _, account := range side.Accounts {
		lines = append(lines, account.lines(total)...)
	}
	v := view[traceLine]{
		columns: []column{
			{title: strings.ToUpper(side.Title)}, {title: o.Unit.Title(), right: true}, {title: "SHARE", right: true},
			{title: "VESSEL", optional: true}, {title: "WHEN", optional: true}, {title: "EVENT", optional: true},
		},
		row: func(l traceLine) []string {
			var when string
			if l.Seq != 0 {
				when = o.minute(l.EventTime)
			}
			return []string{l.label, o.Unit.Format(l.Volume), flooredShare(l.Share), l.Vessel, when, seq(l.Seq)}
		},
	}
	if len(side.Accounts) == 1 {
		return list(o, v, lines)
	}
	return totalled(o, lines, total, v)
}

// lines gives the account's total, and indents its ends.
func (a AccountEnds) lines(total ledger.Volume) []traceLine {
	const indent = "  "
	lines := []traceLine{{a.Name, lineage.End{Volume: a.Volume, Share: a.Share}}}
	for _, e := range a.Ends {
		name := cmp.Or(e.Lot, "(no lot)")
		switch {
		case e.Account == ledger.AccountVessel:
			name, e.Vessel = e.Vessel, ""
		case e.Unconfirmed && e.LotID != "":
			name += ", of unconfirmed origin"
		}
		lines = append(lines, traceLine{indent + name, e})
	}
	if n := a.Smaller(); n > 0 {
		rest := lineage.End{Volume: a.Rest, Share: float64(a.Rest) / float64(total)}
		lines = append(lines, traceLine{indent + countText(n) + " smaller ones, in --csv", rest})
	}
	return lines
}

// Flows prints each step that traced wine took.
func (o Output) Flows(flows []lineage.Flow) error {
	name := func(p lineage.Place) string { return cmp.Or(p.Vessel, "("+string(p.Account)+")") }
	return list(o, view[lineage.Flow]{
		columns: []column{{title: "EVENT", right: true}, {title: "WHEN"}, {title: "KIND"}, {title: "FROM"}, {title: "TO"}, {title: o.Unit.Title(), right: true}},
		row: func(f lineage.Flow) []string {
			return []string{seq(f.Seq), o.minute(f.EventTime), string(f.Kind), name(f.From), name(f.To), o.Unit.Format(f.Volume)}
		},
		header: []string{"seq", "event_ts", "kind", "from_account", "from_vessel_id", "from_vessel", "to_account", "to_vessel_id", "to_vessel", "litres_20c"},
		records: func(f lineage.Flow) [][]cell {
			return [][]cell{{
				cell(seq(f.Seq)), o.timestamp(f.EventTime), textCell(f.Kind), textCell(f.From.Account), textCell(f.From.VesselID), textCell(f.From.Vessel),
				textCell(f.To.Account), textCell(f.To.VesselID), textCell(f.To.Vessel), litresCell(f.Volume),
			}}
		},
	}, flows)
}

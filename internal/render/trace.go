package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/show"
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
		if err := o.traceSide("FROM", sourceWords, t.From, t.Volume); err != nil || t.Volume == 0 {
			return err
		}
		fmt.Fprintln(o.To)
		return o.traceSide("TO", sinkWords, t.To, t.Volume)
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

func (o Output) traceSide(title string, words map[ledger.Account]string, ends []lineage.End, total ledger.Volume) error {
	var lines []traceLine
	accounts := 0
	for ; len(ends) > 0; accounts++ {
		account, n := ends[0].Account, 1
		for n < len(ends) && ends[n].Account == account {
			n++
		}
		lines = append(lines, sumOfEnds(cmp.Or(words[account], string(account)), ends[:n], total))
		lines, ends = append(lines, detailsOfEnds(ends[:n], total)...), ends[n:]
	}
	v := view[traceLine]{
		columns: []column{
			{title: title}, {title: o.Unit.Title(), right: true}, {title: "SHARE", right: true},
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
	if accounts == 1 {
		return list(o, v, lines)
	}
	return totalled(o, lines, total, v)
}

func sumOfEnds(label string, ends []lineage.End, total ledger.Volume) traceLine {
	sum := traceLine{label: label}
	for _, e := range ends {
		sum.Volume += e.Volume
	}
	sum.Share = float64(sum.Volume) / float64(total)
	return sum
}

// detailsOfEnds indents the largest ends of one account, and gives the rest one line.
func detailsOfEnds(ends []lineage.End, total ledger.Volume) (lines []traceLine) {
	const shown, indent = 12, "  "
	hasEvent := func(e lineage.End) bool { return e.Seq != 0 }
	if account := ends[0].Account; account != ledger.AccountVessel && account != ledger.AccountOpening && !slices.ContainsFunc(ends, hasEvent) {
		return nil
	}
	for i, e := range ends {
		switch {
		case i == shown && len(ends) > shown+1:
			return append(lines, sumOfEnds(indent+show.Count(len(ends)-shown, "other"), ends[shown:], total))
		case e.Account == ledger.AccountVessel:
			name := e.Vessel
			e.Vessel = ""
			lines = append(lines, traceLine{indent + name, e})
		case e.Unconfirmed && e.LotID != "":
			lines = append(lines, traceLine{indent + e.Lot + ", of unconfirmed origin", e})
		default:
			lines = append(lines, traceLine{indent + cmp.Or(e.Lot, "(no lot)"), e})
		}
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

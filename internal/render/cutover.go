package render

import (
	"bufio"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/review/stocktake"
	"github.com/cellarledger/cellarledger/ledger"
)

// Cutover prints the sign-off sheet. JSON has it as one object, and CSV its vessels.
func (o Output) Cutover(c *stocktake.Cutover) error {
	switch o.Format {
	case JSON:
		return list(o, view[*stocktake.Cutover]{}, []*stocktake.Cutover{c})
	case CSV:
		return list(o, view[stocktake.Opened]{
			header: []string{
				"vessel_id", "vessel", "opening_litres_20c", "event_ts", "seq", "origin", "file", "row",
				"counted_litres_20c", "snapshot_litres_20c", "book_litres_20c", "app_litres",
			},
			records: func(v stocktake.Opened) [][]cell {
				return [][]cell{{
					textCell(v.VesselID), textCell(v.Vessel), litresCell(v.Volume), o.timestamp(v.Time), cell(seq(v.Seq)), textCell(v.Origin), textCell(v.File), textCell(v.Row),
					cell(ifAny(v.Counted, ledger.Volume.String)), cell(ifAny(v.Snapshot, ledger.Volume.String)), litresCell(v.Book), cell(ifAny(v.InApp, ledger.Volume.String)),
				}}
			},
		}, c.Vessels)
	}
	out := bufio.NewWriter(o.To)
	fmt.Fprintf(out, "Opening balances of %s, in %s at 20 °C\n\n", c.Site, o.Unit.Name())
	t := newTable(out, []column{
		{title: "VESSEL"}, {title: "OPENING", right: true}, {title: "AS OF"}, {title: "ORIGIN"}, {title: "COUNTED LATER", right: true, optional: true},
		{title: "AGAINST THE APP THEN", right: true, optional: true}, {title: "BOOK TODAY", right: true, optional: true}, {title: "APP TODAY", right: true, optional: true},
	})
	for _, v := range c.Vessels {
		row := []string{v.Vessel, o.Unit.Format(v.Volume), o.minute(v.Time), "the app", "", "", "", ifAny(v.InApp, o.Unit.Format)}
		if v.Seq == 0 {
			row[2], row[3], row[6] = "", "withdrawn, and filled since", o.Unit.Format(v.Book)
		}
		if v.Origin == ledger.OriginFile && v.File != "" {
			row[3] = v.File + ", row " + v.Row
		}
		if v.Counted != nil && (*v.Counted != v.Volume || v.Origin != ledger.OriginFile) {
			row[4] = o.Unit.Format(*v.Counted)
		}
		if v.Snapshot != nil && *v.Snapshot != v.Volume {
			row[5] = o.signed(v.Volume - *v.Snapshot)
		}
		if v.InApp != nil {
			row[6] = o.Unit.Format(v.Book)
		}
		t.add(row)
	}
	t.rule()
	t.add([]string{show.Count(len(c.Vessels), "vessel"), o.Unit.Format(c.Total), "", "", "", "", "", ""})
	t.flush()
	fmt.Fprintf(out, "\nLedger  up to event %d, whose hash is %s\n", c.Seq, c.Hash)
	if c.SignedIn == 0 {
		fmt.Fprintln(out, "Signed  not yet")
	} else {
		fmt.Fprintf(out, "Signed  by %s, %s, in event %d\n", show.Text(c.SignedBy), o.second(c.SignedAt), c.SignedIn)
	}
	return out.Flush()
}

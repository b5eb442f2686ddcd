package render

import "github.com/cellarledger/cellarledger/translate"

// Findings prints what a person should look at. A message is never cut.
func (o Output) Findings(findings []translate.Finding) error {
	return list(o, view[translate.Finding]{
		columns: []column{
			{title: "FOUND"}, {title: "KIND"}, {title: "VESSEL", optional: true}, {title: "ROW", optional: true},
			{title: "EVENT", right: true, optional: true}, {title: "WHAT TO LOOK AT", whole: true},
		},
		row: func(f translate.Finding) []string {
			return []string{o.minute(f.Time), spoken(f.Kind), f.Vessel, joined(" ", f.Table, f.Key), seq(f.Seq), f.Message}
		},
		header: []string{"id", "kind", "found_ts", "vessel_id", "vessel", "table", "key", "seq", "message"},
		records: func(f translate.Finding) [][]cell {
			return [][]cell{{
				textCell(f.ID), textCell(f.Kind), o.timestamp(f.Time), textCell(f.VesselID), textCell(f.Vessel),
				textCell(f.Table), textCell(f.Key), cell(seq(f.Seq)), textCell(f.Message),
			}}
		},
	}, findings)
}

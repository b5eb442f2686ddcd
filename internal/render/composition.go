package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// Composition prints a vessel's wine by original lot.
func (o Output) Composition(c lineage.Composition) error {
	if o.Format == Table {
		c.Origins = foldedOrigins(c)
	}
	return totalled(o, c.Origins, c.Volume, view[lineage.Origin]{
		columns: []column{
			{title: "LOT"}, {title: o.Unit.Title(), right: true}, {title: "SHARE", right: true}, {title: "VARIETY", optional: true}, {title: "VINTAGE", optional: true},
			unconfirmedColumn,
		},
		row: func(x lineage.Origin) []string {
			return []string{
				x.Lot, o.Unit.Format(x.Volume), flooredShare(x.Share), lineage.Attribute(x.Attributes, "variety"), lineage.Attribute(x.Attributes, "vintage"),
				o.unconfirmedText(x.Unconfirmed),
			}
		},
		header: []string{"lot_id", "lot", "litres_20c", "share", "unconfirmed_litres_20c"},
		records: func(x lineage.Origin) [][]cell {
			return [][]cell{{textCell(x.LotID), textCell(x.Lot), litresCell(x.Volume), fractionCell(x.Share), litresCell(x.Unconfirmed)}}
		},
	})
}

var unconfirmedColumn = column{title: "UNCONFIRMED", right: true, optional: true}

func (o Output) unconfirmedText(volume ledger.Volume) string {
	if volume == 0 {
		return ""
	}
	return o.Unit.Format(volume)
}

// foldedOrigins gives one line to the lots that have less than a thousandth each,
// of which toppings leave many. Unknown wine keeps its own.
func foldedOrigins(c lineage.Composition) []lineage.Origin {
	slight := func(x lineage.Origin) bool { return x.Share < 0.001 && x.LotID != "" }
	kept := slices.DeleteFunc(slices.Clone(c.Origins), slight)
	n, rest, unconfirmed := len(c.Origins)-len(kept), c.Volume, c.Unconfirmed()
	if n < 5 {
		return c.Origins
	}
	for _, x := range kept {
		rest -= x.Volume
		unconfirmed -= x.Unconfirmed
	}
	return append(kept, lineage.Origin{Lot: show.Count(n, "lot") + " under 0.1 %", Volume: rest, Share: float64(rest) / float64(c.Volume), Unconfirmed: unconfirmed})
}

// CompositionBy prints a vessel's wine by an attribute of its original lots.
func (o Output) CompositionBy(c lineage.Composition, attribute string) error {
	return totalled(o, c.By(attribute), c.Volume, view[lineage.Portion]{
		columns: []column{{title: show.Text(strings.ToUpper(attribute))}, {title: o.Unit.Title(), right: true}, {title: "SHARE", right: true}, {title: "LOTS"}, unconfirmedColumn},
		row: func(p lineage.Portion) []string {
			return []string{p.Value, o.Unit.Format(p.Volume), flooredShare(p.Share), some(p.Lots), o.unconfirmedText(p.Unconfirmed)}
		},
		header: []string{"value", "litres_20c", "share", "known", "lots", "unconfirmed_litres_20c"},
		records: func(p lineage.Portion) [][]cell {
			return [][]cell{{
				textCell(p.Value), litresCell(p.Volume), fractionCell(p.Share), cell(strconv.FormatBool(p.Known)), textCell(strings.Join(p.Lots, "; ")),
				litresCell(p.Unconfirmed),
			}}
		},
	})
}

// totalled lists items whose second column is litres, and in a table their sum.
func totalled[T any](o Output, items []T, total ledger.Volume, v view[T]) error {
	p := newPrinter(o, v)
	if err := p.printAll(items); err != nil {
		return err
	}
	if o.Format == Table && len(items) > 1 {
		p.table.rule()
		p.table.add(append([]string{"Total", o.Unit.Format(total)}, make([]string, len(v.columns)-2)...))
	}
	return p.flush()
}

// Claims prints what a label may say. In a table, jurisdictions that ask for the
// same share have one line.
func (o Output) Claims(claims []lineage.Claim) error {
	if o.Format == Table {
		claims = sharedClaims(claims)
	}
	return list(o, view[lineage.Claim]{
		columns: []column{{title: "LABEL CLAIM"}, {title: "VALUE"}, {title: "SHARE", right: true}, {title: "NEEDS", right: true}, {title: "IN"}, {title: "SUPPORTED"}, {title: "SOURCE", optional: true}},
		row: func(c lineage.Claim) []string {
			claim, verdict := string(c.Claim), "no"
			if c.Claim == limits.VintageWithArea {
				claim = "vintage, with an area"
			}
			if c.Supported {
				verdict = "yes"
			}
			return []string{claim, c.Value, flooredShare(c.Share), fmt.Sprintf("%.6g %%", c.Least*100), c.Jurisdiction, verdict, joined(", ", c.Source, seq(int64(c.Year)))}
		},
		header: []string{"jurisdiction", "claim", "value", "share", "least_share", "supported", "source", "year"},
		records: func(c lineage.Claim) [][]cell {
			return [][]cell{{
				textCell(c.Jurisdiction), textCell(c.Claim), textCell(c.Value), fractionCell(c.Share), fractionCell(c.Least),
				cell(strconv.FormatBool(c.Supported)), textCell(c.Source), cell(seq(int64(c.Year))),
			}}
		},
	}, claims)
}

func sharedClaims(claims []lineage.Claim) (shared []lineage.Claim) {
	for _, c := range claims {
		alike := func(other lineage.Claim) bool {
			other.Jurisdiction = c.Jurisdiction
			return other == c
		}
		if i := slices.IndexFunc(shared, alike); i >= 0 {
			shared[i].Jurisdiction += ", " + c.Jurisdiction
		} else {
			shared = append(shared, c)
		}
	}
	return shared
}

// flooredShare rounds down, so that a wine just short of a legal share never seems to have it.
func flooredShare(share float64) string {
	hundredths := int64(math.Floor(share*1e4 + 1e-10))
	if hundredths == 0 {
		return "< 0.01 %"
	}
	return show.Decimal(hundredths, 2) + " %"
}

func fractionCell(share float64) cell { return cell(strconv.FormatFloat(share, 'f', -1, 64)) }

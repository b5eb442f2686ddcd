package render

import (
	"bufio"
	"fmt"
	"math"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/losses"
)

// Ceilings prints each legal ceiling beside the losses that count against it.
func (o Output) Ceilings(r *losses.Report) error {
	if o.Format == Table {
		out := bufio.NewWriter(o.To)
		o.lossHeading(out, r)
		ceilingTable(out, r.Ceilings, o.Unit)
		return out.Flush()
	}
	return flatList(o, r.Ceilings, func(c losses.Comparison) flatRow {
		return flatRow{
			flatText("jurisdiction", c.Jurisdiction), flatText("stage", c.Stage), flatText("material", c.Material),
			flatNumber("share", rounded(c.Share, 10)), flatText("per", c.Per), flatNumber("spans", rounded(c.Spans, 10)),
			flatVolume("base", c.Base, o.fieldUnit()), flatVolume("allowed", c.Allowed, o.fieldUnit()), flatVolume("lost", c.Lost.Volume, o.fieldUnit()),
			flatText("verdict", c.Verdict()), flatCount("events", c.Lost.Count), flatLargest(c.Lost),
			flatText("source", c.Source), flatNumber("year", seq(int64(c.Year))), flatVolume("cancelled", c.Cancelled, o.fieldUnit()),
		}
	})
}

func ceilingTable(out *bufio.Writer, ceilings []losses.Comparison, unit units.Display) {
	t := newTable(out, []column{
		{title: "CEILING"}, {title: "SHARE"}, {title: "OF", right: true}, {title: "FOR", optional: true},
		{title: "ALLOWED", right: true}, {title: "LOST", right: true}, {title: "VERDICT"}, {title: "SOURCE"},
	})
	for _, c := range ceilings {
		verdict := show.Spoken(c.Verdict())
		if c.Verdict() == losses.Over {
			verdict = "OVER"
		}
		t.add([]string{
			ceilingName(c), fmt.Sprintf("%.6g %%", c.Share*100) + labelled(" a ", string(c.Per)), unit.Format(c.Base), ceilingSpans(c),
			unit.Format(c.Allowed), unit.Format(c.Lost.Volume), verdict, joined(", ", c.Source, seq(int64(c.Year))),
		})
	}
	t.flush()
}

func ceilingName(c losses.Comparison) string {
	return string(c.Stage) + labelled(" in ", string(c.Material))
}

// ceilingSpans gives "3 months" or "0.25 years".
func ceilingSpans(c losses.Comparison) string {
	switch number := rounded(c.Spans, 3); {
	case c.Per == "":
		return ""
	case number == "0":
		return "< 0.001 " + string(c.Per) + "s"
	case number == "1":
		return "1 " + string(c.Per)
	default:
		return number + " " + string(c.Per) + "s"
	}
}

// rounded gives a number with at most so many decimals.
func rounded(number float64, places int) string {
	scale := math.Pow10(places)
	return strconv.FormatFloat(math.Round(number*scale)/scale, 'f', -1, 64)
}

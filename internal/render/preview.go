package render

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/ledger"
)

// previewVessels is about as many as someone will hold against the app's screen.
const previewVessels = 40

// Preview prints the first of the vessels, and the total of all. Unless the app's
// unit is the litre, it also gives each volume in that.
func (o Output) Preview(vessels []projection.Vessel, holdings []projection.Holding, unit string, litresEach float64) error {
	inUnit := func(v ledger.Volume) string {
		if litresEach == 1 {
			return ""
		}
		return show.Grouped(strconv.FormatFloat(float64(v)/float64(ledger.Litre)/litresEach, 'f', 2, 64))
	}
	out := bufio.NewWriter(o.To)
	t := newTable(out, []column{
		{title: "VESSEL"}, {title: "CLASS", optional: true}, {title: "LITRES", right: true},
		{title: unit, right: true, optional: true}, {title: "LOTS", optional: true},
	})
	held := map[string][]projection.Holding{}
	var total ledger.Volume
	for _, h := range holdings {
		held[h.VesselID], total = append(held[h.VesselID], h), total+h.Volume
	}
	var shown []balance
	for _, v := range vessels {
		shown = append(shown, balanceOf(balances.Book{Vessel: v, Holdings: held[v.ID]}))
	}
	if len(shown) > previewVessels {
		shown = slices.DeleteFunc(shown, func(b balance) bool { return b.Volume == 0 })
		shown = shown[:min(len(shown), previewVessels)]
	}
	rest := total
	for _, b := range shown {
		t.add([]string{b.Name, b.Class, show.Litres(b.Volume), inUnit(b.Volume), some(b.lotNames(new(InLitres)))})
		rest -= b.Volume
	}
	if more := len(vessels) - len(shown); more > 0 {
		t.add([]string{fmt.Sprintf("%d more", more), "", show.Litres(rest), inUnit(rest), ""})
	}
	t.rule()
	t.add([]string{"Total", "", show.Litres(total), inUnit(total), ""})
	t.flush()
	return out.Flush()
}

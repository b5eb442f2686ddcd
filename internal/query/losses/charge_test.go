package losses

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

func TestWhoBearsIt(t *testing.T) {
	for _, c := range []struct{ name, event, want string }{
		{"the sources bear a shortfall", "blend T1/GRE -300 T2/SYR -100 T3/MIX 392 loss 8",
			"T1/GRE blending -6, T2/SYR blending -2, T1/GRE moved_in -294, T2/SYR moved_in -98, T3/MIX moved_in 392"},
		{"wine that stays put bears none", "blend B1/GRE -200 T1/SYR -5000 T1/MIX 5190 loss 10",
			"B1/GRE blending -10, B1/GRE moved_in -190, T1/SYR moved_in -5000, T1/MIX moved_in 5190"},
		{"the destination has a surplus", "transfer T1/GRE -1000 T3/GRE 1004 variance -4",
			"T3/GRE surplus 4, T1/GRE moved_in -1000, T3/GRE moved_in 1000"},
		{"the barrel bears what evaporated", "top T1/SYR -4 B7/GRE 3 B7/GRE -3 loss 4",
			"B7/GRE evaporation -3, T1/SYR topping -1, T1/SYR moved_in -3, B7/GRE moved_in 3"},
		{"a receipt is counted before its loss", "receive T1/GRE 990 supply -1000 loss 10", "T1/GRE receiving -10, T1/GRE received 1000"},
		{"more was bottled than left", "bottle T1/GRE -1000 finished_goods 1004 variance -4", "T1/GRE surplus 4, T1/GRE bottled -1004"},
		{"rounding moves nothing", "bottle T1/A -0.001 T1/B -0.001 finished_goods 0.001 loss 0.001", "T1/A bottled -0.001, T1/B bottling -0.001"},
		{"a negative loss is a surplus", "rack T1/GRE 5 loss -5", "T1/GRE surplus 5"},
		{"kinds and accounts to come", "distil T1/GRE -100 still 99 loss 1", "T1/GRE other_loss -1, T1/GRE other_out -99"},
		{"nothing arrived", "receive T1/GRE 0 supply -10 loss 10", "T1/GRE received 10, T1/GRE receiving -10"},
		{"no vessel", "spill supply -10 loss 10", "/ received 10, / other_loss -10"},
	} {
		words := strings.Fields(c.event)
		m := &movement.Movement{Event: ledger.Event{Kind: ledger.Kind(words[0])}}
		for i := 1; i < len(words); i += 2 {
			p := ledger.Posting{Account: ledger.Account(words[i])}
			if vessel, lot, found := strings.Cut(words[i], "/"); found {
				p = ledger.Posting{Account: ledger.AccountVessel, VesselID: vessel, LotID: lot}
			}
			p.Volume, _ = ledger.ParseLitres(words[i+1])
			m.Postings = append(m.Postings, p)
		}
		var told []string
		for _, ch := range charges(m) {
			told = append(told, fmt.Sprintf("%s/%s %s %s", ch.vesselID, ch.lotID, ch.step, strings.TrimSuffix(ch.change.String(), ".000")))
		}
		if got := strings.Join(told, ", "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

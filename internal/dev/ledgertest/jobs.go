package ledgertest

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// work does one job, on a tank or a stack picked at random.
func (g *generator) work() {
	i := g.random.IntN(len(g.tanks))
	tank, other := g.tanks[i], g.tanks[(i+1+g.random.IntN(len(g.tanks)-1))%len(g.tanks)]
	switch {
	case len(g.mistakes) > 0 && g.chance(0.1):
		g.reverse()
	case g.chance(g.Careless):
		wrong := []ledger.Posting{tank.posting(other.lot(), -g.between(100, 9000))}
		g.move(ledger.KindTransfer, "", ledger.AccountLoss, append(wrong, other.pour(wrong)...)...)
	case tank.volume() < 100*ledger.Litre:
		g.receive(tank)
	case g.chance(0.35):
		g.workStack(pick(g, g.stacks...), tank)
	default:
		g.workTank(tank, other)
	}
}

func (g *generator) receive(tank *vessel) {
	postings := []ledger.Posting{tank.posting(g.newLot(), g.between(3000, 20_000))}
	if g.chance(0.2) {
		postings = append(postings, ledger.Posting{Account: ledger.AccountLoss, Volume: g.between(1, 40)})
	}
	g.move(ledger.KindReceive, "", ledger.AccountSupply, postings...)
}

func (g *generator) workTank(tank, other *vessel) {
	switch g.random.IntN(14) {
	case 0, 1:
		g.transfer(tank, other)
	case 2:
		g.blend(tank, other.draw(other.volume()/2))
	case 3, 4:
		drawn := tank.draw(ledger.MaxVolume)
		spilt := ledger.Posting{Account: ledger.AccountLoss, Volume: -sum(drawn) / 200}
		g.move(ledger.KindBottle, "", ledger.AccountFinishedGoods, append(drawn, spilt)...)
	case 5:
		g.move(ledger.KindDispatch, "", ledger.AccountDispatch, tank.draw(g.between(1000, 25_000))...)
	case 6:
		g.move(ledger.KindSample, "", ledger.AccountLab, tank.draw(750)...)
	case 7:
		g.move(ledger.KindLoss, pick(g, "spill", "=leak"), ledger.AccountLoss, tank.draw(g.between(1, 50))...)
	case 8:
		g.move(pick(g, ledger.KindRack, ledger.KindFilter, ledger.KindFine), "lees", ledger.AccountLoss, tank.draw(tank.volume()/100)...)
	case 9:
		drawn := tank.draw(ledger.MaxVolume)
		g.move(ledger.KindRelabel, "", "", append(drawn, tank.posting(g.newLot(), -sum(drawn)))...)
	case 10:
		g.move(ledger.KindRestate, "", ledger.AccountThermal, g.gap(tank)...)
	case 11, 12:
		g.dip(tank)
	default:
		g.redescribe(tank)
	}
}

// transfer moves some or all of a tank, and a little less or more may arrive.
func (g *generator) transfer(from, to *vessel) {
	drawn := from.draw(g.between(500, 25_000))
	poured, rest := to.pour(drawn), ledger.AccountLoss
	difference := poured[0].Volume / 300 * pick[ledger.Volume](g, -1, -1, 0, 1)
	poured[0].Volume += difference
	if difference > 0 {
		rest = ledger.AccountVariance
	}
	g.move(pick(g, ledger.KindTransfer, ledger.KindTransfer, ledger.KindRack, ledger.KindFilter), "", rest, append(drawn, poured...)...)
}

// blend puts what was drawn into a tank: under the tank's lot, or all under a new one.
func (g *generator) blend(tank *vessel, drawn []ledger.Posting) {
	lot := tank.lot()
	if len(drawn) == 0 {
		return
	} else if g.chance(0.5) {
		lot, drawn = g.newLot(), append(drawn, tank.draw(ledger.MaxVolume)...)
	}
	g.move(ledger.KindBlend, "", "", append(drawn, tank.posting(lot, -sum(drawn)))...)
}

// gap returns the postings of a small difference either way.
func (g *generator) gap(v *vessel) []ledger.Posting {
	if g.chance(0.3) {
		return []ledger.Posting{v.posting(v.lot(), g.between(1, 20))}
	}
	return v.draw(g.between(1, 60))
}

func (g *generator) dip(v *vessel) {
	gap := g.gap(v)
	read := v.volume() + sum(gap)
	g.book(ledger.Event{Kind: ledger.KindObserve, Reading: &ledger.Reading{
		VesselID: v.ID, Vessel: v.Name, Instrument: ledger.Dip, Measured: read, Volume: read, Book: v.volume(),
	}})
	g.move(ledger.KindAdjust, pick(g, ledger.ReasonUnknown, ledger.ReasonUnknown, "evaporation", "stock-take"), ledger.AccountVariance, gap...)
}

func (g *generator) workStack(stack []*vessel, tank *vessel) {
	filled := slices.DeleteFunc(slices.Clone(stack), func(barrel *vessel) bool { return barrel.volume() <= 0 })
	switch {
	case len(filled) == 0:
		g.fill(stack, tank)
	case g.chance(0.1):
		var drawn []ledger.Posting
		for _, barrel := range filled {
			drawn = append(drawn, barrel.draw(ledger.MaxVolume)...)
		}
		g.blend(tank, drawn)
	case g.chance(0.1): //nolint:gocritic // Each call draws afresh.
		g.dip(pick(g, filled...))
	case g.chance(0.25):
		for _, barrel := range filled {
			g.top([]*vessel{barrel}, tank)
		}
	default:
		g.top(filled, tank)
	}
}

// fill shares wine out among the barrels, all under the lot that is drawn first.
func (g *generator) fill(stack []*vessel, tank *vessel) {
	postings := tank.draw(ledger.Volume(len(stack)) * barrelLitres * ledger.Litre)
	lot, share := &ledger.Subject{ID: postings[0].LotID, Name: postings[0].Lot}, -sum(postings)/ledger.Volume(len(stack))
	for _, barrel := range stack {
		postings = append(postings, barrel.posting(lot, share))
	}
	g.move(ledger.KindTransfer, "", ledger.AccountLoss, postings...)
}

// top gives each barrel a few litres, which mostly replace as much that evaporated.
func (g *generator) top(barrels []*vessel, tank *vessel) {
	postings := tank.draw(ledger.Volume(len(barrels)) * g.between(1, 3))
	share, replaces := -sum(postings)/ledger.Volume(len(barrels)), g.chance(0.8)
	if share == 0 {
		return
	}
	for _, barrel := range barrels {
		postings = append(postings, barrel.posting(barrel.lot(), share))
		if replaces {
			postings = append(postings, barrel.posting(barrel.lot(), -share))
		}
	}
	g.move(ledger.KindTop, "", ledger.AccountLoss, postings...)
}

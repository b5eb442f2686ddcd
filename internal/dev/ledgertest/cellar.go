package ledgertest

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/ledger"
)

const barrelLitres = 225

type vessel struct {
	ledger.Subject
	// held has a posting for each lot, with the lot's whole volume.
	held []ledger.Posting
}

func (v *vessel) volume() ledger.Volume { return sum(v.held) }

func (v *vessel) post(p ledger.Posting) {
	if i := slices.IndexFunc(v.held, func(h ledger.Posting) bool { return h.LotID == p.LotID }); i >= 0 {
		v.held[i].Volume += p.Volume
	} else {
		v.held = append(v.held, p)
	}
	v.held = slices.DeleteFunc(v.held, func(h ledger.Posting) bool { return h.Volume == 0 })
}

// lot is the lot that came in first, if any.
func (v *vessel) lot() *ledger.Subject {
	if len(v.held) == 0 {
		return &ledger.Subject{}
	}
	return &ledger.Subject{ID: v.held[0].LotID, Name: v.held[0].Lot}
}

func (v *vessel) posting(lot *ledger.Subject, volume ledger.Volume) ledger.Posting {
	return ledger.Posting{Account: ledger.AccountVessel, VesselID: v.ID, Vessel: v.Name, LotID: lot.ID, Lot: lot.Name, Volume: volume}
}

// draw returns the postings that take out a volume, lot by lot, or all that there is.
func (v *vessel) draw(volume ledger.Volume) (postings []ledger.Posting) {
	for _, h := range v.held {
		if part := min(h.Volume, volume); part > 0 {
			h.Vessel, h.Volume, volume = v.Name, -part, volume-part
			postings = append(postings, h)
		}
	}
	return postings
}

// pour returns the postings that put into v what was drawn, lot for lot.
func (v *vessel) pour(drawn []ledger.Posting) (postings []ledger.Posting) {
	for _, p := range drawn {
		postings = append(postings, v.posting(&ledger.Subject{ID: p.LotID, Name: p.Lot}, -p.Volume))
	}
	return postings
}

// open books the vessels. Half of the tanks and stacks begin with wine in them.
func (g *generator) open() {
	for i := range g.Tanks {
		lot, volume := &ledger.Subject{}, ledger.Volume(0)
		if i%2 == 0 {
			lot, volume = g.newLot(), g.between(2000, 20_000)
		}
		g.tanks = append(g.tanks, g.openVessel("tank", "T", i+1, 30_000, lot, volume))
	}
	for i := range g.Stacks {
		lot, volume := &ledger.Subject{}, ledger.Volume(0)
		if i%2 == 0 {
			lot, volume = g.newLot(), barrelLitres*ledger.Litre
		}
		stack := make([]*vessel, g.Barrels)
		for j := range stack {
			stack[j] = g.openVessel("barrel", "B", i*g.Barrels+j+1, barrelLitres, lot, volume)
		}
		g.stacks = append(g.stacks, stack)
	}
}

func (g *generator) openVessel(class, letter string, number int, litres ledger.Volume, lot *ledger.Subject, volume ledger.Volume) *vessel {
	v := &vessel{Subject: ledger.Subject{
		Type: ledger.SubjectVessel, ID: fmt.Sprintf("%ss/%d", class, number), Name: letter + strconv.Itoa(number),
		Class: class, Capacity: new(litres * ledger.Litre),
	}}
	g.vessels[v.ID] = v
	g.describe(v.Subject)
	g.move(ledger.KindOpeningBalance, "", ledger.AccountOpening, v.posting(lot, volume))
	return v
}

var varieties = []string{"Grenache", "Syrah", "Mourvèdre", "Carignan", "Viognier"}

// newLot returns a lot that is usually described. Some lots are only named in
// postings, and some wine has no lot at all.
func (g *generator) newLot() *ledger.Subject {
	if g.chance(0.05) {
		return &ledger.Subject{}
	}
	number, variety := len(g.lots)+1, pick(g, varieties...)
	lot := &ledger.Subject{
		Type: ledger.SubjectLot, ID: fmt.Sprint("lots/", number), Name: fmt.Sprintf("%.3s-%d", variety, number),
		Alcohol:    pick(g, nil, new(0.0), new(12.5), new(13.5), new(14.5), new(17.5)),
		Attributes: []ledger.Fact{{Name: "variety", Value: variety}, {Name: "vintage", Value: strconv.Itoa(g.now.Year() - g.random.IntN(2))}},
	}
	g.lots = append(g.lots, lot)
	if g.chance(0.95) {
		g.describe(*lot)
	}
	return lot
}

// redescribe changes a fact about a tank or one of the latest lots.
func (g *generator) redescribe(tank *vessel) {
	if len(g.lots) == 0 || g.chance(0.3) {
		switch g.random.IntN(3) {
		case 0:
			tank.Name += "a"
		case 1:
			tank.Class = pick(g, "tank", "vat", "")
		default:
			tank.Removed = !tank.Removed
		}
		g.describe(tank.Subject)
		return
	}
	lot := pick(g, g.lots[max(len(g.lots)-g.Tanks, 0):]...)
	switch g.random.IntN(4) {
	case 0:
		lot.Name += "a"
	case 1:
		lot.Attributes = []ledger.Fact{{Name: "variety", Value: pick(g, varieties...)}}
	default:
		lot.Alcohol = new(pick(g, 12.0, 15.5, 16.5, 22.0))
	}
	g.describe(*lot)
}

func (g *generator) describe(s ledger.Subject) {
	g.book(ledger.Event{Kind: ledger.KindDescribe, Subject: &s})
}

package demo

import (
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

// The story has vessels of its own, which the simulated staff leave alone. So
// tank 12's history stays short, and a visitor can change its volume by hand.
var (
	tank12   = &cellar.Vessel{ID: 112, Name: "T12", Class: cellar.Tank, Capacity: 5500 * ledger.Litre}
	barrel17 = &cellar.Vessel{ID: 117, Name: "B-17", Class: cellar.Barrel, Capacity: 228 * ledger.Litre}
	lees     = &cellar.Vessel{ID: 190, Name: "LEES", Class: cellar.Lees, Capacity: 1000 * ledger.Litre}
	grenache = &cellar.Lot{ID: 0, Code: "GRE-25", Grape: "Grenache", Vintage: 2025, Alcohol: 13}
)

func storyBooks() []cellar.Leg {
	return []cellar.Leg{leg(tank12, 0, 0), leg(barrel17, 0, 225), leg(lees, 0, 0)}
}

// story takes tank 12 from the press to a dip that finds 60 L missing, and does not say why.
func story() []cellar.Entry {
	entry := func(kind ledger.Kind, operator, note string, lines []cellar.Line, legs ...cellar.Leg) cellar.Entry {
		return cellar.Entry{Act: cellar.Enter, Kind: kind, Operator: operator, Note: note, Lines: lines, Legs: legs}
	}
	return []cellar.Entry{
		entry(ledger.KindReceive, "mara", "press 3", line(nil, tank12, 5000), leg(tank12, 0, 5000)),
		entry(ledger.KindTop, "jonas", "", line(barrel17, tank12, 40), leg(barrel17, 225, 185), leg(tank12, 5000, 5040)),
		entry(ledger.KindSample, "lab", "", line(tank12, nil, 2), leg(tank12, 5040, 5038)),
		entry(ledger.KindRack, "jonas", "lees", line(tank12, lees, 58), leg(tank12, 5038, 4980), leg(lees, 0, 58)),
		entry(ledger.KindObserve, "mara", "", nil, leg(tank12, 4980, 4920)),
	}
}

func line(from, to *cellar.Vessel, litres ledger.Volume) []cellar.Line {
	return []cellar.Line{{From: from, To: to, Volume: litres * ledger.Litre}}
}

func leg(v *cellar.Vessel, before, after ledger.Volume) cellar.Leg {
	content := func(litres ledger.Volume) cellar.Content {
		if litres == 0 {
			return cellar.Content{}
		}
		return cellar.Content{Lot: grenache, Volume: litres * ledger.Litre}
	}
	return cellar.Leg{Vessel: v, Before: content(before), After: content(after)}
}

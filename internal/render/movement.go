package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// party is a vessel, a lot or an outside account, with what an event did to it.
type party struct {
	name     string
	vesselID string
	net      ledger.Volume
}

// movement is an event's postings as people tell them. Wine passes through a
// party whose volume stays the same, as through a topped barrel into the air.
type movement struct {
	from, through, to []party
	volume            ledger.Volume
	unit              units.Display
}

// byVessel calls vessels by their current names where it has them.
func (o Output) byVessel(e *ledger.Event, names map[string]string) movement {
	return o.movementOf(e, func(p ledger.Posting) party {
		return party{vesselID: p.VesselID, name: cmp.Or(names[p.VesselID], postedTo(p))}
	})
}

func (o Output) byLot(e *ledger.Event) movement {
	return o.movementOf(e, func(p ledger.Posting) party { return party{name: lotName(cmp.Or(p.Lot, p.LotID))} })
}

func (o Output) movementOf(e *ledger.Event, partyOf func(ledger.Posting) party) movement {
	var parties []party
	index := map[party]int{}
	for _, posting := range e.Postings {
		p := partyOf(posting)
		if _, seen := index[p]; !seen {
			index[p], parties = len(parties), append(parties, p)
		}
		parties[index[p]].net += posting.Volume
	}
	m := movement{unit: o.Unit}
	for _, p := range parties {
		switch {
		case p.net < 0:
			m.from = append(m.from, p)
		case p.net > 0:
			m.to, m.volume = append(m.to, p), m.volume+p.net
		case p.vesselID != "":
			m.through = append(m.through, p)
		}
	}
	return m
}

// String gives "T1 → T2 (990.000), loss (10.000)".
func (m movement) String() string {
	return joined(" → ", m.listed(m.from), m.listed(m.through), m.listed(m.to))
}

// seenFrom names the other parties of one vessel: "from B-17" or "to lab".
func (m movement) seenFrom(vesselID string) string {
	is := func(p party) bool { return p.vesselID == vesselID }
	switch {
	case slices.ContainsFunc(m.from, is):
		return "to " + joined(" → ", m.listed(m.through), m.others(m.to, len(m.from) == 1))
	case slices.ContainsFunc(m.to, is):
		lost := slices.DeleteFunc(slices.Clone(m.to), func(p party) bool { return p.vesselID != "" })
		return "from " + m.others(m.from, len(m.to) == 1) + labelled(", less ", m.withVolumes(lost))
	}
	return joined(", ", labelled("from ", m.listed(m.from)), labelled("to ", m.others(m.to, false)))
}

// others gives each party's litres only if they all concern the one vessel.
func (m movement) others(parties []party, alone bool) string {
	if alone {
		return m.listed(parties)
	}
	var names []string
	for _, p := range parties {
		names = append(names, p.name)
	}
	return some(names)
}

// listed gives each party's litres where there are several.
func (m movement) listed(parties []party) string {
	if len(parties) > 1 && parties[0].net != 0 {
		return m.withVolumes(parties)
	}
	return m.others(parties, false)
}

func (m movement) withVolumes(parties []party) string {
	var names []string
	for _, p := range parties {
		names = append(names, fmt.Sprintf("%s (%s)", p.name, m.unit.Format(p.net.Abs())))
	}
	return some(names)
}

func postedTo(p ledger.Posting) string { return cmp.Or(p.Vessel, p.VesselID, show.Spoken(p.Account)) }

func lotName(name string) string { return cmp.Or(name, "(no lot)") }

package cellar

import (
	"math"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// probe lets the thermometers report, before anyone is up, what has moved by a degree.
func (c *Cellar) probe() {
	at := c.today().Add(4 * time.Hour)
	var legs []Leg
	for _, v := range c.vessels {
		if v.thermometer && v.filled() && v.Class != Barrel && math.Abs(v.wine.celsius-v.reported) >= 1 {
			legs = append(legs, Leg{Vessel: v, Before: v.book, After: v.book, Celsius: c.thermometer(v)})
		}
	}
	if len(legs) > 0 {
		c.jobs++
		c.file(Entry{Job: c.jobs, Act: Enter, Kind: Probing, Legs: legs, Done: at, Ready: at})
	}
}

// takeStock dips a tank here and there, every tank at the end of the month, and
// the barrels too at the end of the year.
func (c *Cellar) takeStock() {
	today := c.today()
	lastFriday := today.Weekday() == time.Friday && today.AddDate(0, 0, 7).Month() != today.Month()
	var counted []*Vessel
	for _, v := range c.vessels {
		// Nobody knows that a minor job is yet to be entered, so a dip may find it first.
		if v.wine.lot == nil || v.awaits != nil && !v.awaits.minor {
			continue
		}
		switch {
		case lastFriday && (v.Class != Barrel || today.Month() == time.December):
			counted = append(counted, v)
		case v.Class != Barrel && c.chance(0.06):
			c.dip(pick(c, []string{"", "", "", "dipped", "looks low", "checked for the winemaker"}), v)
		}
	}
	if len(counted) > 0 {
		c.dip("stock-take "+today.Format("January 2006"), counted...)
	}
}

// dip reads vessels, and enters the volumes that differ from the books.
func (c *Cellar) dip(note string, vessels ...*Vessel) {
	w := pick(c, c.crew)
	entry := c.newEntry(ledger.KindObserve, w, w.spend(c.minutes(5, 30), vessels))
	entry.Note = note
	for _, v := range vessels {
		if after := (Content{v.book.Lot, c.dipstick(v)}); after != v.book {
			entry.Legs = append(entry.Legs, Leg{Vessel: v, Before: v.book, After: after, Celsius: c.thermometer(v)})
		}
	}
	switch {
	case len(entry.Legs) == 0:
	case c.slip(typoRate):
		i := c.random.IntN(len(entry.Legs))
		wrong := entry
		wrong.Legs = slices.Clone(entry.Legs)
		wrong.Legs[i].After.Volume = mistype(wrong.Legs[i].After.Volume)
		c.file(wrong)
		entry.Legs, entry.Note = entry.Legs[i:i+1], "typo"
		c.amend(entry, Correct)
	default:
		c.file(entry)
	}
}

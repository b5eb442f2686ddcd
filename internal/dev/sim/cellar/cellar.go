package cellar

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Opened is when every simulated cellar begins: just before the harvest.
var Opened = time.Date(2025, time.September, 1, 0, 0, 0, 0, time.UTC)

// Staff are the people who do the work and enter it.
var Staff = []string{"mara", "jonas", "ines", "theo"}

// Options say which cellar to simulate.
type Options struct {
	Seed uint64
	// Tanks counts the storage tanks. Fermenters and kegs come on top.
	Tanks, Barrels int
	// Flawless takes away all that sets a dip apart from the books, except
	// temperature: nothing evaporates or shrinks, instruments are exact, every
	// vessel has a thermometer, and nobody makes a mistake.
	Flawless bool
}

// Cellar is a winery that works a day at a time, for as many years as it is asked to.
type Cellar struct {
	flawless bool
	random   *rand.Rand
	vessels  []*Vessel
	rows     []*row
	lees     *Lot
	crew     []*worker

	day, jobs, lots int
	late            []*job
	entries         []Entry // today's
}

// New returns a cellar with last year's wine in most barrels and some tanks.
func New(options Options) *Cellar {
	c := &Cellar{flawless: options.Flawless, random: rand.New(rand.NewPCG(options.Seed, 0))}
	c.build(Fermenter, "F%d", max(2, options.Tanks/4), 5000, 8000, 10000)
	c.build(Tank, "T%d", options.Tanks, 5500, 10000, 3000, 15000, 8000, 5500, 25000)
	c.build(Bottling, "BT%d", 1, 12000)
	c.build(Keg, "K%d", 2, 300)
	c.build(Lees, "LEES%d", 1, 3000)
	c.build(Barrel, "B-%d", options.Barrels, 225, 225, 228)
	c.stock()
	return c
}

// Books returns every vessel, with its stored content as the leg's After.
func (c *Cellar) Books() []Leg {
	legs := make([]Leg, len(c.vessels))
	for i, v := range c.vessels {
		legs[i] = Leg{Vessel: v, After: v.book}
		if v.thermometer && v.wine.lot != nil {
			legs[i].Celsius = new(v.reported)
		}
	}
	return legs
}

// Day works one more day and returns its entries. Those that share a vessel or
// an operator must reach the app in this order.
func (c *Cellar) Day() []Entry {
	c.entries = nil
	c.weather()
	c.probe()
	if weekday := c.today().Weekday(); c.harvest() || weekday != time.Saturday && weekday != time.Sunday {
		c.clockIn()
		c.catchUp()
		c.takeIn()
		c.makeWine()
		c.tendBarrels()
		c.chores()
		c.takeStock()
	}
	c.day++
	return c.entries
}

func (c *Cellar) today() time.Time { return Opened.AddDate(0, 0, c.day) }

func (c *Cellar) harvest() bool {
	return c.today().Month() == time.September || c.today().Month() == time.October
}

func (c *Cellar) build(class Class, name string, count int, capacities ...ledger.Volume) {
	for i := range count {
		c.vessels = append(c.vessels, &Vessel{
			ID: len(c.vessels) + 1, Name: fmt.Sprintf(name, i+1), Class: class,
			Capacity:    capacities[i%len(capacities)] * ledger.Litre,
			thermometer: c.flawless || class == Fermenter || class == Tank && i%6 != 5,
		})
	}
}

// stock fills the cellar with what the last vintage left.
func (c *Cellar) stock() {
	vintage := Opened.Year() - 1
	fill := func(v *Vessel, lot *Lot, level float64) {
		v.wine = wine{lot: lot, celsius: c.ambient(), stage: aged, due: c.days(0, 60)}
		v.book = Content{lot, c.figure(level)}
		v.wine.litres, v.reported = litres(v.book.Volume)/v.wine.expansion(), v.wine.celsius
	}
	c.lees = c.newLot("Lees", vintage)
	for _, v := range c.vessels {
		switch {
		case v.Class == Lees:
			fill(v, c.lees, 400)
		case v.Class == Keg, v.Class == Tank && c.chance(0.3):
			fill(v, c.newLot(pick(c, grapes), vintage), c.between(0.5, 0.95)*v.room())
		}
	}
	for barrels := c.all(Barrel, (*Vessel).empty); len(barrels) > 0; {
		count := min(c.rowLength(), len(barrels))
		if lot := c.newLot(pick(c, reds), vintage); c.chance(0.7) {
			for _, barrel := range barrels[:count] {
				fill(barrel, lot, barrel.room())
			}
			c.rows = append(c.rows, &row{barrels: barrels[:count], top: c.days(0, 28), empty: c.days(10, 240)})
		}
		barrels = barrels[count:]
	}
}

// all lists the vessels of a class that pass a test.
func (c *Cellar) all(class Class, test func(*Vessel) bool) []*Vessel {
	var found []*Vessel
	for _, v := range c.vessels {
		if v.Class == class && test(v) {
			found = append(found, v)
		}
	}
	return found
}

// vacant returns the smallest empty vessel of a class that takes a volume, or nil.
func (c *Cellar) vacant(class Class, volume float64) *Vessel {
	var best *Vessel
	for _, v := range c.all(class, (*Vessel).empty) {
		if v.room() >= 1.01*volume && (best == nil || v.Capacity < best.Capacity) {
			best = v
		}
	}
	return best
}

func (c *Cellar) chance(p float64) bool             { return c.random.Float64() < p }
func (c *Cellar) between(low, high float64) float64 { return low + (high-low)*c.random.Float64() }
func (c *Cellar) days(low, high int) int            { return c.day + low + c.random.IntN(high-low+1) }

func (c *Cellar) minutes(low, high float64) time.Duration {
	return time.Duration(c.between(low, high)*60) * time.Second
}

// pick returns one of the choices, or the zero value if there is none.
func pick[T any](c *Cellar, choices []T) (choice T) {
	if len(choices) == 0 {
		return choice
	}
	return choices[c.random.IntN(len(choices))]
}

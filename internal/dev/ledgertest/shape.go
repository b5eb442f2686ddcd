package ledgertest

import "time"

// Site is the site of every generated ledger.
const Site = "hillside"

// Start is the time of the opening balances.
var Start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// Shape says what ledger to make.
type Shape struct {
	Seed uint64
	// The cellar has Tanks tanks, at least two, and Stacks stacks, at least one,
	// of Barrels barrels that are filled, topped and emptied together.
	Tanks, Stacks, Barrels int
	// Postings is about how many vessel postings are spread over Days days.
	Postings, Days int
	// Late, Reversed and Careless are shares of the jobs, from 0 to 1: those that
	// are entered up to 45 days late, undone later on, and booked without regard
	// to what the vessel holds. Each can take a vessel below zero on some day.
	Late, Reversed, Careless float64
}

// Small is a disorderly quarter in a cellar of 12 vessels, in some 400 events.
func Small(seed uint64) Shape {
	return Shape{Seed: seed, Tanks: 6, Stacks: 2, Barrels: 3, Postings: 800, Days: 90, Late: 0.2, Reversed: 0.1, Careless: 0.05}
}

// Large is five years of a cellar that, at size 1, has 70,000 vessels and 5
// million postings. At any size a vessel sees about as much work.
func Large(size float64) Shape {
	scaled := func(n float64) int { return max(int(n*size), 2) }
	return Shape{
		Seed: 1, Tanks: scaled(2000), Stacks: scaled(3400), Barrels: 20, Postings: scaled(5_000_000), Days: 1826,
		Late: 0.03, Reversed: 0.005, Careless: 0.001,
	}
}

// Tidy returns the shape without disorder, so that no vessel ever goes below zero.
func (s Shape) Tidy() Shape {
	s.Late, s.Reversed, s.Careless = 0, 0, 0
	return s
}

// End is about when the last event is recorded.
func (s Shape) End() time.Time { return Start.AddDate(0, 0, s.Days) }

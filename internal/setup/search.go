package setup

import (
	"iter"
	"math"
	"slices"
)

// A goal is a figure for each vessel, to which some rows should add up.
type goal struct {
	// want is NaN for a vessel of which nothing is known. slack is how far a figure may be off and still be right.
	want, slack []float64
}

// A tally is what some rows come to in each vessel.
type tally struct {
	net []float64
	// moved is all that they take in and out.
	moved []float64
}

func newTally(vessels int) tally { return tally{make([]float64, vessels), make([]float64, vessels)} }

func (t tally) add(vessel int, amount float64) {
	if vessel >= 0 {
		t.net[vessel] += amount
		t.moved[vessel] += math.Abs(amount)
	}
}

func (t tally) plus(other tally, factor float64) tally {
	sum := tally{slices.Clone(t.net), slices.Clone(t.moved)}
	for v := range sum.net {
		sum.net[v] += factor * other.net[v]
		sum.moved[v] += factor * other.moved[v]
	}
	return sum
}

// A fit is how well a tally meets a goal.
type fit struct {
	// Of the vessels that have wine or rows, exact are right, and near are off by no more than a dip.
	vessels, exact, near int
	// filled are those of exact and near that have wine.
	filled int
	// hits is the evidence in that. A vessel that ends empty gives less, as many wrong ways lead there.
	hits float64
	// distance falls with each step towards the goal, also where no vessel is right yet.
	distance float64
}

// dipShare is how much of a vessel's wine a dip may have found or missed.
const dipShare = 0.015

func (g *goal) fit(t tally) (f fit) {
	for v, want := range g.want {
		if math.IsNaN(want) || want == 0 && t.moved[v] < tiny {
			continue
		}
		gap := math.Abs(t.net[v] - want)
		f.vessels++
		f.distance += gap
		switch {
		case gap <= g.slack[v] && (want != 0 || gap < t.moved[v]/2):
			f.exact, f.hits = f.exact+1, f.hits+1-points(want == 0, 0.4)
		case gap <= dipShare*max(math.Abs(want), t.moved[v]/4):
			f.near, f.hits = f.near+1, f.hits+0.45-points(want == 0, 0.2)
		default:
			continue
		}
		f.filled += int(points(want != 0, 1))
	}
	return f
}

// tiny is less than any volume, and more than the noise of adding volumes up.
const tiny = 1e-6

// share is how much of its goal a fit meets, from 0 to 1.
func (f fit) share() float64 {
	return (float64(f.exact) + 0.7*float64(f.near)) / float64(max(1, f.vessels))
}

func (f fit) missed() int { return f.vessels - f.exact - f.near }

// bearsOut reports whether so many vessels are right that it cannot be chance.
func (f fit) bearsOut() bool {
	return f.filled >= 2 && f.hits >= 1.9 && f.share() >= 0.5 || f.filled >= 4 && f.hits >= 4 && f.share() >= 0.25
}

// A search looks for the way to read some rows that best meets a goal.
type search[T any] struct {
	// start is what the names suggest, and departures counts how far another way is from that.
	start      T
	departures func(T) float64
	// steps gives the ways that differ from one in a single choice, the likelier first.
	steps func(T) iter.Seq[T]
	fit   func(T) fit
	// tries is how many ways may still be tried.
	tries int
}

// toll is the evidence that each departure from the names must bring: less than one vessel gives.
const toll = 0.35

// run returns the way with the most evidence. If the start does not lead far, it tries others, which may be nil.
func (s *search[T]) run(otherStarts iter.Seq[T]) T {
	winner := s.climb(s.start, s.evidence)
	if f := s.fit(winner); f.exact < f.vessels || s.departures(winner) > 0 {
		winner = s.better(s.better(winner, winner), s.start)
	}
	if otherStarts == nil {
		return winner
	}
	for start := range otherStarts {
		if f := s.fit(winner); f.bearsOut() && f.share() >= 0.8 || s.tries <= 0 {
			break
		}
		winner = s.better(winner, start)
	}
	return winner
}

// better first heads from a start for the goal, whatever that takes, and then gives up each departure
// that makes no vessel right. So a way that merely comes closer by chance never replaces the winner.
func (s *search[T]) better(winner, start T) T {
	closest := s.climb(start, func(way T) float64 { return -s.fit(way).distance })
	if way := s.climb(closest, s.evidence); s.evidence(way) > s.evidence(winner)+tiny {
		return way
	}
	return winner
}

func (s *search[T]) evidence(way T) float64 {
	f := s.fit(way)
	return f.hits - toll*(1+math.Sqrt(float64(f.vessels))/20)*s.departures(way)
}

// climb takes the best step for as long as there is one up.
func (s *search[T]) climb(way T, height func(T) float64) T {
	reached := height(way)
	for climbed := true; climbed && s.tries > 0; {
		climbed = false
		for next := range s.steps(way) {
			s.tries--
			if h := height(next); h > reached+tiny {
				way, reached, climbed = next, h, true
			}
		}
	}
	return way
}

// triesFor bounds a search by the rows that each try adds up. It takes no clock, so that a draft is always the same.
func triesFor(rows int) int { return min(60_000, 250_000_000/max(1, rows)) }

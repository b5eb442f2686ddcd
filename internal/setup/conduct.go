package setup

import (
	"cmp"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// conduct is what the rows of one code did to the vessels.
type conduct struct {
	in, out, between int
	// paired are those of in and out whose job has a row the other way.
	paired int
	still  bool
	// bottled rows have a count of bottles that makes their volume. Large ones fill much of a vessel, with no like amount leaving another.
	bottled, large int
}

func (c conduct) rows() int { return c.in + c.out + c.between }

// isFromNowhere reports whether the rows fill vessels with wine that left no other.
func (c conduct) isFromNowhere() bool {
	return c.large >= 3 && 3*c.large >= 2*c.rows() && c.paired+c.between == 0
}

// conducts returns what the rows did, by the value of a column. Without a column, all have the empty one.
func (a *account) conducts(r *reading, code *column) map[string]*conduct {
	all, jobs, counter := map[string]*conduct{}, a.jobsOf(r), r.counters(a.reversesOf(r))
	trusted, left := len(a.stores) == 0 || a.replayed.share() >= 0.7, map[int]move{}
	for m := range r.moves {
		if m.from >= 0 && m.to < 0 && !m.still {
			left[m.row] = m
		}
	}
	for m := range r.moves {
		value := ""
		if code != nil {
			value = code.values[m.row]
		}
		if all[value] == nil {
			all[value] = &conduct{}
		}
		c := all[value]
		switch {
		case m.still:
			c.still = true
			continue
		case counter[m.row] || m.from < 0 && m.to < 0:
			continue
		case m.from >= 0 && m.to >= 0:
			c.between++
			continue
		case m.from >= 0:
			c.out++
			c.bottled += int(points(r.isBottled(m, a.factor), 1))
		default:
			c.in++
			c.large += int(points(trusted && m.volume >= 0.2*a.room.of[m.to] && m.volume*a.factor >= 200 && !m.mayComeFrom(left), 1))
		}
		c.paired += int(points(jobs.paired[m.row], 1))
	}
	return all
}

// mayComeFrom reports whether about as much left another vessel in a row close by.
func (m move) mayComeFrom(left map[int]move) bool {
	for row := m.row - 3; row <= m.row+3; row++ {
		if other, ok := left[row]; ok && other.from != m.to && m.volume <= 1.02*other.volume && m.volume >= (1-mostLost)*other.volume {
			return true
		}
	}
	return false
}

// isBottled reports whether some figure of a row counts the bottles of 75 cl, or their cases, that its volume makes.
func (r *reading) isBottled(m move, litresEach float64) bool {
	return slices.ContainsFunc(r.table.columns, func(c *column) bool {
		n := c.numbers()[m.row]
		makes := func(each float64) bool { return n >= 24 && math.Abs(n*each-m.volume*litresEach) <= 0.001*n*each }
		return c.typ == capture.Number && c != r.table.key && c.target == nil && (makes(0.75) || makes(9) || makes(4.5))
	})
}

// kindOf returns the kind that some words and a conduct agree on, or nothing. What the rows did
// says whether it is wine in, wine out, a movement or nothing, and the words say which.
func kindOf(works []vocabulary.Work, c conduct) string {
	among := func(kinds ...ledger.Kind) string {
		return string(firstOf(filter(kinds, func(k ledger.Kind) bool { return slices.Contains(works, vocabulary.Work(k)) })))
	}
	between := among(ledger.KindTop, ledger.KindRack, ledger.KindBlend, ledger.KindFilter, ledger.KindFine, ledger.KindTransfer)
	out, adjust := among(ledger.KindLoss, ledger.KindSample, ledger.KindBottle, ledger.KindDispatch), among(ledger.KindAdjust)
	if among(ledger.KindBottle) != "" && among(ledger.KindDispatch) != "" {
		out = among(ledger.KindLoss, ledger.KindSample) // Which of the two it is would be a guess.
	}
	mostly := func(n int) bool { return 3*n >= 2*c.rows() }
	switch {
	case c.still && adjust != "":
		return string(ledger.KindObserve)
	case c.still:
		return cmp.Or(among(ledger.KindRack, ledger.KindFilter, ledger.KindFine), string(vocabulary.Ignore))
	case c.rows() == 0 && len(works) == 1 && works[0] != vocabulary.Reversed:
		return string(works[0])
	case c.rows() == 0:
		return ""
	case slices.Contains(works, vocabulary.Reversed) && out != "" && mostly(c.in):
		return out // It counts against that work.
	case 3*c.between >= c.rows() || between != "" && c.in > 0 && c.out > 0 && mostly(c.paired):
		return between
	case adjust != "" && !mostly(c.paired):
		return adjust
	case mostly(c.out) && out != "":
		return out
	case mostly(c.paired):
		return between
	case between == "" && c.isFromNowhere():
		return string(ledger.KindReceive)
	case mostly(c.in):
		return cmp.Or(among(ledger.KindReceive), between)
	case mostly(c.out) && c.bottled >= 2 && mostly(c.bottled):
		return string(ledger.KindBottle)
	}
	return between
}

func (c conduct) String() string {
	switch n := show.Count(c.rows(), "row"); {
	case c.still:
		return "its rows moved no wine"
	case c.rows() == 0:
		return "not used yet"
	case 3*c.between >= c.rows() || c.in > 0 && c.out > 0 && 3*c.paired >= 2*c.rows():
		return n + " moved wine between vessels"
	case c.out == 0:
		return n + " brought wine in"
	case c.in == 0:
		return n + " took wine out"
	default:
		return n + " went either way"
	}
}

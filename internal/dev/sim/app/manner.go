package app

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// Manner is how an app and its users commit their work.
type Manner string

// The manners. In the last two the log is written first or last, as it happens.
const (
	// Transactions commits each entry as a whole.
	Transactions Manner = "transactions"
	// Autocommit commits each statement alone, 1 to 20 ms after the last.
	Autocommit Manner = "autocommit"
	// Typed has people save each vessel and the log by hand, 30 to 300 s apart.
	// More than three barrels of one job are saved on one screen.
	Typed Manner = "typed"
)

// Manners lists them all.
var Manners = []Manner{Transactions, Autocommit, Typed}

// Transaction is one commit.
type Transaction struct {
	Time       time.Time
	Statements []Statement
	Work       *Work
}

// Schedule returns the commits of some work, in the order of time. People work
// side by side, but each does one entry after another, and waits for a colleague
// who has earlier paperwork for the same vessel.
func (m Manner) Schedule(works []Work, seed uint64) []Transaction {
	random := rand.New(rand.NewPCG(seed, 2))
	between := func(low, high time.Duration) time.Duration {
		return (low + time.Duration(random.Int64N(int64(high-low)))).Truncate(time.Microsecond)
	}
	var transactions []Transaction
	operators, vessels := map[string]time.Time{}, map[*cellar.Vessel]time.Time{}
	for i := range works {
		work, entry := &works[i], works[i].Entry
		free := operators[entry.Operator]
		for _, leg := range entry.Legs {
			free = later(free, vessels[leg.Vessel])
		}
		at := later(entry.Ready, free.Add(between(20*time.Second, 2*time.Minute)))
		for n, statements := range m.commits(work, random.IntN(2) == 0) {
			if n > 0 && m == Typed {
				at = at.Add(between(30*time.Second, 300*time.Second))
			} else if n > 0 {
				at = at.Add(between(time.Millisecond, 20*time.Millisecond))
			}
			transactions = append(transactions, Transaction{at, statements, work})
		}
		operators[entry.Operator] = at
		for _, leg := range entry.Legs {
			vessels[leg.Vessel] = at
		}
	}
	slices.SortStableFunc(transactions, func(a, b Transaction) int { return a.Time.Compare(b.Time) })
	return transactions
}

// commits divides a piece of work into its transactions.
func (m Manner) commits(work *Work, logFirst bool) [][]Statement {
	saves := screens(work.forms)
	switch {
	case !work.Logged():
	case logFirst:
		saves = slices.Insert(saves, 0, work.log)
	default:
		saves = append(saves, work.log)
	}
	all := slices.Concat(saves...)
	switch {
	case len(all) == 0:
		return nil
	case m == Autocommit:
		return slices.Collect(slices.Chunk(all, 1))
	case m == Typed && work.Entry.Kind != cellar.Probing:
		return saves
	}
	return [][]Statement{all}
}

// screens gives each form a screen, but lets a row of barrels share one.
func screens(forms []form) (saves [][]Statement) {
	barrels := 0
	for _, f := range forms {
		if f.vessel.Class == cellar.Barrel {
			barrels++
		}
	}
	shared := -1
	for _, f := range forms {
		onShared := barrels > 3 && f.vessel.Class == cellar.Barrel
		if onShared && shared >= 0 {
			saves[shared] = append(saves[shared], f.statements...)
			continue
		}
		if onShared {
			shared = len(saves)
		}
		saves = append(saves, slices.Clone(f.statements))
	}
	return saves
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

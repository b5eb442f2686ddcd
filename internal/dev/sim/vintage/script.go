package vintage

import (
	"math/rand/v2"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/ledger"
)

// Reserve is the name of the tank that only approvals draw on.
const Reserve = "RESERVE"

// logging is the share of the jobs that reach the app's log. The rest must be inferred.
const logging = 0.7

// Script is a cellar's work, as one app commits it.
type Script struct {
	// Opening fills the app's tables.
	Opening []app.Statement

	manner app.Manner
	winery *cellar.Cellar
	app    *app.App
	random *rand.Rand
}

// New returns a script that begins with the harvest, and has no end.
func New(options cellar.Options, shape app.Shape, manner app.Manner) *Script {
	s := &Script{manner: manner, winery: cellar.New(options), random: rand.New(rand.NewPCG(options.Seed, 1))}
	const id, volume = 1_000_000, 50_000 * ledger.Litre
	s.app, s.Opening = app.New(shape, append(s.winery.Books(), cellar.Leg{
		Vessel: &cellar.Vessel{ID: id, Name: Reserve, Class: cellar.Tank, Capacity: volume},
		After:  cellar.Content{Lot: &cellar.Lot{ID: id, Code: "RES-20", Grape: "Syrah", Vintage: 2020, Alcohol: 13}, Volume: volume},
	}))
	return s
}

// Next returns the transactions of the next days, in the order of their times.
func (s *Script) Next(days int) []app.Transaction {
	var works []app.Work
	for range days {
		for _, entry := range s.winery.Day() {
			works = append(works, s.app.Enter(&entry, s.random.Float64() < logging))
		}
	}
	return s.manner.Schedule(works, s.random.Uint64())
}

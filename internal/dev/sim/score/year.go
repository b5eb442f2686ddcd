package score

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Trial is one cellar, written through one app.
type Trial struct {
	Cellar cellar.Options
	Days   int
	Shape  app.Shape
	Manner app.Manner
	// Logging is the share of the jobs that reach the app's log, from 0 to 1.
	Logging float64
	// Window replaces the mapping's pairing window, unless it is zero.
	Window time.Duration
	// Poll is how often the tables are looked at. If it is zero, the database's log is read.
	Poll time.Duration
}

// TypedWindow is what the example mappings advise where people type each leg: as
// long as a slow job takes, which is five saves, each five minutes after the last.
const TypedWindow = 20 * time.Minute

func (t Trial) String() string {
	return fmt.Sprintf("%s, %s, %.0f %% logged, seed %d", t.Shape, t.Writing(), 100*t.Logging, t.Cellar.Seed)
}

// Writing names the manner, with how it is captured if that is not the default.
func (t Trial) Writing() string {
	switch {
	case t.Poll > 0:
		return "polled"
	case t.Window > 0:
		return string(t.Manner) + "-window"
	}
	return string(t.Manner)
}

// year is all that a trial's app was told and did.
type year struct {
	Trial
	books        []cellar.Leg
	opening      []app.Statement
	works        []app.Work
	transactions []app.Transaction
}

func (t Trial) simulate() *year {
	winery := cellar.New(t.Cellar)
	y := &year{Trial: t, books: winery.Books()}
	legacy, opening := app.New(t.Shape, y.books)
	random := rand.New(rand.NewPCG(t.Cellar.Seed, 1))
	for range t.Days {
		for _, entry := range winery.Day() {
			y.works = append(y.works, legacy.Enter(&entry, random.Float64() < t.Logging))
		}
	}
	y.opening, y.transactions = opening, app.WithReloads(opening, t.Manner.Schedule(y.works, t.Cellar.Seed))
	return y
}

// mapping is the shape's example with the default window and tolerances. Where nothing is logged, it has no rules either.
func (t Trial) mapping() (mapping.Mapping, error) {
	text := strings.ReplaceAll(string(t.Shape.Mapping()), "${CELLAR_SOURCE}", "postgres://simulated/cellar")
	cfg, err := config.Parse(string(t.Shape)+".yaml", []byte(text))
	if err != nil {
		return mapping.Mapping{}, err
	}
	defaults, err := config.Parse("defaults.yaml", []byte("site: simulated"))
	if err != nil {
		return mapping.Mapping{}, err
	}
	cfg.Mapping.Pairing, cfg.Mapping.DipTolerance = defaults.Mapping.Pairing, defaults.Mapping.DipTolerance
	cfg.Mapping.Pairing.Window = cmp.Or(t.Window, cfg.Mapping.Pairing.Window)
	if t.Logging == 0 {
		cfg.Mapping.Rules = nil
	}
	return cfg.Mapping, nil
}

func hasTemperatures(m mapping.Mapping) bool {
	return len(m.Temperatures) > 0 || m.Volumes[0].Temperature != mapping.Field{}
}

// literally returns a mapping under which the book must equal the source.
func literally(m mapping.Mapping) mapping.Mapping {
	m.Temperatures, m.DipTolerance = nil, 0
	m.Volumes = slices.Clone(m.Volumes)
	for i := range m.Volumes {
		m.Volumes[i].Temperature = mapping.Field{}
	}
	return m
}

package score

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/sim/app"
	"github.com/cellarledger/cellarledger/internal/sim/cellar"
	"github.com/cellarledger/cellarledger/translate"
)

// Trial is one cellar, written through one app.
type Trial struct {
	Cellar cellar.Options
	Days   int
	Shape  app.Shape
	Manner app.Manner
	// Logging is the share of the jobs that reach the app's log, from 0 to 1.
	Logging float64
	// TypedWindow replaces the mapping's window where people type each leg.
	TypedWindow time.Duration
}

// TypedWindow is what the example mappings advise where people type each leg: as
// long as a slow job takes, which is five saves, each five minutes after the last.
const TypedWindow = 20 * time.Minute

func (t Trial) String() string {
	return fmt.Sprintf("%s, %s, %.0f %% logged, seed %d", t.Shape, t.Manner, 100*t.Logging, t.Cellar.Seed)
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
	y.opening, y.transactions = opening, t.Manner.Schedule(y.works, t.Cellar.Seed)
	return y
}

// mapping is the shape's example, as a user would set it up for the manner.
func (t Trial) mapping() (translate.Mapping, error) {
	text := strings.ReplaceAll(string(t.Shape.Mapping()), "${CELLAR_SOURCE}", "postgres://simulated/cellar")
	cfg, err := config.Parse(string(t.Shape)+".yaml", []byte(text))
	if err != nil {
		return translate.Mapping{}, err
	}
	if t.Manner == app.Typed {
		cfg.Mapping.Pairing.Window = t.TypedWindow
	}
	return cfg.Mapping, nil
}

func hasTemperatures(m translate.Mapping) bool {
	return len(m.Temperatures) > 0 || m.Volumes[0].Temperature != translate.Field{}
}

// literally returns a mapping under which the book must equal the source.
func literally(m translate.Mapping) translate.Mapping {
	m.Temperatures, m.DipTolerance = nil, 0
	m.Volumes = slices.Clone(m.Volumes)
	for i := range m.Volumes {
		m.Volumes[i].Temperature = translate.Field{}
	}
	return m
}

package score

import (
	"fmt"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Measure is one of the things that the package's documentation defines.
type Measure int

// The measures. Up to Bottlings a hit is good, and after it bad.
const (
	Accounted Measure = iota
	Logged
	Found
	FoundLitres
	Receipts
	Bottlings
	FalseMovements
	FalseKinds
	WrongProposals
	SoldAsBottled
	ThermalAtRest
	ThermalAfterWork
	measures
)

// String gives the measure in a word, for a command line.
func (m Measure) String() string {
	return [measures]string{
		"accounted", "logged", "found", "found-litres", "receipts", "bottlings", "false-movements", "false-kinds",
		"wrong-proposals", "sold-as-bottled", "thermal-at-rest", "thermal-after-work",
	}[m]
}

// Ratio is how many cases were hits.
type Ratio struct{ Hits, Cases int }

// Tally has a ratio for each measure.
type Tally [measures]Ratio

// Add adds another tally to t.
func (t *Tally) Add(other Tally) {
	for m, ratio := range other {
		t[m].Hits += ratio.Hits
		t[m].Cases += ratio.Cases
	}
}

// Result is the score of a trial.
type Result struct {
	Ledger, Baseline Tally
	// Faults are the cases that the ledger got wrong.
	Faults []Fault
}

// Run simulates a trial and scores it. A fully logged trial of a shape with
// temperatures also runs as a flawless year, for the thermal measures.
func Run(trial Trial) (Result, error) {
	var result Result
	if err := result.run(trial); err != nil {
		return result, fmt.Errorf("%s: %w", trial, err)
	}
	return result, nil
}

func (r *Result) run(trial Trial) error {
	mapped, err := trial.mapping()
	if err != nil {
		return err
	}
	y := trial.simulate()
	if !hasTemperatures(mapped) && mapped.DipTolerance == 0 {
		return r.judge(y, mapped, true, (*judge).accounts, (*judge).movements)
	}
	if err := r.judge(y, literally(mapped), false, (*judge).accounts); err != nil {
		return err
	}
	if err := r.judge(y, mapped, true, (*judge).movements); err != nil || trial.Logging < 1 || trial.Poll > 0 || trial.Writing() == string(app.Typed) || !hasTemperatures(mapped) {
		return err
	}
	trial.Cellar.Flawless, mapped.DipTolerance = true, 0
	return r.judge(trial.simulate(), mapped, false, (*judge).dips)
}

// judge translates a year, and puts both that ledger and the baseline to some tests.
// It may score the bridge's proposals first.
func (r *Result) judge(y *year, mapped mapping.Mapping, reviewed bool, tests ...func(*judge)) error {
	translated, err := y.replay(mapped, nil)
	if err != nil {
		return err
	}
	ours, theirs := newJudge(y, mapped, translated), newJudge(y, mapped, y.baseline(mapped.Pairing.Window))
	if reviewed {
		offered, err := translated.review()
		if err != nil {
			return err
		}
		ours.proposals(offered)
	}
	for _, test := range tests {
		test(ours)
		test(theirs)
	}
	r.Ledger.Add(ours.tally)
	r.Baseline.Add(theirs.tally)
	r.Faults = append(r.Faults, ours.faults...)
	return nil
}

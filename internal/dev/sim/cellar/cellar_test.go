package cellar

import (
	"math"
	"reflect"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func work(c *Cellar, days int) []Entry {
	var entries []Entry
	for range days {
		entries = append(entries, c.Day()...)
	}
	return entries
}

func TestASeedGivesOneVintage(t *testing.T) {
	options := Options{Seed: 7, Tanks: 12, Barrels: 40}
	if !reflect.DeepEqual(work(New(options), 90), work(New(options), 90)) {
		t.Error("two cellars with one seed did different work")
	}
}

func TestEachEntryStartsWhereTheLastLeftOff(t *testing.T) {
	for seed := range uint64(8) {
		c := New(Options{Seed: seed, Tanks: 10 + 10*int(seed%3), Barrels: 60})
		books := map[*Vessel]Content{}
		for _, leg := range c.Books() {
			books[leg.Vessel] = leg.After
		}
		for _, entry := range work(c, 3*365) {
			for _, leg := range entry.Legs {
				if leg.Before != books[leg.Vessel] || leg.After.Volume < 0 || (leg.After.Volume == 0) != (leg.After.Lot == nil) {
					t.Fatalf("seed %d: %s had %s L before %s", seed, leg.Vessel.Name, books[leg.Vessel].Volume, &entry)
				}
				books[leg.Vessel] = leg.After
			}
		}
	}
}

func TestAYearHasEveryKindOfWorkAndMistake(t *testing.T) {
	seen := map[string]int{}
	for _, entry := range work(New(Options{Seed: 1, Tanks: 30, Barrels: 300}), 365) {
		seen[string(entry.Kind)]++
		seen[string(entry.Act)]++
		if entry.Ready.Sub(entry.Done).Hours() > 24 {
			seen["late"]++
		}
	}
	for _, want := range []string{
		"receive", "dispatch", "transfer", "blend", "top", "rack", "filter", "fine", "sample", "bottle",
		"relabel", "observe", "addition", "probing", "correct", "void", "late",
	} {
		if seen[want] == 0 {
			t.Errorf("the year had no %s", want)
		}
	}
}

func TestOnlyTemperatureMovesAFlawlessDip(t *testing.T) {
	c := New(Options{Seed: 1, Tanks: 12, Barrels: 40, Flawless: true})
	last, compared := map[*Vessel]float64{}, 0
	for _, entry := range work(c, 365) {
		for _, leg := range entry.Legs {
			if entry.Kind == Probing {
				continue
			}
			if entry.Kind != ledger.KindObserve {
				delete(last, leg.Vessel)
				continue
			}
			now := litres(leg.After.Volume) / wine{lot: leg.After.Lot, celsius: *leg.Celsius}.expansion()
			if before, ok := last[leg.Vessel]; ok {
				compared++
				if math.Abs(now-before) > 0.002 {
					t.Errorf("%.3f L at 20 °C became %.3f L in %s", before, now, &entry)
				}
			}
			last[leg.Vessel] = now
		}
	}
	if compared == 0 {
		t.Error("no vessel was dipped twice running")
	}
}

// The figures are OIML R 22's for water and ethanol, which wine should be near.
func TestWineExpandsAboutAsTheTablesSay(t *testing.T) {
	for celsius, at20 := range map[float64]float64{0: 5015.460, 10: 5010.917, 15: 5006.178, 25: 4992.515} {
		got := 5000 / wine{lot: &Lot{Alcohol: 13}, celsius: celsius}.expansion()
		if math.Abs(got-at20) > 0.15*math.Abs(at20-5000) {
			t.Errorf("5,000 L at %v °C are %.3f L at 20 °C, far from %.3f L", celsius, got, at20)
		}
	}
}

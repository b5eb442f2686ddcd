package translate

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// sensorSource is a compiled [TemperatureTable].
type sensorSource struct {
	where, time *field
	vessel      link
	thermometer thermometer
}

// probe is one reading of a sensor. Without a time of its own it has its commit's.
type probe struct {
	Celsius float64   `json:"celsius"`
	Time    time.Time `json:"time"`
}

// probesKept is how many of a vessel's readings in one transaction are kept until
// its commit time is known, which may show the latest to be from a wrong clock.
const probesKept = 16

// takeProbe keeps a sensor's reading if it is among the latest for its vessel.
func (t *Translator) takeProbe(source *sensorSource, values capture.Row) {
	s := t.mirror.scope(values)
	admitted, _ := source.where.admits(s)
	at, _ := source.vessel.read(s)
	celsius := source.thermometer.read(s)
	if !admitted || at.Key == "" || celsius == nil {
		return
	}
	taken := probe{Celsius: *celsius}
	taken.Time, _ = parseTime(source.time.text(s), t.plan.zone)
	latest := t.probes[at]
	place, _ := slices.BinarySearchFunc(latest, taken, func(a, b probe) int { return b.Time.Compare(a.Time) })
	latest = slices.Insert(latest, place, taken)
	t.probes[at] = latest[:min(len(latest), probesKept)]
}

// keepProbes gives each vessel the latest plausible reading of the transaction.
func (t *Translator) keepProbes() {
	for at, latest := range t.probes {
		listed := t.referredTo(t.vessels, at)
		i := slices.IndexFunc(latest, func(p probe) bool { return !p.Time.After(t.now.Time.Add(24 * time.Hour)) })
		if listed == nil || i < 0 {
			continue
		}
		v, taken := t.vessel(listed), latest[i]
		if taken.Time.IsZero() {
			taken.Time = t.now.Time
		}
		if v.Probe == nil || !taken.Time.Before(v.Probe.Time) {
			v.Probe = &taken
			t.unsaved.vessels[v] = struct{}{}
		}
	}
	clear(t.probes)
}

package translate

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// probesKept is how many of a vessel's readings in one transaction are kept until
// its commit time is known, which may show the latest to be from a wrong clock.
const probesKept = 16

// takeProbe keeps a sensor's reading if it is among the latest for its vessel.
func (t *Translator) takeProbe(source *mapping.SensorSource, values capture.Row) {
	at, taken, ok := source.Read(t.mirror.Scope(values))
	if !ok {
		return
	}
	latest := t.probes[at]
	place, _ := slices.BinarySearchFunc(latest, taken, func(a, b mapping.Probe) int { return b.Time.Compare(a.Time) })
	latest = slices.Insert(latest, place, taken)
	t.probes[at] = latest[:min(len(latest), probesKept)]
}

// keepProbes gives each vessel the latest plausible reading of the transaction.
func (t *Translator) keepProbes() {
	for at, latest := range t.probes {
		listed := t.referredTo(t.vessels, at)
		i := slices.IndexFunc(latest, func(p mapping.Probe) bool { return !p.Time.After(t.now.Time.Add(24 * time.Hour)) })
		if listed == nil || i < 0 {
			continue
		}
		v, taken := t.vessel(listed), latest[i]
		if taken.Time.IsZero() {
			taken.Time = t.now.Time
		}
		if v.Probe == nil || !taken.Time.Before(v.Probe.Time) {
			v.Probe = &taken
			t.touchVessel(v)
		}
	}
	clear(t.probes)
}

package mapping

import "time"

// SensorSource is a compiled [TemperatureTable].
type SensorSource struct {
	where, time *field
	vessel      link
	thermometer thermometer
}

// Probe is one reading of a sensor. Without a time of its own it has its commit's.
type Probe struct {
	Celsius float64   `json:"celsius"`
	Time    time.Time `json:"time"`
}

// Read returns a row's vessel and reading. It reports false if the row lacks either.
func (source *SensorSource) Read(s *Scope) (Target, Probe, bool) {
	admitted, _ := source.where.admits(s)
	at, _ := source.vessel.read(s)
	celsius := source.thermometer.read(s)
	if !admitted || at.Key == "" || celsius == nil {
		return Target{}, Probe{}, false
	}
	taken := Probe{Celsius: *celsius}
	taken.Time, _ = ParseTime(source.time.text(s), s.mirror.zone)
	return at, taken, true
}

package setup

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

func temperatureOf(t *table) *column {
	return t.first((*column).isFigure, named(vocabulary.Temperature), not(named(vocabulary.Setpoint)))
}

// temperature adds a column of degrees to an entry. It takes nil for none.
func (e *entry) temperature(degrees *column) {
	if degrees == nil {
		return
	}
	e.field("temperature", own(degrees))
	e.temperatureUnit(degrees)
}

func (e *entry) temperatureUnit(degrees *column) {
	const warmestWine = 40
	if degrees.words.Has(vocabulary.Fahrenheit) {
		e.text("temperature_unit", "F")
	} else if degrees.share(func(value string) bool { n, _ := number(value); return n > warmestWine }) > 0.5 {
		e.text("temperature_unit", "F")
		e.doubt("%s is too warm for Celsius, so it was taken to be Fahrenheit.", degrees)
	}
}

// sensorEntry returns nil unless a table holds the temperatures of vessels.
func (c *cellar) sensorEntry(t *table) *entry {
	degrees, vessel := temperatureOf(t), c.vesselLink(t, c.byIdentity(not(eitherSide)))
	if degrees == nil && t.words.Has(vocabulary.Temperature) {
		degrees = t.first((*column).isFigure, not(named(vocabulary.Setpoint)))
	}
	switch {
	case degrees == nil || c.stores(t) || t.words.Has(vocabulary.Aside):
		return nil
	case slices.Contains(c.vessels, t):
		vessel = link{{t, own(c.identity(t)).expr}}
	case vessel == nil || c.looksLikeLog(t) && !t.words.Has(vocabulary.Sensor, vocabulary.Temperature):
		return nil
	}
	e := &entry{}
	e.rows(t)
	c.link(e, "vessel", vessel)
	e.temperature(degrees)
	if !slices.Contains(c.vessels, t) {
		e.field("time", own(workTime(t)))
	}
	return e
}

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
	e.field("temperature", degrees)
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
func (a *account) sensorEntry(t *table) *entry {
	degrees, spots := temperatureOf(t), a.spotsOfWine(t)
	if degrees == nil && t.words.Has(vocabulary.Temperature) &&
		t.words.Only(vocabulary.Temperature, vocabulary.Sensor, vocabulary.Log, vocabulary.Vessel) {
		degrees = t.first((*column).isFigure, not(named(vocabulary.Setpoint)))
	}
	mapped := slices.ContainsFunc(a.stores, func(s *store) bool { return s.rows == t }) ||
		slices.ContainsFunc(a.read(), func(r *reading) bool { return r.table == t })
	if degrees == nil || len(spots) != 1 || spots[0].guessed || mapped || t.words.Has(vocabulary.Aside) {
		return nil
	}
	if t.rows == 0 && !t.words.Has(vocabulary.Sensor, vocabulary.Temperature) {
		return nil
	}
	if t.words.Has(vocabulary.Fermentation) {
		return nil // Its readings end with the ferment, and the last would hold for good.
	}
	if a.listed(t) == nil && a.looksLikeWork(t) && !t.words.Has(vocabulary.Sensor, vocabulary.Temperature) {
		return nil
	}
	e := &entry{}
	e.rows(t)
	a.link(e, "vessel", spots[0].exprIn)
	e.temperature(degrees)
	if a.listed(t) == nil {
		e.field("time", workTime(t.columns))
	}
	return e
}

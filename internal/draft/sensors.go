package draft

import "slices"

func temperatureOf(t *table) *column {
	return t.first((*column).isFigure, named(temperatureWords), not(named(setpointWords)))
}

// temperature adds a column of degrees to an entry. It takes nil for none.
func (e *entry) temperature(degrees *column) {
	if degrees == nil {
		return
	}
	e.field("temperature", own(degrees))
	const warmestWine = 40
	if degrees.words.has(fahrenheitWords) {
		e.text("temperature_unit", "F")
	} else if degrees.share(func(value string) bool { n, _ := number(value); return n > warmestWine }) > 0.5 {
		e.text("temperature_unit", "F")
		e.doubt("%s is too warm for Celsius, so it was taken to be Fahrenheit.", degrees)
	}
}

// sensorEntry returns nil unless a table holds the temperatures of vessels.
func (c *cellar) sensorEntry(t *table) *entry {
	degrees, vessel := temperatureOf(t), c.vesselLink(t, c.byIdentity(not(eitherSide)))
	if degrees == nil && t.words.has(temperatureWords) {
		degrees = t.first((*column).isFigure, not(named(setpointWords)))
	}
	switch {
	case degrees == nil || c.stores(t) || t.words.has(asideWords):
		return nil
	case slices.Contains(c.vessels, t):
		vessel = link{{t, own(c.identity(t)).expr}}
	case vessel == nil || c.looksLikeLog(t) && !t.words.has(sensorWords, temperatureWords):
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

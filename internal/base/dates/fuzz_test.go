package dates_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/cellarledger/cellarledger/internal/base/dates"
)

// zoneOf picks among zones whose clocks change at night, at midnight, by half an hour and by a day.
func zoneOf(t *testing.T, n uint8) *time.Location {
	names := []string{"UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Beirut"}
	zone, err := time.LoadLocation(names[int(n)%len(names)])
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func FuzzMoments(f *testing.F) {
	for i, text := range []string{"2026-03-31", "2026-3-29 2:30", "2026-09-06", "2026-04-05T01:45", "2026-03-31T12:30:00Z", "31.03.26"} {
		f.Add(text, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		zone := zoneOf(t, n)
		first, err := dates.First(text, zone)
		last, lastErr := dates.Last(text, zone)
		switch {
		case (err == nil) != (lastErr == nil):
			t.Errorf("First gives %v, and Last %v", err, lastErr)
		case err != nil || first.Equal(last):
		case last.Before(first.Add(-time.Microsecond)) || last.Sub(first) > 48*time.Hour:
			t.Errorf("the day runs from %v to %v", first, last)
		case first.Add(-time.Microsecond).Day() == first.Day() || last.Add(time.Microsecond).Day() == last.Day():
			t.Errorf("%v to %v is not the whole day", first, last)
		}
	})
}

func FuzzPeriods(f *testing.F) {
	for i, text := range []string{"2026", "2026-Q1", "2026-09", "2026-W53", "2025-08..2026-07", "2026-03-01..2026-03-29"} {
		f.Add(text, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		zone := zoneOf(t, n)
		span, err := dates.Period(text, zone)
		if err != nil {
			return
		}
		// A filed period is found again by its name.
		again, err := dates.Period(span.Name, zone)
		if err != nil || again.Name != span.Name || !again.From.Equal(span.From) || !again.Until.Equal(span.Until) || span.Until.Before(span.From) {
			t.Errorf("%+v reads back as %+v (%v)", span, again, err)
		}
	})
}

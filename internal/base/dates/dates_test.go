package dates_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/cellarledger/cellarledger/internal/base/dates"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func TestFirstAndLast(t *testing.T) {
	for _, c := range []struct{ zone, text, first, last string }{
		{"Europe/Berlin", "2026-03-02", "2026-03-01T23:00:00Z", "2026-03-02T22:59:59.999999Z"},
		{"Europe/Berlin", "2026-3-29", "2026-03-28T23:00:00Z", "2026-03-29T21:59:59.999999Z"},
		{"America/Santiago", "2025-09-07", "2025-09-07T04:00:00Z", "2025-09-08T02:59:59.999999Z"}, // It has no midnight.
		{"America/Santiago", "2025-04-05", "2025-04-05T03:00:00Z", "2025-04-06T03:59:59.999999Z"}, // Its last hour comes twice.
		{"Europe/Berlin", "2026-03-02 09:30", "2026-03-02T08:30:00Z", "2026-03-02T08:30:00Z"},
		{"Europe/Berlin", "2026-03-02T09:30:01.25Z", "2026-03-02T09:30:01.25Z", "2026-03-02T09:30:01.25Z"},
		{"Europe/Berlin", "2026-10-25 02:30:00+02", "2026-10-25T00:30:00Z", "2026-10-25T00:30:00Z"},
	} {
		first, _ := dates.First(c.text, zone(t, c.zone))
		last, err := dates.Last(c.text, zone(t, c.zone))
		if err != nil || first.UTC().Format(time.RFC3339Nano) != c.first || last.UTC().Format(time.RFC3339Nano) != c.last {
			t.Errorf("%s in %s is from %s to %s (%v), want %s to %s", c.text, c.zone, first.UTC(), last.UTC(), err, c.first, c.last)
		}
	}
}

func TestNothingIsGuessed(t *testing.T) {
	for text, want := range map[string]string{
		"01/02/2026":       "ambiguous",
		"1.2.26 09:00":     "ambiguous",
		"2026-02-30":       "not a date",
		"":                 "not a date",
		"2026-03-29T02:30": "clocks change",
		"2026-10-25T02:30": "clocks change",
	} {
		if got, err := dates.Last(text, zone(t, "Europe/Berlin")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want %q", text, got, err, want)
		}
	}
}

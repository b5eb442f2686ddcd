package mapping

import (
	"testing"
	"time"
)

func TestTimesAreReadAsAppsWriteThem(t *testing.T) {
	paris := time.FixedZone("Paris", 3600)
	want := time.Date(2026, 3, 10, 7, 12, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-10T08:12", "2026-03-10 08:12:00", "2026-03-10t08:12:00.000", " 2026-03-10 08:12 ",
		"2026-03-10T07:12Z", "2026-03-10 07:12:00 UTC", "2026-03-10T09:12:00+02", "2026-03-10 09:12:00+0200",
		"2026-03-10 02:12:00 -05:00", "20260310T081200", "1773126720", "1773126720000",
	} {
		if got, ok := ParseTime(text, paris); !ok || !got.Equal(want) {
			t.Errorf("%q is %s, %t", text, got, ok)
		}
	}
	for _, text := range []string{"", "08:12", "03/10/2026 08:12", "2026-02-30 08:12", "2026-03-10 25:00", "Tuesday", "42"} {
		if got, ok := ParseTime(text, paris); ok {
			t.Errorf("%q is %s", text, got)
		}
	}
}

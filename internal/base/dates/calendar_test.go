package dates

import (
	"testing"
	"time"
)

func TestAround(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // Its summer time begins at midnight.
	if err != nil {
		t.Fatal(err)
	}
	newYear := time.Date(2027, 1, 1, 2, 0, 0, 0, time.UTC) // still 2026 there
	for unit, name := range map[Unit]string{Week: "2026-W53", Month: "2026-12", Quarter: "2026-Q4", Year: "2026"} {
		if got := unit.Around(newYear, zone).Name; got != name {
			t.Errorf("the %s is %s, want %s", unit, got, name)
		}
		for at := newYear.AddDate(-1, 0, 0); at.Year() < 2028; at = at.Add(23 * time.Hour) {
			span := unit.Around(at, zone)
			read, err := Period(span.Name, zone)
			if err != nil || !read.From.Equal(span.From) || !read.Until.Equal(span.Until) || at.Before(span.From) || !at.Before(span.Until) {
				t.Fatalf("the %s around %s is %v, and its name reads as %v, %v", unit, at, span, read, err)
			}
		}
	}
	for _, text := range []string{"2025-W53", "2026-W00", "2026-W54"} {
		if span, err := Period(text, zone); err == nil {
			t.Errorf("%s reads as %v", text, span)
		}
	}
}

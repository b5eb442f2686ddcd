package dates

import (
	"strings"
	"time"
)

var (
	clockLayouts = []string{time.DateTime, "2006-01-02 15:04", "20060102 150405"}
	zoneLayouts  = []string{"Z07:00", "Z07", "Z0700", " Z07:00", " Z07", " Z0700", " UTC", " Z0700 MST"}
)

// Written reads a date with a time of day, as programs write them: the forms of ISO 8601,
// with a T or a space in between. One without a zone is returned as if it were in UTC.
func Written(text string) (at time.Time, zoned, ok bool) {
	text = strings.TrimSpace(text)
	// A failed parse is slow, and this is what a database gives for an instant.
	if strings.HasSuffix(text, "Z") {
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			return at, true, true
		}
	}
	if t := strings.IndexAny(text, "Tt "); t >= 0 && text[t] != ' ' {
		text = text[:t] + " " + text[t+1:]
	}
	for _, layout := range clockLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, false, true
		}
		for _, zone := range zoneLayouts {
			if at, err := time.Parse(layout+zone, text); err == nil {
				return at, true, true
			}
		}
	}
	return time.Time{}, false, false
}

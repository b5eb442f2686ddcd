package mapping

import (
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/dates"
)

// dateLayouts are the ways to write a day that cannot be misread.
var dateLayouts = []string{time.DateOnly, "20060102", "2006/01/02", "02.01.2006"}

// ParseDay reads a bare date, and returns when that day begins.
func ParseDay(text string, zone *time.Location) (at time.Time, ok bool) {
	for _, layout := range dateLayouts {
		if len(text) != len(layout) {
			continue
		}
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// ParseTime reads a time as apps store it: with a zone, without one, as a date,
// or as seconds or milliseconds since 1970.
func ParseTime(text string, zone *time.Location) (at time.Time, ok bool) {
	text = strings.TrimSpace(text)
	if day, ok := ParseDay(text, zone); ok {
		return day, true
	}
	if date, clock, both := strings.Cut(text, " "); both && !strings.Contains(date, "-") {
		day, _ := ParseDay(date, zone)
		if !day.IsZero() {
			text = day.Format(time.DateOnly) + " " + clock
		}
	}
	if !strings.ContainsAny(text, ":T") {
		return sinceEpoch(text)
	}
	at, zoned, ok := dates.Written(text)
	if ok && !zoned {
		at = time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), zone)
	}
	return at, ok
}

func sinceEpoch(text string) (time.Time, bool) {
	switch n, ok := number(capture.Value{Text: text}); {
	case ok && n >= 1e8 && n < 1e11:
		return time.UnixMilli(int64(n * 1000)), true
	case ok && n >= 1e11 && n < 1e13:
		return time.UnixMilli(int64(n)), true
	}
	return time.Time{}, false
}

package mapping

import (
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// ParseTime reads a time as apps store it: with a zone, without one, as a date,
// or as seconds or milliseconds since 1970.
func ParseTime(text string, zone *time.Location) (at time.Time, ok bool) {
	text = strings.TrimSpace(text)
	layouts := []string{time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04"}
	if len(text) == len(time.DateOnly) {
		layouts = []string{time.DateOnly}
	} else if strings.HasSuffix(text, "Z") {
		layouts = layouts[1:]
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	// Smaller numbers are more likely dates such as 20260301 than times in 1970.
	switch n, ok := number(capture.Value{Text: text}); {
	case ok && n >= 1e8 && n < 1e11:
		return time.UnixMilli(int64(n * 1000)), true
	case ok && n >= 1e11 && n < 1e13:
		return time.UnixMilli(int64(n)), true
	}
	return time.Time{}, false
}

package debezium

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/dates"
)

const (
	debeziumTimes = "io.debezium.time."

	clockLayout   = "2006-01-02 15:04:05.999999"
	instantLayout = "2006-01-02T15:04:05.999999Z"
	dayLayout     = "15:04:05.999999"

	day = 24 * time.Hour
)

// timeType is one of Debezium's encodings of a date or a time.
type timeType struct {
	as capture.Type
	// unit is what it counts since 1970 or midnight, or zero if it is text.
	unit   time.Duration
	layout string
}

// timeTypes are those of every time.precision.mode. A time without a zone is
// encoded as if it were in UTC, so it is a Clock even where its text ends in Z.
var timeTypes = map[string]timeType{
	debeziumTimes + "Date":           {capture.Clock, day, time.DateOnly},
	debeziumTimes + "Timestamp":      {capture.Clock, time.Millisecond, clockLayout},
	debeziumTimes + "MicroTimestamp": {capture.Clock, time.Microsecond, clockLayout},
	debeziumTimes + "NanoTimestamp":  {capture.Clock, time.Nanosecond, clockLayout},
	debeziumTimes + "Time":           {capture.Text, time.Millisecond, dayLayout},
	debeziumTimes + "MicroTime":      {capture.Text, time.Microsecond, dayLayout},
	debeziumTimes + "NanoTime":       {capture.Text, time.Nanosecond, dayLayout},
	debeziumTimes + "ZonedTimestamp": {capture.Instant, 0, instantLayout},
	debeziumTimes + "IsoTimestamp":   {capture.Clock, 0, clockLayout},
	debeziumTimes + "IsoDate":        {capture.Clock, 0, time.DateOnly},
	debeziumTimes + "IsoTime":        {capture.Text, 0, dayLayout},
	connectTypes + "Date":            {capture.Clock, day, time.DateOnly},
	connectTypes + "Timestamp":       {capture.Clock, time.Millisecond, clockLayout},
	connectTypes + "Time":            {capture.Text, time.Millisecond, dayLayout},
}

func (t timeType) convert(v any) (capture.Value, error) {
	if t.unit == 0 {
		written, ok := v.(string)
		if !ok {
			return capture.Value{}, errUnfit
		}
		return capture.Value{Type: t.as, Text: t.respell(text(written).Text)}, nil
	}
	written, _ := v.(json.Number)
	count, err := written.Int64()
	if err != nil {
		return capture.Value{}, errUnfit
	}
	return capture.Value{Type: t.as, Text: t.spell(count)}, nil
}

// respell passes on what is no time, such as infinity.
func (t timeType) respell(written string) string {
	if at, zoned, _ := dates.Written(written); zoned {
		return at.UTC().Format(t.layout)
	}
	return strings.TrimSuffix(written, "Z")
}

// spell takes whatever is thousands of years away for the infinity that it stands for.
func (t timeType) spell(count int64) string {
	const farthest = 1e12 // seconds
	seconds := float64(count) * t.unit.Seconds()
	switch {
	case seconds > farthest:
		return "infinity"
	case seconds < -farthest:
		return "-infinity"
	case t.unit == day:
		return time.Unix(int64(seconds), 0).UTC().Format(t.layout)
	}
	perSecond := int64(time.Second / t.unit)
	return time.Unix(count/perSecond, count%perSecond*int64(t.unit)).UTC().Format(t.layout)
}

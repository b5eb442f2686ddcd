package sqlite

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/charset"
	"github.com/cellarledger/cellarledger/internal/base/dates"
)

// declared returns the type that a column's declaration promises. SQLite lets any
// column hold anything, so a value that does not fit keeps the type that it has.
func declared(name string) capture.Type {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToUpper(name), part) })
	}
	switch {
	case has("BOOL"):
		return capture.Bool
	case has("DATE", "TIMESTAMP"):
		return capture.Clock
	case has("CHAR", "CLOB", "TEXT"):
		return capture.Text
	case name == "", has("INT", "REAL", "FLOAT", "DOUBLE", "NUM", "DEC", "MONEY", "ANY"):
		return capture.Number
	}
	return capture.Text
}

func spell(stored any, typ capture.Type) capture.Value {
	switch stored := stored.(type) {
	case int64:
		if typ == capture.Bool {
			return capture.Value{Type: capture.Bool, Text: strconv.FormatBool(stored != 0)}
		}
		return capture.NumberValue(strconv.FormatInt(stored, 10))
	case float64:
		return spellReal(stored, typ)
	case string:
		return spellText(stored, typ)
	case []byte:
		return capture.Value{Type: capture.Text, Text: hex.EncodeToString(stored)}
	}
	return capture.Value{Type: capture.Null}
}

// The Julian days of 1970 and 2243. A number between them in a column of times is one.
const julian1970, julian2243 = 2440587.5, 2540587.5

func spellReal(n float64, typ capture.Type) capture.Value {
	switch {
	case math.IsInf(n, 1):
		return capture.Value{Type: capture.Number, Text: "Infinity"}
	case math.IsInf(n, -1):
		return capture.Value{Type: capture.Number, Text: "-Infinity"}
	case typ == capture.Clock && n > julian1970 && n < julian2243:
		return instant(time.UnixMilli(int64(math.Round((n - julian1970) * 86400e3))))
	}
	return capture.NumberValue(strconv.FormatFloat(n, 'f', -1, 64))
}

func spellText(text string, typ capture.Type) capture.Value {
	if !utf8.ValidString(text) { // SQLite stores whatever bytes the app gives it.
		text = charset.Decode([]byte(text))
	}
	switch lower := strings.ToLower(text); {
	case typ == capture.Clock:
		return spellTime(text)
	case typ == capture.Bool && slices.Contains([]string{"t", "true", "f", "false"}, lower):
		return capture.Value{Type: capture.Bool, Text: strconv.FormatBool(lower[0] == 't')}
	}
	return capture.Value{Type: capture.Text, Text: text}
}

// spellTime reads the forms of ISO 8601, and passes on any other.
func spellTime(text string) capture.Value {
	switch at, zoned, ok := dates.Written(text); {
	case zoned:
		return instant(at)
	case ok:
		return capture.Value{Type: capture.Clock, Text: at.Format("2006-01-02 15:04:05.999999")}
	}
	return capture.Value{Type: capture.Clock, Text: text}
}

func instant(at time.Time) capture.Value {
	return capture.Value{Type: capture.Instant, Text: at.UTC().Format("2006-01-02T15:04:05.999999Z")}
}

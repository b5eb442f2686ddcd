package sql

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
)

// Params has the values of a query's parameters, by their names without the colon.
// Each is an int64, a float64 or a string.
type Params map[string]any

var (
	paramName = regexp.MustCompile(`^[\pL\pN_]+$`)
	// A leading zero or a sixteenth digit makes a code, which a number would change.
	number = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})(\.\d{1,15})?$`)
	// dateLike also matches the dates that are refused.
	dateLike = regexp.MustCompile(`^\s*(\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](\d\d|\d{4}))($|[T\s])`)
)

// ParseParams reads pairs such as as_of=2026-03-31. A date or time becomes a
// [projection.Stamp], and a bare date is the end of that day in the zone.
func ParseParams(pairs []string, zone *time.Location) (Params, error) {
	params := Params{}
	for _, pair := range pairs {
		name, text, found := strings.Cut(pair, "=")
		name = strings.TrimPrefix(name, ":")
		if !found || !paramName.MatchString(name) {
			return nil, mistake.Wrong("the param %.60q is not NAME=VALUE, such as as_of=2026-03-31", pair)
		}
		if params[name] != nil {
			return nil, mistake.Wrong("the param %.60s is given twice: leave one out", name)
		}
		value, err := parseValue(name, text, zone)
		if err != nil {
			return nil, err
		}
		params[name] = value
	}
	return params, nil
}

func parseValue(name, text string, zone *time.Location) (any, error) {
	// As plain text, a wrong date would compare with the times and give a wrong sum.
	mustBeTime := name == "as_of" || name == "known_at"
	switch {
	case len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' && !mustBeTime:
		return text[1 : len(text)-1], nil
	case mustBeTime || dateLike.MatchString(text):
		moment, err := dates.Last(strings.Trim(text, "'"), zone)
		switch {
		case err == nil:
			return projection.TimeText(moment), nil
		case mustBeTime:
			return nil, mistake.Wrong("the param %s: %.60q %s", name, text, err)
		}
		return nil, mistake.Wrong(`the param %.60s: %.60q %s; if it is plain text, write "%.60[1]s='%.60[2]s'"`, name, text, err)
	case !number.MatchString(text):
		return text, nil
	case strings.Contains(text, "."):
		return strconv.ParseFloat(text, 64)
	}
	return strconv.ParseInt(text, 10, 64)
}

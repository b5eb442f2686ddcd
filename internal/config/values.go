package config

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own.

	"github.com/cellarledger/cellarledger/internal/base/dates"
)

func boolean(into *bool) reader {
	return parsed(into, func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return false, errors.New("is neither true nor false")
	})
}

var percentSyntax = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)[\s\p{Zs}]*%$`)

// percentage reads "2%" as 0.02. It needs the sign, because a bare 0.5 may be
// half of the wine or half of one per cent.
func percentage(into *float64) reader {
	return parsed(into, func(text string) (float64, error) {
		if number, err := strconv.ParseFloat(text, 64); err == nil && number == 0 {
			return 0, nil
		}
		if match := percentSyntax.FindStringSubmatch(text); match != nil {
			// An exponent gives the float nearest to the decimal, which dividing does not.
			if fraction, err := strconv.ParseFloat(match[1]+"e-2", 64); err == nil && fraction <= 1 {
				return fraction, nil
			}
		}
		return 0, errors.New("is not a percentage from 0% to 100%: write it with the sign and a decimal point, such as 0.5%")
	})
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration < 0 {
		return 0, errors.New("is not a length of time: write a number with s, m or h, such as 90s, 5m or 1h30m")
	}
	return duration, nil
}

func window(into *time.Duration) reader {
	return parsed(into, func(text string) (time.Duration, error) {
		duration, err := parseDuration(text)
		if duration > 24*time.Hour {
			return 0, errors.New("is too long, as changes may wait that long to be booked: give at most 24h")
		}
		return duration, err
	})
}

// interval reads how often to do something, with 0 for never.
func interval(into *time.Duration) reader {
	return parsed(into, func(text string) (time.Duration, error) {
		// Tools that know only YAML 1.1 write off back as false.
		if strings.EqualFold(text, "off") || text == "false" {
			return 0, nil
		}
		return parseDuration(text)
	})
}

func zone(into **time.Location) reader {
	return parsed(into, func(name string) (*time.Location, error) {
		location, err := time.LoadLocation(name)
		// Local would give the same source other events on another machine.
		if err != nil || location == time.Local {
			return nil, errors.New("is not a time zone: give an IANA name with its capitals, such as Europe/Berlin or America/Los_Angeles")
		}
		return location, nil
	})
}

func firstMoment(into *time.Time, location *time.Location) reader {
	return parsed(into, func(text string) (time.Time, error) {
		moment, err := dates.First(text, location)
		return moment.UTC(), err
	})
}

func either[T any](into *T, choices map[string]T, names string) reader {
	return parsed(into, func(text string) (T, error) {
		choice, ok := choices[strings.ToLower(text)]
		if !ok {
			return choice, errors.New("is neither " + names)
		}
		return choice, nil
	})
}

package config

import (
	"errors"
	"net/url"

	"github.com/cellarledger/cellarledger/internal/base/units"
)

// Notify says where to tell of things that need a person.
type Notify struct {
	// URL is a secret, or nil for none.
	URL *url.URL
	// Gap is the least gap to tell of.
	Gap units.Typed
}

// Notify reads what was left for later, so that only the bridge needs its variables.
func (c *Config) Notify() (Notify, error) {
	n := Notify{Gap: 50_000} // 50 L
	if c.notify == nil {
		return n, nil
	}
	err := object(n.keys())(c.notify)
	return n, err
}

func (n *Notify) keys() keys {
	return keys{"url": secretURL(&n.URL), "gap_litres": parsed(&n.Gap, parseGap)}
}

func parseGap(text string) (units.Typed, error) {
	gap, err := units.Litres.Parse(text)
	if err != nil { // YAML has other ways to write a number, such as 1e3.
		gap, err = units.Litre.Volume(text)
	}
	if err != nil || gap < 0 {
		return 0, errors.New("is not a volume: write litres with a decimal point, such as 50 or 12.5, or add a unit, as in 15 gal")
	}
	return units.Typed(gap), nil
}

package units

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/ledger"
)

// typed has no comma in its figure, since 1,250 is a thousand times more in one country than in the next.
var typed = regexp.MustCompile(`^([-+]?\d+\.?\d*)[\s\p{Zs}]*(\pL.*)?$`)

// Parse reads a volume that somebody typed, such as "10 gal". A bare figure is in this unit.
// Litres are exact, and other units are rounded to the millilitre.
func (d Display) Parse(text string) (ledger.Volume, error) {
	parts := typed.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, fmt.Errorf("%.40q is not a volume: give %s such as 4920.5, or a figure with its unit, such as \"10 gal\"", text, d.Name())
	}
	figure, name := parts[1], cmp.Or(parts[2], d.String())
	unit, _ := measure.Parse(name)
	if unit.Measures != measure.Volume {
		return 0, fmt.Errorf("%.40q is not a volume: its unit must be L, hL, mL, m3, gal or imp_gal", text)
	}
	if unit.Name == Litre.Name {
		return ledger.ParseLitres(figure)
	}
	return sized(unit.Name).Volume(figure)
}

// Figure gives the shortest figure that [Display.Parse] reads back as the very same volume.
func (d Display) Figure(v ledger.Volume) string {
	for places := range 3 {
		figure := d.Rounded(v, places)
		if back, err := d.Parse(figure); err == nil && back == v {
			return figure
		}
	}
	return strings.TrimSuffix(strings.TrimRight(d.Number(v), "0"), ".")
}

package render

import "github.com/cellarledger/cellarledger/internal/base/units"

// Unit is a unit to show volumes in.
type Unit = units.Display

// The units.
const (
	InLitres      = units.Litres
	InHectolitres = units.Hectolitres
	InGallons     = units.Gallons
)

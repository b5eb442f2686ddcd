package translate

import (
	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// These types are described in package [mapping]. They are named here too, so that
// whoever only sets up a translator needs one import.
type (
	Mapping          = mapping.Mapping
	MappingError     = mapping.Error
	Plan             = mapping.Plan
	Pairing          = mapping.Pairing
	Field            = mapping.Field
	Link             = mapping.Link
	Rows             = mapping.Rows
	Units            = mapping.Units
	Remarks          = mapping.Remarks
	VesselTable      = mapping.VesselTable
	LotTable         = mapping.LotTable
	VolumeTable      = mapping.VolumeTable
	TemperatureTable = mapping.TemperatureTable
	OperationTable   = mapping.OperationTable
	Rule             = mapping.Rule
)

// Compile is [mapping.Compile].
func Compile(m Mapping, tables []capture.Table) (*Plan, error) { return mapping.Compile(m, tables) }

// Unmapped is [mapping.Unmapped].
func Unmapped(m Mapping) *Plan { return mapping.Unmapped(m) }

package vocabulary

import (
	"strings"
	"testing"
)

func TestHeadersHaveRoles(t *testing.T) {
	for want, headers := range map[Role]string{
		RoleVessel:      "vessel|TANK|Tank No.|Tanknummer|Behälter|N° de cuve|Depósito|Vasca|Cuba|vessel_id|Barrel #",
		RoleVolume:      "litres|Liters|L|hl|Volume (hL)|Menge in l|Füllmenge|Quantité|Litros|Giacenza|Gallons on hand|litres_20c|Tank volume|Wine (L)|Dip (L)|volume_l|Litri|Volume (bbl)",
		RoleLot:         "lot|Lot code|Batch|Partie|Cuvée|Lote|Lotto|Wine",
		RoleTemperature: "temperature|Temp [°F]|temp_c|Temperatur|°C|Température (°C)",
		RoleUnit:        "unit|Einheit|Unité|UoM|Volume unit",
		RoleClass:       "class|Type|Tank type|Tipo",
		RoleCapacity:    "capacity|Capacity (L)|Fassungsvermögen|Contenance|Max volume",
		RoleAlcohol:     "alcohol|ABV|Alk. % vol|% vol|Degré",
		RoleVariety:     "variety|Rebsorte|Cépage|Vitigno",
		RoleVintage:     "vintage|Jahrgang|Millésime|Añada",
		RoleDip:         "dip|Dip (cm)|Height|height_mm|Füllhöhe|Füllstand (cm)|Hauteur|cm|Level in mm",
		RoleDate:        "date|Datum|Fecha|Count date",
		RoleOperator:    "operator|Counted by|Bearbeiter",
		RoleNote:        "note|Remarks|Bemerkung|Observaciones",
		"":              "|Price|Ullage (cm)|Ullage (L)|Fill %|Menge (kg)|Target temp|Previous volume|Wine type|Tank height (cm)|Tank status|Location|pH|Loss (L)",
	} {
		for header := range strings.SplitSeq(headers, "|") {
			if got := RoleOf(header); got != want {
				t.Errorf("%q has the role %q, want %q", header, got, want)
			}
		}
	}
}

func TestThePlainerHeaderRanksHigher(t *testing.T) {
	for plain, other := range map[string]string{"Volume (L)": "Volume last week", "Tank no.": "Tank owner", "Lot": "Wine"} {
		if Plainness(plain) <= Plainness(other) {
			t.Errorf("%q does not rank above %q", plain, other)
		}
	}
}

package limits

import (
	"slices"
	"strings"
)

// Table holds the thresholds of every jurisdiction, and says which one applies.
type Table struct {
	// Jurisdiction is the site's, such as "de". It is empty unless cellar.yaml names one.
	Jurisdiction string
	// WoodClasses are the classes of vessel that count as wood. See [Table.Material].
	WoodClasses []string
	Ceilings    []Ceiling
	Labels      []Label
	// TaxClasses are in the order of the form's columns.
	TaxClasses []TaxClass
}

// Citation says where a figure was read.
type Citation struct {
	Source string
	// Year is that of the text, and 0 where it is not known.
	Year int
}

// Ceiling is the highest loss that needs no further proof.
type Ceiling struct {
	Jurisdiction string
	Stage        Stage
	// Material is empty where the ceiling holds for any vessel.
	Material Material
	// Share is from 0 to 1.
	Share float64
	// Per is empty where the share is of what passed through the stage, however long that took.
	Per Span
	Citation
}

// Stage is the part of a wine's life that a ceiling covers.
type Stage string

// The stages.
const (
	Winemaking Stage = "winemaking" // from must to wine
	Storage    Stage = "storage"    // a share of the stock
	Bottling   Stage = "bottling"   // in Germany, with the treatment before it
	Overall    Stage = "overall"    // every loss, as a share of the opening stock and the receipts
)

// Material is what a vessel is made of, as far as the law cares.
type Material string

// The materials.
const (
	Wood Material = "wood"
	Tank Material = "tank"
)

// Span is the time for which a ceiling's share is allowed.
type Span string

// The spans.
const (
	Month Span = "month"
	Year  Span = "year"
)

// Label is the least share of a wine that must be what its label claims.
type Label struct {
	Jurisdiction string
	Claim        Claim
	// Share is from 0 to 1.
	Share float64
	Citation
}

// Claim is something that a label says.
type Claim string

// The claims.
const (
	Variety Claim = "variety"
	Vintage Claim = "vintage"
	Area    Claim = "area"
	// VintageWithArea replaces Vintage on a label that also names an area.
	VintageWithArea Claim = "vintage_with_area"
)

// TaxClass is a column of TTB Form 5120.17.
type TaxClass struct {
	Name string
	// UpTo is the most alcohol of a still wine in this class, in per cent by
	// volume. It is 0 for a class that alcohol does not decide.
	UpTo float64
	Citation
}

// Material returns Wood for a class that has one of WoodClasses in it, in any
// case, so that "barrel" covers "Oak barrel 225". Every other vessel is a Tank.
func (t Table) Material(vesselClass string) Material {
	vesselClass = strings.ToLower(vesselClass)
	for _, wood := range t.WoodClasses {
		if strings.Contains(vesselClass, strings.ToLower(wood)) {
			return Wood
		}
	}
	return Tank
}

// Ceiling returns the ceiling for that material, or else the one for any vessel.
func (t Table) Ceiling(jurisdiction string, stage Stage, material Material) (Ceiling, bool) {
	for _, material := range []Material{material, ""} {
		if i := t.ceilingIndex(jurisdiction, stage, material); i >= 0 {
			return t.Ceilings[i], true
		}
	}
	return Ceiling{}, false
}

// Treatment returns the stage that fining and filtering belong to in a jurisdiction.
func Treatment(jurisdiction string) Stage {
	if jurisdiction == "de" {
		return Bottling
	}
	return Winemaking
}

// Label returns the least share behind a claim. A member state without a figure
// of its own has the European Union's.
func (t Table) Label(jurisdiction string, claim Claim) (Label, bool) {
	i := t.labelIndex(jurisdiction, claim)
	if i < 0 && slices.Contains(memberStates, jurisdiction) {
		i = t.labelIndex("eu", claim)
	}
	if i < 0 {
		return Label{}, false
	}
	return t.Labels[i], true
}

// Jurisdictions lists those that the table has any figure for, in order.
func (t Table) Jurisdictions() []string {
	var names []string
	for _, ceiling := range t.Ceilings {
		names = append(names, ceiling.Jurisdiction)
	}
	for _, label := range t.Labels {
		names = append(names, label.Jurisdiction)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Covers reports whether the table has any figure that holds in a jurisdiction.
func (t Table) Covers(jurisdiction string) bool {
	return slices.Contains(t.Jurisdictions(), jurisdiction) || slices.Contains(memberStates, jurisdiction)
}

// Override makes these figures the ones of the table's own jurisdiction. A
// ceiling for any vessel replaces those for wood and tank too.
func (t *Table) Override(ceilings []Ceiling, labels []Label) {
	for _, own := range ceilings {
		t.Ceilings = slices.DeleteFunc(t.Ceilings, func(c Ceiling) bool {
			return c.Jurisdiction == t.Jurisdiction && c.Stage == own.Stage && (own.Material == "" || c.Material == own.Material)
		})
	}
	for _, own := range ceilings {
		own.Jurisdiction = t.Jurisdiction
		t.Ceilings = append(t.Ceilings, own)
	}
	for _, own := range labels {
		own.Jurisdiction = t.Jurisdiction
		if i := t.labelIndex(own.Jurisdiction, own.Claim); i >= 0 {
			t.Labels[i] = own
		} else {
			t.Labels = append(t.Labels, own)
		}
	}
}

func (t Table) ceilingIndex(jurisdiction string, stage Stage, material Material) int {
	return slices.IndexFunc(t.Ceilings, func(c Ceiling) bool {
		return c.Jurisdiction == jurisdiction && c.Stage == stage && c.Material == material
	})
}

func (t Table) labelIndex(jurisdiction string, claim Claim) int {
	return slices.IndexFunc(t.Labels, func(l Label) bool { return l.Jurisdiction == jurisdiction && l.Claim == claim })
}

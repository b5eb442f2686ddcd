package lineage

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/limits"
)

// Claim is the best that a label could say of one thing, in one jurisdiction.
type Claim struct {
	Jurisdiction string       `json:"jurisdiction"`
	Claim        limits.Claim `json:"claim"`
	// Value is the one with the largest share.
	Value string `json:"value"`
	// Share is that of Value in the wine, and Least what the law asks for.
	Share     float64 `json:"share"`
	Least     float64 `json:"least_share"`
	Supported bool    `json:"supported"`
	Source    string  `json:"source"`
	Year      int     `json:"year,omitempty"`
}

// claimed lists the claims, each with the attributes that can prove it, best first.
var claimed = []struct {
	claim      limits.Claim
	attributes []string
}{
	{limits.Variety, []string{"variety"}},
	{limits.Vintage, []string{"vintage"}},
	{limits.Area, []string{"area", "appellation", "region"}},
	{limits.VintageWithArea, []string{"vintage"}},
}

// Claims holds the wine against the least shares of the table's jurisdiction or,
// if it names none, of all that it knows. Wine that lacks an attribute counts
// against a claim, and a claim of which no lot says anything is left out.
func (c Composition) Claims(table limits.Table) []Claim {
	jurisdictions := []string{table.Jurisdiction}
	if table.Jurisdiction == "" {
		jurisdictions = nil
		for _, label := range table.Labels {
			jurisdictions = append(jurisdictions, label.Jurisdiction)
		}
		jurisdictions = slices.Compact(slices.Sorted(slices.Values(jurisdictions)))
	}
	var claims []Claim
	for _, each := range claimed {
		best, found := c.largest(each.attributes)
		for _, jurisdiction := range jurisdictions {
			if label, ruled := table.Label(jurisdiction, each.claim); found && ruled {
				claims = append(claims, Claim{
					Jurisdiction: jurisdiction, Claim: each.claim, Value: best.Value, Share: best.Share,
					Least: label.Share, Supported: best.Share >= label.Share-roundingError, Source: label.Source, Year: label.Year,
				})
			}
		}
	}
	return claims
}

// roundingError is above that of two floats, and below a millilitre in any tank.
const roundingError = 1e-14

// largest returns the largest portion by the first of the attributes that any lot has.
func (c Composition) largest(attributes []string) (Portion, bool) {
	for _, attribute := range attributes {
		for _, portion := range c.By(attribute) {
			if portion.Known {
				return portion, true
			}
		}
	}
	return Portion{}, false
}

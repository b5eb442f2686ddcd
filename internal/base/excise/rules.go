// Package excise has the lines of TTB Form 5120.17, and the rules by which a site sorts
// its wine into tax classes, lines and accounts of the register.
package excise

import (
	"encoding/json"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/limits"
)

// Rules are all that a site decides about its worksheets. Close events hold them
// as JSON, so a field's name and meaning are for good.
type Rules struct {
	Columns []Column    `json:"columns"`
	Classes []ClassRule `json:"classes,omitempty"`
	Lines   []LineRule  `json:"lines,omitempty"`
	// Accounts names the lot attributes that the register keeps apart.
	Accounts []string `json:"accounts,omitempty"`
	// ByOrigin also keeps apart whatever else a lot says of its protected origin.
	ByOrigin bool `json:"by_origin,omitempty"`
	// Codes has the fields with the app's work codes, by the name of their table in lower case.
	Codes map[string][]string `json:"codes,omitempty"`
	// InGallons says that the cellar keeps its records in US gallons, so that the form has no litres to convert.
	InGallons bool `json:"in_gallons,omitempty"`
}

// Column is a tax class.
type Column struct {
	Class string `json:"class"`
	// UpTo is the most alcohol in per cent by volume, or 0 if only a rule gives this class.
	UpTo float64 `json:"up_to,omitempty"`
}

// ClassRule puts the lots that it matches into a class.
type ClassRule struct {
	When  string `json:"when"`
	Class string `json:"class"`
}

// LineRule puts the entries that it matches on a line.
type LineRule struct {
	When string `json:"when"`
	Line Line   `json:"line"`
}

// The classes that are no wine, and so have no column.
const (
	Juice   = "juice"
	Spirits = "spirits"
	Sugar   = "sugar"
	Water   = "water"
)

// The classes that wine enters by being made effervescent.
const (
	Carbonated = "carbonated"
	Sparkling  = "sparkling"
)

// maxRuleBytes leaves the rules ample room in a close event.
const maxRuleBytes = 64 << 10

// DefaultRules returns the rules of a site that gives none.
func DefaultRules(classes []limits.TaxClass) Rules {
	r := Rules{Accounts: []string{"origin", "variety"}, ByOrigin: true}
	for _, class := range classes {
		r.Columns = append(r.Columns, Column{Class: class.Name, UpTo: class.UpTo})
	}
	return r
}

// RuleError is a mistake in [Rules].
type RuleError struct {
	// Path is such as "lines[2].when", or empty for the whole.
	Path, Problem string
}

func (e *RuleError) Error() string { return strings.TrimPrefix(e.Path+": "+e.Problem, ": ") }

// Check returns the first [*RuleError], if there is one.
func (r Rules) Check() error {
	_, err := r.Compile()
	return err
}

// ColumnNames returns the classes that have a column, in order.
func (r Rules) ColumnNames() (names []string) {
	for _, column := range r.Columns {
		names = append(names, column.Class)
	}
	return names
}

// Encode returns the JSON that a close event holds.
func (r Rules) Encode() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r) // They are plain data.
	return strings.TrimSpace(text.String())
}

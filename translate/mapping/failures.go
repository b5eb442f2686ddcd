package mapping

import (
	"cmp"
	"slices"
)

// Failures has, for each expression that was tried, its first error, or nil once it has given a value.
type Failures map[*field]error

func (all Failures) note(f *field, err error) {
	if all == nil {
		return
	}
	if _, tried := all[f]; !tried || err == nil {
		all[f] = err
	}
}

// Total returns a mistake for each expression that has failed on every row.
func (all Failures) Total() (mistakes []*Error) {
	for f, err := range all {
		if err != nil {
			mistakes = append(mistakes, &Error{Path: f.path, Problem: "on every row, " + err.Error()})
		}
	}
	slices.SortFunc(mistakes, func(a, b *Error) int { return cmp.Compare(a.Path, b.Path) })
	return mistakes
}

// Package facts is what the translator and corrections by hand must agree on: how
// descriptions are joined and what evidence is called.
package facts

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Fill returns s, with the facts that it lacks taken from other.
func Fill(s, other ledger.Subject) ledger.Subject {
	s.Class, s.Capacity, s.Alcohol = cmp.Or(s.Class, other.Class), cmp.Or(s.Capacity, other.Capacity), cmp.Or(s.Alcohol, other.Alcohol)
	s.Attributes = slices.Clip(s.Attributes)
	for _, fact := range other.Attributes {
		if !slices.ContainsFunc(s.Attributes, func(f ledger.Fact) bool { return f.Name == fact.Name }) {
			s.Attributes = append(s.Attributes, fact)
		}
	}
	return s
}

// Without returns s, less the facts that other has too.
func Without(s, other ledger.Subject) ledger.Subject {
	if s.Class == other.Class {
		s.Class = ""
	}
	if same(s.Capacity, other.Capacity) {
		s.Capacity = nil
	}
	if same(s.Alcohol, other.Alcohol) {
		s.Alcohol = nil
	}
	s.Attributes = slices.DeleteFunc(slices.Clone(s.Attributes), func(f ledger.Fact) bool { return slices.Contains(other.Attributes, f) })
	return s
}

// Equal reports whether two descriptions say the same.
func Equal(a, b ledger.Subject) bool {
	return a.Name == b.Name && a.Removed == b.Removed && a.Class == b.Class &&
		same(a.Capacity, b.Capacity) && same(a.Alcohol, b.Alcohol) && slices.Equal(a.Attributes, b.Attributes)
}

func same[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }

// Variety is the attribute of a lot that names its grape.
const Variety = "variety"

// Attribute returns one of a vessel's or lot's attributes, or nothing.
func Attribute(s ledger.Subject, name string) string {
	for _, fact := range s.Attributes {
		if fact.Name == name {
			return fact.Value
		}
	}
	return ""
}

// Values returns those of all a vessel's or lot's attributes.
func Values(s ledger.Subject) []string {
	values := make([]string, len(s.Attributes))
	for i, fact := range s.Attributes {
		values[i] = fact.Value
	}
	return values
}

// OfLog reports whether an event's row is one of the app's log.
func OfLog(row ledger.Row) bool {
	return row.Role == ledger.RoleOperation || row.Role == ledger.RoleRemark
}

// Books reports whether an event is what one of its rows booked, and so goes if that row does.
func Books(e *ledger.Event, row ledger.Row) bool {
	if e.Kind == ledger.KindAdjust {
		return row.Role == ledger.RoleRemark
	}
	return row.Role == ledger.RoleOperation && len(e.Postings) > 0 && e.Reverses == nil
}

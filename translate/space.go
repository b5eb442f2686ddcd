package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Keep returns a copy of an event that was given to [Ledger.Append], which stays as it is afterwards.
func Keep(e *ledger.Event) ledger.Event {
	kept := *e
	kept.Postings, kept.Evidence.Rows = slices.Clone(e.Postings), append([]ledger.Row(nil), e.Evidence.Rows...)
	return kept
}

// usualSize is the most of anything that an everyday transaction has. Space for
// that many is used again, and more is given back.
const usualSize = 64

func emptied[T any](s []T) []T {
	if cap(s) > usualSize {
		return nil
	}
	clear(s)
	return s[:0]
}

// spares are things that nothing points to any more.
type spares[T any] []*T

// take returns a zero thing.
func (s *spares[T]) take() *T {
	if len(*s) == 0 {
		return new(T)
	}
	last := len(*s) - 1
	spare := (*s)[last]
	*s = (*s)[:last]
	return spare
}

func (s *spares[T]) give(spent *T) {
	if len(*s) < usualSize {
		var zero T
		*spent = zero
		*s = append(*s, spent)
	}
}

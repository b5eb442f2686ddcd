// Package mistake marks the errors that whoever asked can mend. Only those are shown to a
// browser or an agent, so they name no file or server, and tell nobody to run a command.
package mistake

import (
	"errors"
	"fmt"
)

// Kind says what sort of mistake an error is.
type Kind int

// The kinds.
const (
	None        Kind = iota // no error, or one that is not the asker's
	KindWrong               // the request makes no sense
	KindMissing             // what it names is not there
	KindRefused             // the book or a limit does not allow it
)

type marked struct {
	error
	kind Kind
}

func (m *marked) Unwrap() error { return m.error }

// Wrong returns a mistake of [KindWrong], worded as by [fmt.Errorf].
func Wrong(format string, args ...any) error { return &marked{fmt.Errorf(format, args...), KindWrong} }

// Missing returns a mistake of [KindMissing].
func Missing(format string, args ...any) error {
	return &marked{fmt.Errorf(format, args...), KindMissing}
}

// Refused returns a mistake of [KindRefused].
func Refused(format string, args ...any) error {
	return &marked{fmt.Errorf(format, args...), KindRefused}
}

// Of returns the kind of the outermost mistake in an error.
func Of(err error) Kind {
	if m, ok := errors.AsType[*marked](err); ok {
		return m.kind
	}
	return None
}

// Is reports whether an error is a mistake of any kind.
func Is(err error) bool { return Of(err) != None }

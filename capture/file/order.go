package file

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/sheet"
)

// together is how far apart the times of files that were copied together may be.
const together = time.Minute

// checkOrder fails if names do not tell which export is the newest, as those with the
// day first do not.
func checkOrder(exports []export) error {
	last := exports[len(exports)-1]
	for _, e := range exports {
		if e.ModTime().Sub(last.ModTime()) > together {
			return fmt.Errorf("%s was written after %s, but its name comes first: remove the one that is no current export; "+
				"if names do not give the order, set source.order to time", e.Name(), last.Name())
		}
	}
	return nil
}

// checkSequel fails if names and times disagree about what follows the export that was
// read last. A stray file would otherwise hide every export, or bring old volumes back.
func (s *Source) checkSequel(exports []export, last mark) error {
	gone := !slices.ContainsFunc(exports, func(e export) bool { return e.Name() == last.Name })
	for i, e := range exports {
		switch order, age := s.compare(e, last.Name, last.Written), last.Written.Sub(e.ModTime()); {
		case order < 0 && age < 0 && gone:
			return fmt.Errorf("%s was written after %s, which was read last and is gone, but its name comes first: "+
				"if it is an old export, remove it; if it is a current one, run `cellar resync`", e.Name(), last.Name)
		case order > 0 && (age > together || age > 0 && slices.ContainsFunc(exports[:i], e.copies)):
			return fmt.Errorf("%s was written before %s, which has been read, but its name comes later: "+
				"if it is an old export, remove it; if it is a current one, save it again", e.Name(), last.Name)
		}
	}
	return nil
}

// copies reports whether an export has the time and the bytes of another.
func (e export) copies(other export) bool {
	if e.Size() != other.Size() || !e.ModTime().Equal(other.ModTime()) {
		return false
	}
	own, ownErr := sheet.Load(e.path)
	its, itsErr := sheet.Load(other.path)
	return ownErr == nil && itsErr == nil && bytes.Equal(own, its)
}

package query

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/ledger"
)

// When turns the ledger back.
type When struct {
	AsOf    string `json:"as_of,omitempty" jsonschema:"Count what had happened by this time, or by the end of this date (2026-03-04)"`
	KnownAt string `json:"known_at,omitempty" jsonschema:"Count only what had been recorded by this time or date"`
}

func (s *Site) when(w When) (asOf, knownAt *time.Time, err error) {
	if asOf, err = s.moment("as_of", w.AsOf, dates.Last); err == nil {
		knownAt, err = s.moment("known_at", w.KnownAt, dates.Last)
	}
	return asOf, knownAt, err
}

// moment gives nil for no text.
func (s *Site) moment(name, text string, read func(string, *time.Location) (time.Time, error)) (*time.Time, error) {
	if text == "" {
		return nil, nil
	}
	t, err := read(text, s.Config.Location)
	if err != nil {
		return nil, mistake("%s %.60q %s", name, text, err)
	}
	return new(t.UTC()), nil
}

var (
	spokenName   = regexp.MustCompile(`^\s*(\pL+) +#?0*(\d+)\s*$`)
	numberedName = regexp.MustCompile(`^(\pL*)[ #._-]*0*(\d+)$`)
)

// vessel also takes "tank 12" for T12, if only one vessel can be meant. That will
// do for a question, whose answer names the vessel, but not for a proposal.
func (s *Site) vessel(typed string) (projection.Vessel, error) {
	if typed == "" || len(typed) > ledger.MaxTextBytes {
		return projection.Vessel{}, mistake("give a vessel, by its name or id")
	}
	vessel, err := names.Vessel(s.Store, typed)
	spoken := spokenName.FindStringSubmatch(strings.ToLower(typed))
	if _, misnamed := errors.AsType[names.Error](err); !misnamed || spoken == nil {
		return vessel, err
	}
	meant, failure := s.Store.Vessels()
	meant = slices.DeleteFunc(meant, func(v projection.Vessel) bool {
		name := numberedName.FindStringSubmatch(strings.ToLower(v.Name))
		return v.Removed || name == nil || name[2] != spoken[2] ||
			!strings.EqualFold(v.Class, spoken[1]) && (name[1] == "" || !strings.HasPrefix(spoken[1], name[1]))
	})
	if failure != nil || len(meant) != 1 {
		return vessel, err
	}
	return meant[0], nil
}

// wine gives the ids of a vessel and a lot, each of which may be left out.
func (s *Site) wine(vessel, lot string) (vesselID, lotID string, err error) {
	if len(lot) > ledger.MaxTextBytes {
		return "", "", mistake("give a lot by its name or id")
	}
	if vessel != "" {
		v, err := s.vessel(vessel)
		vesselID = v.ID
		if err != nil {
			return "", "", err
		}
	}
	if lot != "" {
		lotID, err = names.Lot(s.Store, lot)
	}
	return vesselID, lotID, err
}

// oneOf returns the word that was meant, in its own case. Nothing stays nothing.
func oneOf[T ~string](name, typed string, words ...T) (T, error) {
	known := make([]string, len(words))
	for i, word := range words {
		known[i] = string(word)
		if strings.EqualFold(typed, known[i]) {
			return word, nil
		}
	}
	if typed == "" {
		return "", nil
	}
	typed = typed[:min(len(typed), 100)]
	return "", mistake("%s cannot be %q; %s", name, typed, suggest.Hint(typed, known))
}

// attribute takes one of some words, or an attribute that a lot has ever had.
func (s *Site) attribute(name, typed string, words ...string) (string, error) {
	if word, err := oneOf(name, typed, words...); err == nil {
		return word, nil
	}
	attributes, err := s.Store.LotAttributes()
	if err != nil {
		return "", err
	}
	return oneOf(name, typed, append(words, attributes...)...)
}

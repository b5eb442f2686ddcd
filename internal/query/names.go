package query

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

var (
	spokenName   = regexp.MustCompile(`^\s*(\pL+) +#?0*(\d+)\s*$`)
	numberedName = regexp.MustCompile(`^(\pL*)[ #._-]*0*(\d+)$`)
)

// vessel also takes "tank 12" for T12, if only one vessel can be meant. That will
// do for a question, whose answer names the vessel, but not for a proposal.
func (s *Site) vessel(typed string) (projection.Vessel, error) {
	if typed == "" || len(typed) > ledger.MaxTextBytes {
		return projection.Vessel{}, mistake.Wrong("give a vessel, by its name or id")
	}
	vessel, err := names.Vessel(s.Store, typed)
	spoken := spokenName.FindStringSubmatch(strings.ToLower(typed))
	if !mistake.Is(err) || spoken == nil {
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

// Searched returns the text to look for in the names of vessels: for "tank 12", that vessel's name.
func (s *Site) Searched(typed string) string {
	if !spokenName.MatchString(typed) {
		return typed
	}
	vessel, err := s.vessel(typed)
	if err != nil {
		return typed
	}
	return vessel.Name
}

// wine gives the ids of a vessel and a lot, each of which may be left out.
func (s *Site) wine(vessel, lot string) (vesselID, lotID string, err error) {
	if len(lot) > ledger.MaxTextBytes {
		return "", "", mistake.Wrong("give a lot by its name or id")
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
	if typed == "" || slices.Contains(words, T(typed)) {
		return T(typed), nil
	}
	for _, word := range words {
		if strings.EqualFold(typed, string(word)) {
			return word, nil
		}
	}
	typed = typed[:min(len(typed), 100)]
	return "", mistake.Wrong("%s cannot be %q; %s", name, typed, suggest.Hint(typed, texts(words)))
}

func texts[T ~string](words []T) (all []string) {
	for _, word := range words {
		all = append(all, string(word))
	}
	return all
}

// contains reports whether a name has a searched text in it, in any case.
func contains(name, search string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(search))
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
	word, err := oneOf(name, typed, slices.Concat(words, attributes)...)
	if err != nil && len(attributes) == 0 {
		err = mistake.Wrong("%w. No lot has an attribute: map them under `attributes` of `lots` in cellar.yaml", err)
	}
	return word, err
}

// Class takes any that a vessel has ever had, since known_at may ask for an old one.
func (s *Site) Class(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	classes, err := s.Store.Classes()
	if err != nil {
		return "", err
	}
	return oneOf(s.param("class"), typed, classes...)
}

// valuesOf returns each value that an attribute of lots has ever had, in order.
func (s *Site) valuesOf(attribute string) ([]string, error) {
	descriptions, err := s.Store.Descriptions(0)
	values := map[string]bool{}
	for _, d := range descriptions {
		if value := lineage.Attribute(d.Attributes, attribute); d.Type == ledger.SubjectLot && value != "" {
			values[value] = true
		}
	}
	return slices.Sorted(maps.Keys(values)), err
}

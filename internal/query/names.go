package query

import (
	"context"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/search"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/ledger"
)

// vessel also takes "tank 12" for T12, if only one vessel can be meant. That will
// do for a question, whose answer names the vessel, but not for a proposal.
func (s *Site) vessel(typed string) (projection.Vessel, error) {
	if typed == "" || len(typed) > ledger.MaxTextBytes {
		return projection.Vessel{}, mistake.Wrong("give a vessel, by its name or id")
	}
	vessel, err := names.Vessel(s.Store, typed)
	if !mistake.Is(err) {
		return vessel, err
	}
	spoken := search.For(typed)
	meant, failure := s.Store.Vessels()
	meant = slices.DeleteFunc(meant, func(v projection.Vessel) bool { return v.Removed || !spoken.Means(v.Class, v.Name) })
	if failure != nil || len(meant) == 0 {
		return vessel, err
	} else if len(meant) > 1 {
		return vessel, mistake.Missing("%.100q may mean %s or %s: give the vessel's name", typed, meant[0].Name, meant[1].Name)
	}
	if s.params != nil { // Only the copy for one asking may be changed.
		s.stamp.TakenVessel = meant[0].Name
	}
	return meant[0], nil
}

// looselyAsked is an answer that first says which vessel a loose name was taken for.
type looselyAsked struct {
	Answer
	vessel string
}

// Print implements [Answer].
func (a looselyAsked) Print(ctx context.Context, p Printer) error {
	p.Say("No vessel has that very name, so this is about %s.", a.vessel)
	return a.Answer.Print(ctx, p)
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

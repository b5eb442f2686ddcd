// Package names finds the vessel or lot that a person means.
package names

import (
	"errors"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Vessel takes an id or a current name, in any case if that is clear. Of vessels
// that share a name, one that the source still lists comes first.
func Vessel(store *projection.Store, typed string) (projection.Vessel, error) {
	vessels, err := store.VesselsCalled(typed)
	if err == nil && len(vessels) == 0 {
		if vessels, err = store.Vessels(); err == nil {
			err = unknown("vessel", typed, vessels)
		}
	}
	if err != nil {
		return projection.Vessel{}, err
	}
	return best("vessel", typed, vessels)
}

// Lot returns the id of a lot, which it finds as [Vessel] does.
func Lot(store *projection.Store, typed string) (string, error) {
	_, err := store.Subject(ledger.SubjectLot, typed)
	if !errors.Is(err, projection.ErrNoSubject) {
		return typed, err
	}
	subjects, err := store.Subjects(ledger.SubjectLot)
	if err != nil {
		return "", err
	}
	var all, called []projection.Vessel
	folded := fold.Name(typed)
	for _, s := range subjects {
		lot := projection.Vessel{ID: s.ID, Name: s.Name, Removed: s.Removed}
		all = append(all, lot)
		if fold.Name(s.Name) == folded {
			called = append(called, lot)
		}
	}
	if len(called) == 0 {
		return "", unknown("lot", typed, all)
	}
	lot, err := best("lot", typed, called)
	return lot.ID, err
}

func best(what, typed string, called []projection.Vessel) (projection.Vessel, error) {
	for _, fits := range []func(projection.Vessel) bool{
		func(v projection.Vessel) bool { return v.ID == typed },
		func(v projection.Vessel) bool { return v.Name == typed },
		func(v projection.Vessel) bool { return !v.Removed },
	} {
		if slices.ContainsFunc(called, fits) {
			called = slices.DeleteFunc(called, func(v projection.Vessel) bool { return !fits(v) })
		}
	}
	if len(called) == 1 {
		return called[0], nil
	}
	var ids []string
	for _, v := range called[:min(len(called), 20)] {
		ids = append(ids, v.ID)
	}
	return projection.Vessel{}, mistake.Missing("%d %ss are called %q: give one of their ids, such as %s", len(called), what, typed, strings.Join(ids, ", "))
}

func unknown(what, typed string, all []projection.Vessel) error {
	names := make([]string, len(all))
	for i, v := range all {
		names[i] = v.Name
	}
	if near := suggest.Nearest(typed, names, 5); len(near) > 0 {
		return mistake.Missing("there is no %s %.100q; the nearest names are %s", what, typed, strings.Join(near, ", "))
	}
	return mistake.Missing("there is no %s %.100q; the list of %[1]ss has them all", what, typed)
}

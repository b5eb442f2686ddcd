package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/ledger"
)

// chooseWine narrows a question to --vessel, --lot and --class.
func chooseWine(cmd *cobra.Command, store *projection.Store, q *losses.Question) error {
	for _, choice := range []struct {
		flag string
		find func(*projection.Store, string) (string, error)
		into *string
	}{{"vessel", chosenVessel, &q.VesselID}, {"lot", names.Lot, &q.LotID}, {"class", chosenClass, &q.Class}} {
		if flag := cmd.Flags().Lookup(choice.flag); flag.Changed {
			found, err := choice.find(store, flag.Value.String())
			if err != nil {
				return err
			}
			*choice.into = found
		}
	}
	return nil
}

func chosenVessel(store *projection.Store, typed string) (string, error) {
	vessel, err := names.Vessel(store, typed)
	return vessel.ID, err
}

// chosenClass takes any class that a vessel ever had, since --known-at may ask for an old one.
func chosenClass(store *projection.Store, typed string) (string, error) {
	descriptions, err := store.Descriptions(0)
	if err != nil {
		return "", err
	}
	var classes []string
	for _, d := range descriptions {
		if d.Type == ledger.SubjectVessel && d.Class != "" {
			classes = append(classes, d.Class)
		}
	}
	slices.Sort(classes)
	classes = slices.Compact(classes)
	if !slices.Contains(classes, typed) {
		return "", usagef("there is no class of vessel %.100q; %s", typed, suggest.Hint(typed, classes))
	}
	return typed, nil
}

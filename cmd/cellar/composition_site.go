package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// lineageSite is what composition and trace work on.
type lineageSite struct {
	site
	store *projection.Store
	index *lineage.Index
	scope lineage.Scope
}

func addLineageScope(cmd *cobra.Command) {
	cmd.Flags().String("as-of", "", "count events that happened up to this `DATE` or time")
	cmd.Flags().String("known-at", "", "count events that were recorded up to this `DATE` or time")
}

// withLineage is withProjection for a command that has the flags of addLineageScope.
func (a *app) withLineage(cmd *cobra.Command, use func(lineageSite) error) error {
	return a.withSite(func(s site) (err error) {
		l := lineageSite{site: s}
		if l.scope.AsOf, err = timeFlag(cmd, "as-of", s.config.Location); err != nil {
			return err
		}
		if l.scope.KnownAt, err = timeFlag(cmd, "known-at", s.config.Location); err != nil {
			return err
		}
		return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
			if l.index, err = lineage.Open(lineage.Path(s.config.ProjectionPath()), store); err != nil {
				return err
			}
			defer l.index.Close()
			l.store = store
			return use(l)
		})
	})
}

// valuesOf returns every value that a lot has ever had for an attribute. It is
// wrong usage if there is none.
func (l lineageSite) valuesOf(attribute string) ([]string, error) {
	descriptions, err := l.store.Descriptions(0)
	if err != nil {
		return nil, err
	}
	names, values := map[string]bool{}, map[string]bool{}
	for _, d := range descriptions {
		for _, fact := range d.Attributes {
			if d.Type != ledger.SubjectLot {
				continue
			}
			names[fact.Name] = true
			if strings.EqualFold(fact.Name, attribute) {
				values[strings.TrimSpace(fact.Value)] = true
			}
		}
	}
	switch {
	case len(names) == 0:
		return nil, usagef("no lot has the attribute %.60q, or any other: map them under `attributes` of `lots` in cellar.yaml", attribute)
	case len(values) == 0:
		return nil, usagef("no lot has the attribute %.60q; %s", attribute, suggest.Hint(attribute, slices.Sorted(maps.Keys(names))))
	}
	return slices.Sorted(maps.Keys(values)), nil
}

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

// tracedWine is a question, in the direction that suits it best, and what to call its wine.
type tracedWine struct {
	lineage.Question
	name string
}

func (l lineageSite) tracedWine(cmd *cobra.Command, args []string) (tracedWine, error) {
	switch flag := cmd.Flags().Lookup; {
	case flag("vessel").Changed:
		return l.tracedVessel(cmd)
	case flag("event").Changed:
		return l.tracedEvent(flag("event").Value.String())
	case flag("lot").Changed:
		return l.tracedLot(flag("lot").Value.String())
	case len(args) == 1 && !strings.Contains(args[0], "="):
		return l.tracedLot(args[0])
	}
	return l.tracedAttributes(args)
}

func (l lineageSite) tracedVessel(cmd *cobra.Command) (tracedWine, error) {
	vessel, err := names.Vessel(l.store, cmd.Flags().Lookup("vessel").Value.String())
	wine := tracedWine{lineage.Question{VesselID: vessel.ID, Backwards: true}, vessel.Name}
	if from := cmd.Flags().Lookup("from"); err == nil && from.Changed {
		since, err := dates.First(from.Value.String(), l.config.Location)
		if err != nil {
			return wine, usagef("--from %.60q %w", from.Value, err)
		}
		wine.Since = &since
	}
	return wine, err
}

func (l lineageSite) tracedEvent(typed string) (tracedWine, error) {
	seq, err := parseSeq(typed)
	if err != nil {
		return tracedWine{}, err
	}
	e, _, err := l.store.Event(seq)
	if errors.Is(err, projection.ErrNoEvent) {
		err = nil // The trace says so.
	}
	cameIn := e.Kind == ledger.KindReceive || e.Kind == ledger.KindOpeningBalance
	return tracedWine{lineage.Question{Seq: seq, Backwards: !cameIn}, fmt.Sprintf("event %d (%s)", seq, e.Kind)}, err
}

func (l lineageSite) tracedLot(typed string) (tracedWine, error) {
	id, err := names.Lot(l.store, typed)
	if _, unknown := errors.AsType[names.Error](err); unknown {
		if better := l.meantInstead(typed); better != "" {
			return tracedWine{}, usagef("there is no lot %.100q; try `cellar trace %s`", typed, better)
		}
	}
	if err != nil {
		return tracedWine{}, err
	}
	lot, err := l.store.Subject(ledger.SubjectLot, id)
	return tracedWine{lineage.Question{LotID: id}, lot.Name}, err
}

// meantInstead returns the arguments for a word that is no lot, but a vessel or
// the value of an attribute. It is only a hint, so it has none if a look-up fails.
func (l lineageSite) meantInstead(typed string) string {
	lots, _ := l.store.Subjects(ledger.SubjectLot)
	if slices.ContainsFunc(lots, func(lot ledger.Subject) bool { return strings.EqualFold(lot.Name, typed) }) {
		return ""
	}
	quoted := func(text string) string {
		if strings.Contains(text, " ") {
			return `"` + text + `"`
		}
		return text
	}
	for _, lot := range lots {
		for _, fact := range lot.Attributes {
			if typed != "" && strings.EqualFold(fact.Value, typed) {
				return quoted(fact.Name + "=" + fact.Value)
			}
		}
	}
	if vessel, err := names.Vessel(l.store, typed); err == nil {
		return "--vessel " + quoted(vessel.Name)
	}
	return ""
}

func (l lineageSite) tracedAttributes(args []string) (wine tracedWine, err error) {
	var names []string
	for _, arg := range args {
		name, value, paired := strings.Cut(arg, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !paired || name == "" || value == "" {
			return wine, usagef("%.60q is not like variety=Grenache: give one lot, or attributes with their values, and put quotes around a space", arg)
		} else if lineage.Attribute(wine.Attributes, name) != "" {
			return wine, usagef("%.60q is given twice, and a lot has only one: trace each value by itself", name)
		}
		values, err := l.valuesOf(name)
		if err != nil {
			return wine, err
		}
		i := slices.IndexFunc(values, func(known string) bool { return strings.EqualFold(known, value) })
		if i < 0 {
			return wine, usagef("no lot has the %s %.60q; %s", name, value, suggest.Hint(value, values))
		}
		wine.Attributes, names = append(wine.Attributes, ledger.Fact{Name: name, Value: value}), append(names, name+" "+values[i])
	}
	wine.name = strings.Join(names, " and ")
	return wine, nil
}

package query

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query/where"
	"github.com/cellarledger/cellarledger/ledger"
)

// Having narrows a question to one bond, one owner or the like.
type Having struct {
	Where []string `json:"where,omitempty" value:"ATTRIBUTE=VALUE" help:"count only the wine whose lot or vessel has this attribute, such as bond=North"`
}

// where refuses an attribute or a value that nothing has ever had: a misspelt bond must not give an empty form.
func (s *Site) where(p Having) (filter where.Filter, err error) {
	terms := slices.DeleteFunc(slices.Clone(p.Where), func(term string) bool { return term == "" })
	if len(terms) == 0 {
		return nil, nil
	}
	values, err := s.attributeValues()
	if err != nil {
		return nil, err
	}
	for _, typed := range terms {
		name, value, found := strings.Cut(typed, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, mistake.Wrong("%s %.60q is not an attribute with its value: give one such as bond=North", s.param("where"), typed)
		}
		var term where.Term
		if term.Attribute, err = attributeOf("the attribute of "+s.param("where"), name, values); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(filter, func(t where.Term) bool { return t.Attribute == term.Attribute }) {
			return nil, mistake.Wrong("%s names %s twice: ask for each value in turn", s.param("where"), term.Attribute)
		}
		known := slices.Sorted(maps.Keys(values[strings.ToLower(term.Attribute)]))
		if term.Value, err = oneOf(term.Attribute, strings.TrimSpace(value), known...); err != nil {
			return nil, err
		}
		filter = append(filter, term)
	}
	return filter, nil
}

// chooser returns a test of whether the wine of a posting had the attributes at some time.
func (s *Site) chooser(p Having) (func(ledger.Posting, time.Time) bool, error) {
	filter, err := s.where(p)
	if len(filter) == 0 {
		return func(ledger.Posting, time.Time) bool { return true }, err
	}
	vessels, err := s.Store.Timeline(ledger.SubjectVessel, nil, 0)
	if err != nil {
		return nil, err
	}
	lots, err := s.Store.Timeline(ledger.SubjectLot, nil, 0)
	return func(wine ledger.Posting, at time.Time) bool {
		return filter.Chooses(vessels.At(wine.VesselID, at).Attributes, lots.At(wine.LotID, at).Attributes)
	}, err
}

// attributeValues has every value of each attribute that a vessel or lot has ever had. An
// attribute stands there in lower case, both bare and with whose it is.
func (s *Site) attributeValues() (map[string]map[string]bool, error) {
	descriptions, err := s.Store.Descriptions(0)
	whose := map[ledger.SubjectType]string{ledger.SubjectVessel: where.OfVessel, ledger.SubjectLot: where.OfLot}
	values := map[string]map[string]bool{}
	for _, d := range descriptions {
		for _, fact := range d.Attributes {
			bare := strings.ToLower(fact.Name)
			for _, name := range []string{bare, whose[d.Type] + bare} {
				if values[name] == nil {
					values[name] = map[string]bool{}
				}
				values[name][strings.TrimSpace(fact.Value)] = true
			}
		}
	}
	return values, err
}

// attributeOf takes one of some words, or an attribute of [Site.attributeValues].
func attributeOf(param, typed string, values map[string]map[string]bool, words ...string) (string, error) {
	if name := strings.ToLower(typed); values[name] != nil {
		return name, nil
	}
	bare := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool {
		return strings.HasPrefix(name, where.OfVessel) || strings.HasPrefix(name, where.OfLot)
	})
	word, err := oneOf(param, typed, slices.Concat(words, bare)...)
	if err != nil && len(values) == 0 {
		err = mistake.Wrong("%w. No lot has an attribute, nor any vessel: map them under `attributes` of `lots` or `vessels` in cellar.yaml", err)
	}
	return word, err
}

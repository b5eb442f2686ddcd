package web

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// card is a vessel at a glance, or a group of them.
type card struct {
	projection.Vessel
	Group       string
	Volume      ledger.Volume
	Capacity    *ledger.Volume
	Lots        []string
	Unexplained variance
	// Members are the vessels of a group's card, which has no id.
	Members []*card
}

// variance is what readings found below and above the book. The two are neither added nor netted.
type variance struct{ Short, Over ledger.Volume }

// describe takes a vessel's group and capacity from what was said of it.
func (c *card) describe(vessel ledger.Subject) {
	c.Group = strings.TrimSpace(facts.Attribute(vessel, mapping.GroupAttribute))
	if vessel.Capacity != nil && *vessel.Capacity > 0 {
		c.Capacity = vessel.Capacity
	}
}

// Fill is from 0 to 1. Without a capacity it only says whether there is wine.
func (c card) Fill() float64 {
	if c.Capacity == nil {
		return shareOf(c.Volume, 1)
	}
	return shareOf(c.Volume, *c.Capacity)
}

// Ullage is the share above the wine.
func (c card) Ullage() float64 { return 1 - c.Fill() }

// Shape names the outline to draw.
func (c card) Shape() string {
	for _, word := range []string{"barr", "cask", "keg", "fass", "fût", "botte"} {
		if strings.Contains(strings.ToLower(c.Class), word) {
			return "barrel"
		}
	}
	return "tank"
}

// folded has a card for each group, in the place of its first vessel.
func folded(vessels []*card) (cards []*card) {
	groups := map[string]*card{}
	for _, v := range vessels {
		if v.Group == "" {
			cards = append(cards, v)
			continue
		}
		key := fold.Name(v.Group)
		if groups[key] == nil {
			groups[key] = &card{Vessel: projection.Vessel{Name: v.Group, Class: v.Class}, Capacity: new(ledger.Volume)}
			cards = append(cards, groups[key])
		}
		groups[key].add(v)
	}
	for _, group := range groups {
		slices.Sort(group.Lots)
		group.Lots = slices.Compact(group.Lots)
	}
	return cards
}

// add counts a vessel in a group, which has a capacity only if all of them have.
func (c *card) add(member *card) {
	c.Members = append(c.Members, member)
	c.Lots = append(c.Lots, member.Lots...)
	c.Volume += member.Volume
	c.Unexplained.Short += member.Unexplained.Short
	c.Unexplained.Over += member.Unexplained.Over
	if c.Capacity == nil || member.Capacity == nil {
		c.Capacity = nil
	} else {
		*c.Capacity += *member.Capacity
	}
}

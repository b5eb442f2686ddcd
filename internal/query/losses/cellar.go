package losses

import (
	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// cellar is what is known of the vessels and lots. They have today's names. A
// vessel has one class for the whole period, so that no wine moves by a describe.
type cellar struct {
	vessels map[string]vessel
	lots    map[string]string
}

type vessel struct {
	name, class string
	material    limits.Material
}

// cellarAt takes the classes that were known at an event.
func cellarAt(store *projection.Store, seq int64, table limits.Table) (*cellar, error) {
	vessels, err := store.Vessels()
	if err != nil {
		return nil, err
	}
	lots, err := store.Subjects(ledger.SubjectLot)
	if err != nil {
		return nil, err
	}
	descriptions, err := store.Descriptions(seq)
	if err != nil {
		return nil, err
	}
	classes := map[string]string{}
	for _, d := range descriptions {
		if d.Type == ledger.SubjectVessel {
			classes[d.ID] = d.Class
		}
	}
	c := &cellar{vessels: map[string]vessel{"": {material: limits.Tank}}, lots: map[string]string{}}
	for _, v := range vessels {
		c.vessels[v.ID] = vessel{v.Name, classes[v.ID], table.Material(classes[v.ID])}
	}
	for _, lot := range lots {
		c.lots[lot.ID] = lot.Name
	}
	return c, nil
}

// concerns reports whether a question is about a holding.
func (c *cellar) concerns(q *Question, h holding) bool {
	return (q.VesselID == "" || q.VesselID == h.vesselID) && (q.LotID == "" || q.LotID == h.lotID) &&
		(q.Class == "" || q.Class == c.vessels[h.vesselID].class)
}

// partOf returns the lot, class or vessel of a holding.
func (c *cellar) partOf(by By, h holding) (id, name string) {
	switch by {
	case ByLot:
		return h.lotID, c.lots[h.lotID]
	case ByClass:
		return c.vessels[h.vesselID].class, c.vessels[h.vesselID].class
	}
	return h.vesselID, c.vessels[h.vesselID].name
}

package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/internal/base/sheet"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// FromSheets is [New] for a spreadsheet. That has no keys and few tables, so headers
// decide. Its URL is no secret, and is written into the file.
func FromSheets(ctx context.Context, source Source, site Site, url string) (*Draft, error) {
	tables, err := survey(ctx, source)
	if err != nil {
		return nil, err
	}
	c := &cellar{tables: tables}
	var d document
	d.site(site, doubleQuoted(literally(url)))

	logs := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return !isWorkSheet(t) })
	passedOver := c.chooseSheets(logs)
	d.list("vessels", "The sheet that lists the vessels, one to a row.", entries(c.vessels, c.vesselSheetEntry))
	d.list("lots", "The sheet that lists the lots.", entries(tables, c.lotSheetEntry))
	d.list("volumes", "The rows that say how much wine there is now. A figure that names another unit is converted.", entries(c.chosen, c.stockEntry))
	if len(c.chosen) == 0 {
		c.skeleton(&d)
	}
	d.list("operations", "The sheets on which work is logged. Codes that already are kinds, such as rack, need no entry.", entries(logs, c.workEntry))
	for _, t := range passedOver {
		fmt.Fprintln(&d)
		d.doubt("", fmt.Sprintf("%s has volumes for the same vessels as another sheet, so it was left out. If it is the current one, name it under `table`.", t.name))
	}
	fmt.Fprintln(&d)
	d.comment("", "A change waits for the window, in case the rest of its job is still being typed; `cellar run --once` does not wait. "+
		"Where each save is a whole job, as in a vendor's exports, 5s will do. "+
		"The tolerance must cover what a racking or a fining loses.")
	fmt.Fprintln(&d, "pairing: {window: 5m, tolerance: 3%}")
	d.list("rules", rulesComment, c.rules())
	return c.draft(&d), nil
}

// having returns a sheet's columns of one role, the plainest first.
func (t *table) having(role vocabulary.Role) []*column {
	found := t.where(func(c *column) bool { return vocabulary.RoleOf(c.name) == role })
	slices.SortStableFunc(found, func(a, b *column) int { return vocabulary.Plainness(b.name) - vocabulary.Plainness(a.name) })
	return found
}

func (t *table) column(role vocabulary.Role) *column { return append(t.having(role), nil)[0] }

// header names a column, which a mapping may do whatever characters it has. It takes nil for none.
func (e *entry) header(key string, c *column) {
	if c != nil {
		e.text(key, c.name)
	}
}

// vesselColumn goes by the header or, where that is just Name or No., by the rest of the sheet.
func vesselColumn(t *table) *column {
	plain := t.first(func(c *column) bool {
		return len(c.words) > 0 && len(c.words.Without(vocabulary.Name, vocabulary.Code, vocabulary.Key, vocabulary.Place)) == 0
	})
	if t.words.Has(vocabulary.Lot) && !t.words.Has(vocabulary.Vessel, vocabulary.Hold) {
		plain = nil
	}
	return cmp.Or(t.column(vocabulary.RoleVessel), plain)
}

func sideColumn(t *table, side test) *column {
	return t.first(side, func(c *column) bool {
		role := vocabulary.RoleOf(c.name)
		return role == vocabulary.RoleVessel || role == "" && len(c.words.Without(vocabulary.From, vocabulary.To)) == 0
	})
}

func workCode(t *table) *column {
	return cmp.Or(
		t.first(not(named(vocabulary.Note)), func(c *column) bool {
			return codeShare(own(c)) >= 0.5 && c.says(vocabulary.Vessel) < 0.5 && c.words.Has(vocabulary.Class, vocabulary.Log, vocabulary.Code)
		}),
		t.first(named(vocabulary.Log), not(named(vocabulary.Key)), func(c *column) bool { return vocabulary.RoleOf(c.name) == "" }),
		t.first(func(c *column) bool { return len(c.counts) == 0 && vocabulary.RoleOf(c.name) == vocabulary.RoleClass }))
}

func isWorkSheet(t *table) bool {
	sided := sideColumn(t, leaving) != nil && sideColumn(t, entering) != nil
	return sided || t.words.Has(vocabulary.Log) && workCode(t) != nil && t.column(vocabulary.RoleVessel) != nil && t.column(vocabulary.RoleDate) != nil
}

// chooseSheets finds the sheets with the stock and the list of vessels. It returns
// those that repeat the vessels of an earlier one, as last month's does.
func (c *cellar) chooseSheets(logs []*table) (passedOver []*table) {
	named := map[string]bool{}
	var lists []*table
	for _, t := range c.tables {
		vessel, volume := vesselColumn(t), t.column(vocabulary.RoleVolume)
		switch {
		case vessel == nil || slices.Contains(logs, t):
			continue
		case volume == nil:
		case vessel.share(func(name string) bool { return named[name] }) > 0:
			passedOver = append(passedOver, t)
			continue
		default:
			c.chosen = append(c.chosen, store{rows: t, volume: own(volume)})
			for name := range vessel.counts {
				named[name] = true
			}
		}
		if vessel.unique() && cmp.Or(t.column(vocabulary.RoleCapacity), t.column(vocabulary.RoleClass)) != nil {
			lists = append(lists, t)
		}
	}
	// People refer to a vessel by its name alone, so one sheet must list them all.
	for _, t := range lists {
		listed := vesselColumn(t).counts
		if len(c.chosen) > 0 && !slices.ContainsFunc(c.chosen, func(s store) bool { return s.rows != t && !vesselColumn(s.rows).within(listed) }) {
			c.vessels = []*table{t}
			break
		}
	}
	return passedOver
}

func (c *column) within(names map[string]int) bool {
	return c.share(func(name string) bool { return names[name] == 0 }) == 0
}

func (c *cellar) vesselSheetEntry(t *table) *entry {
	e := &entry{}
	e.text("table", t.name)
	e.header("name", vesselColumn(t))
	e.header("class", t.column(vocabulary.RoleClass))
	if capacity := t.column(vocabulary.RoleCapacity); capacity != nil {
		e.header("capacity", capacity)
		c.measureSheet(e, capacity)
	}
	return e
}

// lotSheetEntry returns nil unless a sheet is the first that lists every lot of the stock.
func (c *cellar) lotSheetEntry(t *table) *entry {
	lists := func(t *table) bool {
		name := t.column(vocabulary.RoleLot)
		return name != nil && name.unique() && t.column(vocabulary.RoleVessel) == nil && !isWorkSheet(t) && !c.stores(t) &&
			!slices.ContainsFunc(c.chosen, func(s store) bool {
				lot := s.rows.column(vocabulary.RoleLot)
				return lot == nil || !lot.within(name.counts)
			})
	}
	if len(c.chosen) == 0 || slices.IndexFunc(c.tables, lists) != slices.Index(c.tables, t) {
		return nil
	}
	e, attributes := &entry{}, &entry{}
	e.text("table", t.name)
	e.header("name", t.column(vocabulary.RoleLot))
	e.header("alcohol", t.column(vocabulary.RoleAlcohol))
	attributes.header("variety", t.column(vocabulary.RoleVariety))
	attributes.header("vintage", t.column(vocabulary.RoleVintage))
	e.nest("attributes", attributes.settings)
	return e
}

func (c *cellar) stockEntry(s store) *entry {
	t, e := s.rows, &entry{}
	e.text("table", t.name)
	e.header("vessel", vesselColumn(t))
	e.header("lot", t.column(vocabulary.RoleLot))
	e.header("volume", s.volume.column)
	if rivals := t.having(vocabulary.RoleVolume)[1:]; len(rivals) > 0 {
		e.doubt("The wine that is there now was taken to be %s. It could also be %s.", s.volume, columnNames(rivals))
	}
	c.measureSheet(e, s.volume.column)
	if degrees := t.column(vocabulary.RoleTemperature); degrees != nil {
		e.header("temperature", degrees)
		e.temperatureUnit(degrees)
	}
	e.header("operator", t.column(vocabulary.RoleOperator))
	e.header("note", t.column(vocabulary.RoleNote))
	return e
}

// measureSheet adds a column's unit. The source converts one that a mapping cannot
// name, such as m³, and one that stands in a row of its own.
func (c *cellar) measureSheet(e *entry, figures *column) {
	_, written := sheet.SplitHeader(figures.name)
	unit, known := measure.Parse(written)
	switch _, mappable := unitIn(vocabulary.PhraseOf(unit.Name)); {
	case known && unit.Measures == measure.Volume && mappable:
		e.unit(Unit{unit.Name, unit.Size.InexactFloat64()})
	case known && unit.Measures == measure.Volume:
	case written != "":
		e.doubt("%q, in the header of %s, is no unit of volume that is known, so the figures were taken to be litres.", written, figures)
	default:
		c.measure(e, own(figures))
	}
}

func (c *cellar) workEntry(t *table) *entry {
	e := &entry{}
	e.text("table", t.name)
	if code := cmp.Or(workCode(t), t.column(vocabulary.RoleClass)); code != nil {
		e.kinds(field{code, code.name})
	} else {
		e.constant("kind", string(ledger.KindTransfer))
		e.doubt("Nothing says what work %s records, so each row was taken to be a transfer.", t.name)
	}
	from, to := sideColumn(t, leaving), sideColumn(t, entering)
	e.header("from", cmp.Or(from, t.column(vocabulary.RoleVessel)))
	e.header("to", to)
	if volume := t.column(vocabulary.RoleVolume); volume != nil {
		e.header("volume", volume)
		c.measureSheet(e, volume)
	}
	e.header("loss", t.first(named(vocabulary.Loss), not(named(vocabulary.OtherFigure, vocabulary.Note)), not((*column).isText)))
	e.header("time", t.column(vocabulary.RoleDate))
	e.header("operator", t.column(vocabulary.RoleOperator))
	e.header("note", t.column(vocabulary.RoleNote))
	return e
}

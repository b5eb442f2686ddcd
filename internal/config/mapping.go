package config

import "github.com/cellarledger/cellarledger/translate/mapping"

func mappingKeys(m *mapping.Mapping) keys {
	return keys{
		"vessels":      list(&m.Vessels, vesselTable),
		"lots":         list(&m.Lots, lotTable),
		"volumes":      list(&m.Volumes, volumeTable),
		"temperatures": list(&m.Temperatures, temperatureTable),
		"operations":   list(&m.Operations, operationTable),
		"pairing": object(keys{
			"window":    window(&m.Pairing.Window),
			"tolerance": percentage(&m.Pairing.Tolerance),
		}),
		"reference":     dictionary(&m.Reference, text),
		"dip_tolerance": percentage(&m.DipTolerance),
		"rules":         list(&m.Rules, rule),
	}
}

func vesselTable(t *mapping.VesselTable) reader {
	return object(rows(&t.Rows), unitKeys(&t.Units), keys{
		"name":       field(&t.Name),
		"class":      field(&t.Class),
		"capacity":   field(&t.Capacity),
		"group":      field(&t.Group),
		"attributes": dictionary(&t.Attributes, field),
	})
}

func lotTable(t *mapping.LotTable) reader {
	return object(rows(&t.Rows), keys{
		"name":       field(&t.Name),
		"alcohol":    field(&t.Alcohol),
		"time":       field(&t.Time),
		"attributes": dictionary(&t.Attributes, field),
	})
}

func volumeTable(t *mapping.VolumeTable) reader {
	return object(rows(&t.Rows), unitKeys(&t.Units), remarks(&t.Remarks), keys{
		"vessel":           link(&t.Vessel),
		"lot":              link(&t.Lot),
		"volume":           field(&t.Volume),
		"temperature":      field(&t.Temperature),
		"temperature_unit": text(&t.TemperatureUnit),
	})
}

func temperatureTable(t *mapping.TemperatureTable) reader {
	return object(rows(&t.Rows), keys{
		"vessel":           link(&t.Vessel),
		"temperature":      field(&t.Temperature),
		"temperature_unit": text(&t.TemperatureUnit),
		"time":             field(&t.Time),
	})
}

func operationTable(t *mapping.OperationTable) reader {
	return object(rows(&t.Rows), unitKeys(&t.Units), remarks(&t.Remarks), keys{
		"kind":       field(&t.Kind),
		"kinds":      dictionary(&t.Kinds, text),
		"from":       link(&t.From),
		"to":         link(&t.To),
		"volume":     field(&t.Volume),
		"loss":       field(&t.Loss),
		"vessel":     link(&t.Vessel),
		"lot":        link(&t.Lot),
		"job":        field(&t.Job),
		"reverses":   field(&t.Reverses),
		"from_group": field(&t.FromGroup),
		"to_group":   field(&t.ToGroup),
	})
}

func rule(r *mapping.Rule) reader {
	return object(keys{"name": text(&r.Name), "when": text(&r.When), "kind": text(&r.Kind), "reason": text(&r.Reason)})
}

func rows(r *mapping.Rows) keys {
	return keys{"table": text(&r.Table), "key": texts(&r.Key), "where": field(&r.Where)}
}

func unitKeys(u *mapping.Units) keys {
	return keys{"unit": text(&u.Unit), "unit_column": field(&u.UnitColumn)}
}

func remarks(r *mapping.Remarks) keys {
	return keys{"time": field(&r.Time), "operator": field(&r.Operator), "note": field(&r.Note)}
}

// texts reads a text, or a list of them.
func texts(into *[]string) reader {
	return func(n *node) error {
		if n.shape == listed {
			return list(into, text)(n)
		}
		*into = make([]string, 1)
		return text(&(*into)[0])(n)
	}
}

// field reads a column or expression, or a constant as {value: X}.
func field(f *mapping.Field) reader {
	return func(n *node) error {
		if n.shape != mapped || len(n.children) == 0 {
			return text(&f.Text)(n)
		}
		f.Constant = true
		return object(keys{"value": text(&f.Text)})(n)
	}
}

// link reads a field, or one for each table. A lone key "value" is a constant
// here too, and not a table of that name.
func link(l *mapping.Link) reader {
	return func(n *node) error {
		if n.shape == mapped && (len(n.children) > 1 || len(n.children) == 1 && n.child("value") == nil) {
			return dictionary(l, field)(n)
		}
		var only mapping.Field
		err := field(&only)(n)
		*l = mapping.Link{"": only}
		return err
	}
}

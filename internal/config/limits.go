package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
)

// ownFigure is the source of a threshold that the file gives without one.
const ownFigure = "cellar.yaml"

func limitsReader(table *limits.Table) reader {
	var (
		ceilings []limits.Ceiling
		labels   []limits.Label
		wood     []string
	)
	read := object(keys{
		"jurisdiction": parsed(&table.Jurisdiction, func(name string) (string, error) { return strings.ToLower(name), nil }),
		"wood":         texts(&wood),
		"losses":       list(&ceilings, ceiling),
		"labels":       list(&labels, label),
		"tax_classes":  taxClasses(table.TaxClasses),
	})
	return func(n *node) error {
		if err := read(n); err != nil {
			return err
		}
		if n.child("wood") != nil {
			table.WoodClasses = wood
		}
		table.Override(ceilings, labels)
		switch {
		case table.Jurisdiction == "" && len(ceilings)+len(labels) > 0:
			return n.errorf("jurisdiction is missing: say whose figures these are, as in `jurisdiction: de`")
		case table.Jurisdiction != "" && !table.Covers(table.Jurisdiction):
			return n.child("jurisdiction").errorf("there are no figures for it: give its losses or labels, or choose from %s", strings.Join(table.Jurisdictions(), ", "))
		}
		return nil
	}
}

func ceiling(c *limits.Ceiling) reader {
	read := requiring(object(citation(&c.Citation), keys{
		"stage":    oneOf(&c.Stage, limits.Winemaking, limits.Storage, limits.Bottling, limits.Overall),
		"material": oneOf(&c.Material, limits.Wood, limits.Tank),
		"share":    percentage(&c.Share),
		"per":      oneOf(&c.Per, limits.Month, limits.Year),
	}), "stage", "share")
	return func(n *node) error {
		err := read(n)
		if overTime := c.Stage == limits.Storage || c.Stage == limits.Overall; err == nil && overTime != (c.Per != "") {
			return n.errorf("storage and overall need `per: month` or `per: year`, and the other stages take neither")
		}
		return err
	}
}

func label(l *limits.Label) reader {
	return requiring(object(citation(&l.Citation), keys{
		"claim": oneOf(&l.Claim, limits.Variety, limits.Vintage, limits.Area, limits.VintageWithArea),
		"share": percentage(&l.Share),
	}), "claim", "share")
}

func citation(c *limits.Citation) keys {
	c.Source = ownFigure
	return keys{"source": text(&c.Source), "year": parsed(&c.Year, func(text string) (int, error) {
		year, err := strconv.Atoi(text)
		if err != nil || year < 1000 || year > 9999 {
			return 0, errors.New("is not a year: write one such as 2026")
		}
		return year, nil
	})}
}

// taxClasses reads new bounds for the classes that alcohol decides.
func taxClasses(classes []limits.TaxClass) reader {
	bounds := keys{}
	for i, class := range classes {
		if class.UpTo > 0 {
			bounds[class.Name] = alcoholBound(&classes[i])
		}
	}
	return func(n *node) error {
		if err := object(bounds)(n); err != nil {
			return err
		}
		below := 0.0
		for _, class := range classes[:len(bounds)] {
			if class.UpTo <= below {
				return n.errorf("%s ends at %g%%: each class must end above the one before it, and the first above 0%%", class.Name, class.UpTo)
			}
			below = class.UpTo
		}
		return nil
	}
}

func alcoholBound(class *limits.TaxClass) reader {
	return func(n *node) error {
		var share float64
		err := percentage(&share)(n)
		// 0.14 times 100 is not 14, and a wine of just 14 % must stay within the bound.
		class.UpTo, class.Citation = math.Round(share*1e8)/1e6, limits.Citation{Source: ownFigure}
		return err
	}
}

// oneOf reads one of a few words.
func oneOf[T ~string](into *T, choices ...T) reader {
	return parsed(into, func(word string) (T, error) {
		if slices.Contains(choices, T(word)) {
			return T(word), nil
		}
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		return "", errors.New("is not known here; " + suggest.Hint(word, names))
	})
}

package cellar

import (
	"fmt"
	"slices"
	"strings"
)

var (
	reds   = []string{"Grenache", "Syrah", "Merlot"}
	grapes = append([]string{"Riesling", "Viognier"}, reds...)
)

func (l *Lot) red() bool { return slices.Contains(reds, l.Grape) }

func (c *Cellar) newLot(grape string, vintage int) *Lot {
	c.lots++
	code := fmt.Sprintf("%s-%02d-%d", strings.ToUpper(grape[:3]), vintage%100, c.lots)
	return &Lot{ID: c.lots, Code: code, Grape: grape, Vintage: vintage, Alcohol: tenth(c.between(11.5, 14.5))}
}

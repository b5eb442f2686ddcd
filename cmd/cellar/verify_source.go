package main

import (
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/site"
)

func (a *app) verifySource(ctx context.Context, s *site.Site) error {
	c, err := bridge.Compare(ctx, s.Config, bridge.Options{Log: a.log})
	if err != nil {
		return err
	}
	for _, d := range c.Differences {
		fmt.Fprintf(a.stdout, "NO  %-10s  %s\n", "source", show.Text(d.Message))
	}
	if len(c.Differences) > 0 {
		return fmt.Errorf("the ledger and the source disagree in %s; `cellar resync` books the differences",
			show.Count(len(c.Differences), "place"))
	}
	a.passed("source", "agrees with the ledger at %s, for %s with wine", c.Position, show.Count(c.Vessels, "vessel"))
	if len(c.Known) > 0 {
		a.passed("known", "in %s the book differs from the app for temperature, tolerances or events booked by hand", show.Count(len(c.Known), "vessel"))
	}
	for _, k := range c.Known[:min(len(c.Known), 10)] {
		way := "more"
		if k.Volume < 0 {
			way = "less"
		}
		a.passed("known", "%s has %s %s in the book", k.Vessel, s.Config.Unit.Amount(k.Volume.Abs()), way)
	}
	if c.Lag > 0 {
		a.passed("lag", "that counts %s which the bridge has yet to book", show.Count(c.Lag, "event"))
	}
	return nil
}

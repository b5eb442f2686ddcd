package main

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/setup"
	"github.com/cellarledger/cellarledger/ledger"
)

// preview prints the opening balances that a draft gives. With noLog, it reads them by a poll.
func (a *app) preview(ctx context.Context, drafted *setup.Draft, url string, noLog bool) error {
	variable := []byte(`"${` + setup.Variable + `}"`)
	cfg, err := config.Parse(a.configPath, bytes.Replace(drafted.YAML, variable, []byte(yamlLiteral(url)), 1))
	if err != nil {
		return err
	}
	if noLog {
		cfg.Source.Poll = time.Second
	}
	// A ledger that is already in the folder has nothing to do with this draft.
	if cfg.DataDir, err = os.MkdirTemp("", "cellar-init-"); err != nil {
		return err
	}
	defer os.RemoveAll(cfg.DataDir)
	// The app's screen shows the litres as they are stored, not at 20 °C.
	cfg.Mapping.Temperatures = nil
	for i := range cfg.Mapping.Volumes {
		cfg.Mapping.Volumes[i].Temperature.Text = ""
	}

	opened := openingBalances{vessels: map[string]projection.Vessel{}}
	if err := bridge.DryRun(ctx, cfg, bridge.Options{Log: a.log}, opened.add); err != nil {
		return err
	}
	vessels := slices.Collect(maps.Values(opened.vessels))
	projection.SortByName(vessels, func(v projection.Vessel) (string, string) { return v.ID, v.Name })
	return render.Output{To: a.stdout}.Preview(vessels, opened.holdings, drafted.Unit.Name, drafted.Unit.Litres)
}

// openingBalances gathers what the events of a first snapshot say.
type openingBalances struct {
	vessels  map[string]projection.Vessel
	holdings []projection.Holding
}

func (o *openingBalances) add(e *ledger.Event) error {
	if s := e.Subject; s != nil && s.Type == ledger.SubjectVessel {
		v := o.vessels[s.ID]
		v.ID, v.Name, v.Class = s.ID, s.Name, s.Class
		o.vessels[s.ID] = v
	}
	for _, p := range e.Postings {
		if p.Account != ledger.AccountVessel {
			continue
		}
		v := o.vessels[p.VesselID]
		v.ID, v.Name = p.VesselID, p.Vessel
		o.vessels[p.VesselID] = v
		if p.Volume != 0 {
			o.holdings = append(o.holdings, projection.Holding{VesselID: p.VesselID, LotID: p.LotID, Lot: p.Lot, Volume: p.Volume})
		}
	}
	return nil
}

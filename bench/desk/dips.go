package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	sites "github.com/cellarledger/cellarledger/internal/site"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

const tanks = 200

// dips is the ledger of an app that logs no work, and whose people type one tank at a time.
type dips struct {
	events  []ledger.Event
	held    [tanks]ledger.Volume
	now     time.Time
	adjusts int
}

// newDips returns about so many adjusts. Three in four are one side of a transfer, and
// the others are small losses, bottlings and deliveries.
func newDips(adjusts int) *dips {
	d, random := &dips{now: ledgertest.Start.AddDate(-2, 0, 0)}, rand.New(rand.NewPCG(1, 0))
	for tank := range tanks {
		d.post(ledger.Event{Kind: ledger.KindOpeningBalance, Basis: ledger.Stated}, tank, 20_000*ledger.Litre, ledger.AccountOpening)
	}
	for d.adjusts < adjusts {
		d.now = d.now.Add(time.Hour)
		from := random.IntN(tanks)
		to := (from + 1 + random.IntN(tanks-1)) % tanks
		share := ledger.Volume(float64(d.held[from]) * (0.1 + 0.3*random.Float64()))
		switch luck := random.Float64(); {
		case d.held[from] == 0:
			d.dip(from, ledger.Volume(15_000+random.IntN(10_000))*ledger.Litre)
		case luck < 0.05:
			d.dip(from, -d.held[from])
		case luck < 0.37:
			d.dip(from, -share/50)
		default:
			d.dip(from, -share)
			d.dip(to, share)
		}
	}
	return d
}

func (d *dips) dip(tank int, gap ledger.Volume) {
	d.now, d.adjusts = d.now.Add(time.Minute), d.adjusts+1
	found := d.held[tank] + gap
	d.add(ledger.Event{Kind: ledger.KindObserve, Basis: ledger.Stated, Reading: &ledger.Reading{
		VesselID: fmt.Sprint("tanks/", tank), Vessel: fmt.Sprint("T", tank), Instrument: ledger.Dip, Measured: found, Volume: found, Book: d.held[tank],
	}})
	d.post(ledger.Event{Kind: ledger.KindAdjust, Basis: ledger.Unexplained, Reason: ledger.ReasonUnknown}, tank, gap, ledger.AccountVariance)
}

func (d *dips) post(e ledger.Event, tank int, volume ledger.Volume, against ledger.Account) {
	d.held[tank] += volume
	e.Postings = []ledger.Posting{
		{Account: ledger.AccountVessel, VesselID: fmt.Sprint("tanks/", tank), Vessel: fmt.Sprint("T", tank), Volume: volume},
		{Account: against, Volume: -volume},
	}
	d.add(e)
}

func (d *dips) add(e ledger.Event) {
	e.Site, e.ID, e.EventTime = ledgertest.Site, ledger.NewID(ledgertest.Site, 1, "", int64(len(d.events))), d.now
	e.Evidence.Origin, e.Evidence.Epoch = ledger.OriginLog, 1
	d.events = append(d.events, e)
}

// write makes a site that has the ledger.
func (d *dips) write(ctx context.Context, folder string) (site, error) {
	var head ledger.Head
	var batch sink.Batch
	for i := range d.events {
		record, err := head.Append(&d.events[i], d.events[i].EventTime, nil)
		if err != nil {
			return "", err
		}
		batch.Records = append(batch.Records, record)
	}
	batch.Entries = ledgertest.State(d.events)
	s, err := newSite(folder, "site: "+ledgertest.Site+"\n")
	if err != nil {
		return "", err
	}
	c, err := config.Load(s.file("cellar.yaml"))
	if err != nil {
		return "", err
	}
	log, err := sites.OpenLog(c)
	if err != nil {
		return "", err
	}
	defer log.Close()
	writer, err := log.Acquire(ctx, sink.Claim{Writer: "bench"})
	if err != nil {
		return "", err
	}
	return s, errors.Join(writer.Append(ctx, batch), writer.Commit(ctx), writer.Close(ctx))
}

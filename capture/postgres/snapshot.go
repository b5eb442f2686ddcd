package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cellarledger/cellarledger/capture"
)

// Snapshot implements [capture.Source]. It makes nothing until it has found
// every table fit to be published.
func (s *Source) Snapshot(ctx context.Context, tables []capture.Selection, row func(capture.Change) error) (capture.Batch, error) {
	srv, err := s.connectServer(ctx)
	if err != nil {
		return capture.Batch{}, err
	}
	defer srv.close()
	before, err := srv.findTables(ctx, s.names.publication, tables)
	if err != nil {
		return capture.Batch{}, err
	}
	if err := s.checkCapturable(ctx, srv.db, before); err != nil {
		return capture.Batch{}, err
	}
	if c, err := s.checkAlone(ctx, srv.db); err != nil {
		return capture.Batch{}, err
	} else if c.Verdict == capture.Fail {
		return capture.Batch{}, refusal(c)
	}
	// The log is decoded with the catalog of its time, so the publication must be older than the slot.
	if err := s.publish(ctx, srv.db, before); err != nil {
		return capture.Batch{}, err
	}
	if err := srv.dropSlot(ctx, s.names.slot, s.stillWriter); err != nil {
		return capture.Batch{}, err
	}

	var tick capture.Batch
	start, err := s.snapshotAtSlot(ctx, srv.db, srv.sender, s.names.slot, false)
	if err == nil {
		tick, err = s.readSnapshot(ctx, srv, start, before.tables, row)
	}
	if err != nil {
		srv.close()
		err = s.undoSnapshot(ctx, err, start, before.publication.OID == 0)
	}
	return tick, err
}

// undoSnapshot removes what a failed snapshot made, and returns why it failed. A
// successor's slot has the same name, so ours is known by its start or, if it never
// got one, by our still being the writer.
func (s *Source) undoSnapshot(ctx context.Context, cause error, start mark, published bool) error {
	errSuccessors := errors.New("the slot is a successor's")
	err := s.cleanUp(ctx, func(ctx context.Context, d db) error {
		ours := func() error {
			if start.end == 0 {
				return s.stillWriter()
			}
			now, err := d.slot(ctx, s.names.slot)
			if err == nil && now.Confirmed != start.end {
				return errSuccessors
			}
			return err
		}
		if err := ours(); err != nil {
			return err
		}
		if err := d.dropSlot(ctx, s.names.slot, ours); err != nil || !published {
			return err
		}
		return d.dropPublication(ctx, s.names.publication)
	})
	if err != nil && !errors.Is(err, errSuccessors) {
		return fmt.Errorf("%w; replication slot %s may be left holding back the log, until the next snapshot or `cellar detach`", cause, s.names.slot)
	}
	return cause
}

// checkAlone fails if another ledger of the site has a slot. The two would
// share a publication, and book the same wine twice.
func (s *Source) checkAlone(ctx context.Context, d db) (capture.Check, error) {
	slots, err := s.siteSlots(ctx, d)
	for _, other := range slots {
		if other.Name != s.names.slot {
			return failure("other ledgers",
				fmt.Sprintf("replication slot %s belongs to another ledger of this site, which may have been lost or be running elsewhere", other.Name),
				"point the configuration at that ledger, choose another site, or run `cellar detach` to start afresh"), nil
		}
	}
	return pass("other ledgers", "no other ledger of this site has a slot"), err
}

func (s *Source) readSnapshot(ctx context.Context, srv *server, start mark, tables []table, row func(capture.Change) error) (capture.Batch, error) {
	// Seen through the snapshot, the catalog is that of the slot's very start.
	c, err := srv.readExisting(ctx, s.names.publication, tables)
	if err != nil {
		return capture.Batch{}, err
	}
	if shortfall := c.shortfall(); shortfall != "" {
		return capture.Batch{}, fmt.Errorf("publication %s changed as the snapshot began, and now %s: try again", s.names.publication, shortfall)
	}
	if err := srv.readRows(ctx, c.tables, row); err != nil {
		return capture.Batch{}, err
	}
	at := place{position: start.end, last: lastCommit{end: start.end}}
	at.setFingerprint(c.fingerprint(srv.identity))
	return capture.Batch{Checkpoint: at.checkpoint(), Time: start.time}, nil
}

// snapshotAtSlot makes a slot, opens a transaction on d that sees the database
// as of the slot's start, and returns that place. It closes sender.
func (s *Source) snapshotAtSlot(ctx context.Context, d db, sender *pgconn.PgConn, name string, temporary bool) (mark, error) {
	defer hangUp(sender)
	var before time.Time
	if err := d.QueryRow(ctx, "SELECT now()").Scan(&before); err != nil {
		return mark{}, fmt.Errorf("read the source's clock: %w", err)
	}
	start, snapshot, err := s.createSlot(ctx, sender, name, temporary)
	if err != nil {
		return mark{}, err
	}
	return mark{time: before.UTC(), end: start}, d.begin(ctx, snapshot)
}

// begin opens a transaction on an exported snapshot, or else on one of its own.
func (d db) begin(ctx context.Context, snapshot string) error {
	script := "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	if snapshot != "" {
		script += "; SET TRANSACTION SNAPSHOT '" + snapshot + "'"
	}
	if _, err := d.Exec(ctx, script); err != nil {
		return fmt.Errorf("open a snapshot: %w", err)
	}
	return nil
}

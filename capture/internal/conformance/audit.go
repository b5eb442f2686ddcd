package conformance

import (
	"context"
	"maps"
	"sync"

	"github.com/cellarledger/cellarledger/capture"
)

// store stands for a ledger: rows and a checkpoint that are saved together.
type store struct {
	mu   sync.Mutex
	rows replica
	at   capture.Checkpoint
}

func (c *Cellar) newStore() *store {
	c.Helper()
	at, rows := c.Snapshot()
	s := &store{rows: replica{}, at: at}
	c.Must(s.rows.apply(rows...))
	return s
}

// follow saves and confirms a stream's transactions until that fails.
func (s *store) follow(ctx context.Context, stream capture.Stream) error {
	for {
		batch, err := stream.Next(ctx)
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.at, err = batch.Checkpoint, s.rows.apply(batch.Changes...)
		s.mu.Unlock()
		if err != nil {
			return err
		}
		stream.Confirm(batch.Checkpoint)
	}
}

// audit checks that the store and the backlog add up to the audit's rows.
func (c *Cellar) audit(s *store) replica {
	c.Helper()
	var (
		book replica
		last capture.Batch
	)
	rows := replica{}
	c.Must(c.Source.Audit(c.Ctx, c.Tables, capture.Auditor{
		From: func(context.Context) (capture.Checkpoint, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			book = maps.Clone(s.rows)
			return s.at, nil
		},
		Backlog: func(batch capture.Batch) error {
			last = batch
			return book.apply(batch.Changes...)
		},
		Row: rows.add,
	}))
	if !last.CaughtUp || last.Time.IsZero() {
		c.Errorf("the backlog ends with %+v, want a CaughtUp tick", last)
	}
	c.Equal("checkpoint plus backlog", book, rows)
	return rows
}

func auditIsExact(c *Cellar) {
	crew := c.startCrew()
	s := c.newStore()
	stream := c.Stream(s.at)
	ctx, cancel := context.WithCancel(c.Ctx)
	var following sync.WaitGroup
	following.Go(func() {
		if err := s.follow(ctx, stream); ctx.Err() == nil {
			c.Errorf("the stream ended: %v", err)
		}
	})
	defer following.Wait()
	defer cancel()

	for range 4 {
		crew.await()
		c.Must(c.audit(s).balanced())
	}
}

func auditWithoutStream(c *Cellar) {
	s := c.newStore()
	c.Exec("UPDATE tanks SET litres = 4990 WHERE id = 1; INSERT INTO work VALUES (1, 10)")
	c.Equal("rows", c.audit(s), c.appsRows())

	var backlog []capture.Batch
	c.Must(c.Source.Audit(c.Ctx, c.Tables, capture.Auditor{
		From: func(context.Context) (capture.Checkpoint, error) { return s.at, nil },
		Backlog: func(batch capture.Batch) error {
			if len(batch.Changes) > 0 {
				backlog = append(backlog, batch)
			}
			return nil
		},
	}))
	want := []string{"update tanks 1 4990", "insert work 1 10"}
	c.Equal("backlog", c.Spell(backlog...), want)
	c.Expect(s.at, want...) // An audit consumes nothing.
}

func auditOfRows(c *Cellar) {
	c.Options.Ledger = ""
	c.Reopen()
	rows := replica{}
	c.Must(c.Source.Audit(c.Ctx, c.Tables, capture.Auditor{Row: rows.add}))
	c.Equal("rows", rows, c.appsRows())
	left, err := c.Source.Detach(c.Ctx)
	c.Must(err)
	c.Equal("left behind", left, []string{})
}

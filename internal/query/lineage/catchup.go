package lineage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
)

// Building is several times quicker for each event than following. So following
// gives up at a quarter of the ledger, though never before so many events.
const leastPatience = 10_000

var errFarBehind = errors.New("it is quicker to start afresh")

const progressEvery = 5 * time.Second

// catchUp takes in all that the projection has, in one transaction.
func (x *Index) catchUp(ctx context.Context) error {
	if at, err := x.followed(ctx); err != nil || at != 0 && at == x.store.Head().Seq {
		return err
	}
	return x.file.Transact("BEGIN IMMEDIATE", func() error {
		at, err := x.followed(ctx)
		if err != nil {
			return err
		}
		head := x.store.Head().Seq
		if err = x.follow(ctx, at, head); errors.Is(err, errFarBehind) {
			err = x.build(ctx, x.file, projection.Query{UpToSeq: head}, empty)
		}
		if err != nil {
			return err
		}
		p, err := x.positionOf(head)
		if err != nil {
			return err
		}
		return x.file.savePosition(p)
	})
}

// followed returns the last event that the file has taken in, or 0 if it does
// not follow this ledger. Another process may have taken it past our projection.
func (x *Index) followed(ctx context.Context) (int64, error) {
	saved, err := x.file.position()
	if err != nil {
		return 0, err
	}
	if saved.seq > x.store.Head().Seq {
		if err := x.store.CatchUp(ctx); err != nil {
			return 0, err
		}
	}
	if actual, err := x.positionOf(saved.seq); err != nil || actual != saved || saved.seq > x.store.Head().Seq {
		return 0, err
	}
	return saved.seq, nil
}

// positionOf is zero for an event that the ledger lacks.
func (x *Index) positionOf(seq int64) (position, error) {
	e, _, err := x.store.Event(seq)
	if errors.Is(err, projection.ErrNoEvent) {
		return position{}, nil
	}
	return position{seq, e.ID + " " + e.PrevHash.String()}, err
}

// build fills a file afresh with the states that [Index.mixAll] gives.
func (x *Index) build(ctx context.Context, f *file, q projection.Query, first func(body) (state, error)) error {
	if err := f.Script(emptyTables); err != nil {
		return err
	}
	err := f.Load(func(rows *sqlitefile.Loader) error {
		return x.mixAll(ctx, q, first, func(b body, s state) error {
			rows.Add("INSERT OR FAIL INTO states VALUES (...)", b.vessel, b.label, s.at.tick, s.at.seq, s.encoded)
			return rows.Err()
		})
	})
	if err != nil {
		return err
	}
	return f.Script(indexStates)
}

// empty is the state of each body when a ledger begins.
func empty(body) (state, error) { return state{}, nil }

// mixAll gives the states after each movement that q chooses. Each body starts with what first gives.
func (x *Index) mixAll(ctx context.Context, q projection.Query, first func(body) (state, error), each func(body, state) error) error {
	// Encoded, a cellar takes a fraction of the memory, and gives the collector no pointers to follow.
	states, said := map[body]state{}, time.Now()
	latest := func(b body) (state, error) {
		if s, met := states[b]; met {
			return s, nil
		}
		return first(b)
	}
	return movement.Each(ctx, x.store, q, func(m *movement.Movement) error {
		if time.Since(said) > progressEvery {
			slog.Info("working out compositions", "reached", m.EventTime.Format(time.DateOnly))
			said = time.Now()
		}
		bodies := bodiesOf(m.Postings)
		c, err := cellarOf(bodies, latest)
		if err != nil {
			return err
		}
		c.mix(m)
		for _, b := range bodies {
			s := state{momentOf(m), c[b].encode()}
			states[b] = s
			if err := each(b, s); err != nil {
				return err
			}
		}
		return nil
	})
}

// follow takes in the events after one seq and up to another. New, late and
// reversed movements are all alike to it: each is mixed where it belongs in
// time, and so is every later one whose vessels it has changed.
func (x *Index) follow(ctx context.Context, after, upTo int64) error {
	patience := max(x.leastPatience, after/4)
	if after == 0 || upTo-after > patience {
		return errFarBehind
	}
	due, m := newAgenda(false), &movement.Movement{}
	err := x.store.Since(after, func(entry projection.Entry) (err error) {
		switch {
		case len(entry.Postings) == 0 || entry.Seq > upTo:
		case entry.Reverses != nil && !m.Spans(*entry.Reverses):
			m, err = movement.Load(x.store, *entry.Reverses, upTo)
		case entry.Reverses == nil && !m.Spans(entry.Seq):
			m, err = movement.Of(x.store, entry, upTo)
		}
		if err == nil {
			due.add(momentOf(m))
		}
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return err
	}
	t := &timeline{store: x.store, file: x.file, upTo: upTo}
	return due.each(ctx, func(at moment) error {
		patience--
		if patience < 0 {
			return errFarBehind // An old event has reached much of the cellar.
		}
		return t.remix(at, due)
	})
}

// remix mixes one movement. For each body that it leaves otherwise than the
// file had it, the next movement falls due.
func (t *timeline) remix(at moment, due *agenda) error {
	m, err := movement.Load(t.store, at.seq, t.upTo)
	if err != nil {
		return err
	}
	c, err := t.cellarBefore(bodiesOf(m.Postings), at)
	if err != nil {
		return err
	}
	c.mix(m)
	for _, b := range bodiesOf(m.Postings, m.Undone) {
		held, stands := c[b]
		encoded := held.encode()
		old, err := t.file.at(b, at)
		if err != nil {
			return err
		} else if stands == old.exists() && (!stands || bytes.Equal(old.encoded, encoded)) {
			continue
		}
		next, err := t.file.following(b, at)
		due.add(next)
		switch {
		case err != nil:
		case stands:
			err = t.file.save(b, at, encoded)
		default:
			err = t.file.forget(b, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

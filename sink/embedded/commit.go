package embedded

import (
	"bytes"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

const (
	// memoryBytes is how much of an open commit is kept in memory. The rest
	// waits in temporary tables, which are private to the connection, take no
	// lock on the ledger and vanish with the process.
	memoryBytes = 16 << 20
	// rowBytes is about what a row takes in memory besides its contents.
	rowBytes = 128
	// statementRows spreads the driver's cost per statement over many rows.
	statementRows = 64
)

// commit is what has been appended and is not in the ledger yet.
type commit struct {
	conn     *sql.Conn
	records  []ledger.Record
	entries  map[string][]byte
	outcomes map[string][]byte
	size     int
	spilled  bool
}

func newCommit(conn *sql.Conn) *commit {
	return &commit{conn: conn, entries: map[string][]byte{}, outcomes: map[string][]byte{}}
}

func (c *commit) add(ctx context.Context, batch sink.Batch) error {
	for _, outcome := range batch.Outcomes {
		if err := c.answer(ctx, outcome); err != nil {
			return err
		}
	}
	c.records = append(c.records, batch.Records...)
	for _, record := range batch.Records {
		c.size += rowBytes + len(record.Data())
	}
	for _, entry := range batch.Entries {
		c.entries[entry.Key] = bytes.Clone(entry.Value)
		c.size += rowBytes + len(entry.Key) + len(entry.Value)
	}
	if c.size < memoryBytes {
		return nil
	}
	return transact(ctx, c.conn, deferred, func() error { return c.spill(ctx) })
}

func (c *commit) answer(ctx context.Context, outcome sink.Outcome) error {
	var answered bool
	if err := c.conn.QueryRowContext(ctx, "SELECT count(*) FROM outcomes WHERE key = ?", blob(outcome.Key)).Scan(&answered); err != nil {
		return err
	}
	if answered || c.outcomes[outcome.Key] != nil {
		return rules.AnsweredTwice(outcome.Key)
	}
	c.outcomes[outcome.Key] = rules.Present(outcome.Body)
	return nil
}

// spill moves the events and entries from memory to the temporary tables.
func (c *commit) spill(ctx context.Context) error {
	c.spilled = true
	_, err := c.conn.ExecContext(ctx, `
		CREATE TEMP TABLE IF NOT EXISTS open_events (seq INTEGER PRIMARY KEY, data BLOB);
		CREATE TEMP TABLE IF NOT EXISTS open_state (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID`)
	if err != nil {
		return err
	}
	puts, deletes := pairs(c.entries)
	err = c.run(ctx,
		bulk{"INSERT INTO open_events VALUES %s", c.eventPairs()},
		bulk{"INSERT OR REPLACE INTO open_state VALUES %s", append(puts, deletes...)})
	c.forget()
	return err
}

// write puts the commit into the ledger, within the caller's transaction.
func (c *commit) write(ctx context.Context) error {
	if c.spilled {
		_, err := c.conn.ExecContext(ctx, `
			INSERT INTO events SELECT seq, data FROM open_events ORDER BY seq;
			INSERT OR REPLACE INTO state SELECT key, value FROM open_state WHERE value IS NOT NULL;
			DELETE FROM state WHERE key IN (SELECT key FROM open_state WHERE value IS NULL)`)
		if err != nil {
			return err
		}
	}
	puts, deletes := pairs(c.entries)
	outcomes, _ := pairs(c.outcomes)
	return c.run(ctx,
		bulk{"INSERT INTO events VALUES %s", c.eventPairs()},
		bulk{"INSERT OR REPLACE INTO state VALUES %s", puts},
		bulk{"DELETE FROM state WHERE key IN (SELECT column1 FROM (VALUES %s))", deletes},
		bulk{"INSERT INTO outcomes VALUES %s", outcomes},
		bulk{"DELETE FROM inbox WHERE key IN (SELECT column1 FROM (VALUES %s))", outcomes})
}

// reset empties the commit.
func (c *commit) reset(ctx context.Context) error {
	c.forget()
	clear(c.outcomes)
	if !c.spilled {
		return nil
	}
	c.spilled = false
	// Setting temp_store anew deletes the temporary file, where DROP TABLE would keep its space.
	_, err := c.conn.ExecContext(ctx, "PRAGMA temp_store = MEMORY; PRAGMA temp_store = FILE")
	return err
}

func (c *commit) forget() {
	clear(c.records)
	clear(c.entries)
	c.records, c.size = c.records[:0], 0
}

// bulk is a statement with %s for a list of rows, and two arguments for each row.
type bulk struct {
	statement string
	args      []any
}

func (c *commit) run(ctx context.Context, bulks ...bulk) error {
	for _, b := range bulks {
		// All the full statements are the same, and are prepared once.
		full := len(b.args) - len(b.args)%(2*statementRows)
		for _, args := range [][]any{b.args[:full], b.args[full:]} {
			if err := c.repeat(ctx, b.statement, args); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *commit) repeat(ctx context.Context, statement string, args []any) error {
	rows := min(len(args)/2, statementRows)
	if rows == 0 {
		return nil
	}
	prepared, err := c.conn.PrepareContext(ctx, strings.Replace(statement, "%s", strings.Repeat(",(?,?)", rows)[1:], 1))
	if err != nil {
		return err
	}
	defer prepared.Close()
	for ; len(args) > 0; args = args[2*rows:] {
		if _, err := prepared.ExecContext(ctx, args[:2*rows]...); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) eventPairs() []any {
	args := make([]any, 0, 2*len(c.records))
	for _, record := range c.records {
		args = append(args, record.Head().Seq, record.Data())
	}
	return args
}

// pairs lists the keys that have a value and those that have none, each in the
// order of the table's pages.
func pairs(values map[string][]byte) (with, without []any) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if value := values[key]; value != nil {
			with = append(with, blob(key), value)
		} else {
			without = append(without, blob(key), nil)
		}
	}
	return with, without
}

// blob is a key as it is stored: any bytes, where TEXT would have to be UTF-8.
func blob(key string) []byte { return append([]byte{}, key...) }

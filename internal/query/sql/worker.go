package sql

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
)

// workerFlag is the whole command line of a process that answers one query.
const workerFlag = "--sql-worker"

// job is what a worker reads on its standard input.
type job struct {
	URI   string
	Query Query
}

// message is what it writes: one for each row, and a last one with the columns or the failure.
type message struct {
	Row     []value
	Columns []string
	Failure string
	Mistake bool
}

func (m message) err() error {
	switch {
	case m.Failure == "":
		return nil
	case m.Failure == ErrRows.Error():
		return ErrRows
	case m.Failure == ErrMemory.Error():
		return ErrMemory
	case m.Mistake:
		return mistake.Wrong("%s", m.Failure)
	}
	return errors.New(m.Failure)
}

// Work answers a query and exits, if [Run] started this process. Otherwise it does
// nothing. A program that calls Run must call it first of all.
func Work() {
	if !slices.Equal(os.Args[1:], []string{workerFlag}) {
		return
	}
	out := bufio.NewWriter(os.Stdout)
	messages := gob.NewEncoder(out)
	var last message
	var j job
	err := gob.NewDecoder(os.Stdin).Decode(&j)
	if err == nil {
		// Whoever asked ends it before this, unless that was itself killed.
		time.AfterFunc(j.Query.Limits.Time+time.Second, func() { os.Exit(1) })
		last.Columns, err = j.run(func(row []value) error { return messages.Encode(message{Row: row}) })
	}
	if err != nil {
		last.Failure, last.Mistake = err.Error(), mistake.Is(err)
	}
	if errors.Join(messages.Encode(last), out.Flush()) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func (j job) run(send func([]value) error) (columns []string, err error) {
	if !countMemory() {
		return nil, errors.New("SQLite was in use before a limit could be put on its memory, so no query is run; please report this")
	}
	c, err := connect(j.URI)
	defer c.close()
	if err == nil {
		err = c.confine()
	}
	if err != nil {
		return nil, fmt.Errorf("opening the projection: %w; try `cellar rebuild`", err)
	}
	limits := j.Query.Limits
	used := c.limitMemory(limits.Bytes)
	if err := c.compile(j.Query); err != nil {
		return nil, c.explain(err)
	}
	columns = distinct(c.columns())
	for rows, sent := 0, int64(0); ; rows++ {
		row, size, err := c.next()
		sent += size
		switch {
		case row == nil:
			return columns, c.explain(err)
		case rows == limits.Rows:
			return nil, ErrRows
		case sent+used() > limits.Bytes:
			return nil, ErrMemory
		}
		if err := send(row); err != nil {
			return nil, err
		}
	}
}

// confine makes the views, and takes away all but reading. What would be temporary
// files stays in memory, under its limit.
func (c *connection) confine() error {
	err := c.script("PRAGMA busy_timeout = 5000; PRAGMA temp_store = MEMORY;" + projection.Views + "PRAGMA query_only = ON")
	c.limit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	c.limit(sqlite3.SQLITE_LIMIT_LENGTH, maxValue)
	// SQLite would take a mistyped "column" for a text.
	return errors.Join(err, c.switchOff(sqlite3.SQLITE_DBCONFIG_DQS_DML))
}

// distinct numbers the names that come again, so that JSON loses no column.
func distinct(names []string) []string {
	taken := map[string]bool{}
	for i, name := range names {
		for n := 2; taken[names[i]]; n++ {
			names[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[names[i]] = true
	}
	return names
}

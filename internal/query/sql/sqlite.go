package sql

import (
	"errors"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// countMemory has SQLite count its memory, without which it keeps to no limit. It
// succeeds only before SQLite's first use.
func countMemory() bool {
	tls := libc.NewTLS()
	defer tls.Close()
	arguments := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, arguments)
	return sqlite3.Xsqlite3_config(tls, sqlite3.SQLITE_CONFIG_MEMSTATUS, arguments) == sqlite3.SQLITE_OK
}

// failure is an error of SQLite.
type failure struct {
	code    int32
	message string
}

func (f failure) Error() string { return f.message }

// connection is a read-only connection with at most one statement.
type connection struct {
	tls           *libc.TLS
	db, statement uintptr
	// out has room for the two pointers that a call may give back.
	out uintptr
	// allocated is freed by close.
	allocated []uintptr
}

const pointerRoom = 8

// connect returns a connection to close even if it fails.
func connect(uri string) (*connection, error) {
	c := &connection{tls: libc.NewTLS()}
	c.out = c.keep(libc.Xcalloc(c.tls, 2, pointerRoom))
	code := sqlite3.Xsqlite3_open_v2(c.tls, c.text(uri), c.out, sqlite3.SQLITE_OPEN_READONLY|sqlite3.SQLITE_OPEN_URI|sqlite3.SQLITE_OPEN_NOMUTEX, 0)
	c.db = libc.AtomicLoadPUintptr(c.out)
	return c, c.check(code)
}

func (c *connection) close() {
	sqlite3.Xsqlite3_finalize(c.tls, c.statement)
	sqlite3.Xsqlite3_close_v2(c.tls, c.db)
	for _, p := range c.allocated {
		libc.Xfree(c.tls, p)
	}
	c.tls.Close()
}

func (c *connection) keep(p uintptr) uintptr {
	if p == 0 {
		panic(errors.New("out of memory")) // As it is for any allocation in Go.
	}
	c.allocated = append(c.allocated, p)
	return p
}

func (c *connection) text(text string) uintptr {
	p, _ := libc.CString(text) // It fails only with 0.
	return c.keep(p)
}

func (c *connection) check(code int32) error {
	if code == sqlite3.SQLITE_OK || code == sqlite3.SQLITE_ROW || code == sqlite3.SQLITE_DONE {
		return nil
	}
	return failure{code & 0xff, libc.GoString(sqlite3.Xsqlite3_errmsg(c.tls, c.db))}
}

func (c *connection) script(statements string) error {
	return c.check(sqlite3.Xsqlite3_exec(c.tls, c.db, c.text(statements), 0, 0, 0))
}

func (c *connection) limit(what, to int32) { sqlite3.Xsqlite3_limit(c.tls, c.db, what, to) }

func (c *connection) switchOff(option int32) error {
	return c.check(sqlite3.Xsqlite3_db_config(c.tls, c.db, option, c.keep(libc.NewVaList(int32(0), uintptr(0)))))
}

// limitMemory lets the process's SQLite take so many more bytes. Used gives how many it has taken.
func (c *connection) limitMemory(more int64) (used func() int64) {
	before := sqlite3.Xsqlite3_memory_used(c.tls)
	sqlite3.Xsqlite3_hard_heap_limit64(c.tls, before+more)
	return func() int64 { return sqlite3.Xsqlite3_memory_used(c.tls) - before }
}

// prepare compiles the first statement of a text, and returns the rest.
func (c *connection) prepare(text string) (rest string, err error) {
	sqlite3.Xsqlite3_finalize(c.tls, c.statement)
	code := sqlite3.Xsqlite3_prepare_v2(c.tls, c.db, c.text(text), -1, c.out, c.out+pointerRoom)
	c.statement = libc.AtomicLoadPUintptr(c.out)
	if err := c.check(code); err != nil {
		return "", err
	}
	return libc.GoString(libc.AtomicLoadPUintptr(c.out + pointerRoom)), nil
}

func (c *connection) onlyReads() bool { return sqlite3.Xsqlite3_stmt_readonly(c.tls, c.statement) != 0 }

// parameters returns the statement's, as they are written. A bare ? has no name.
func (c *connection) parameters() []string {
	names := make([]string, sqlite3.Xsqlite3_bind_parameter_count(c.tls, c.statement))
	for i := range names {
		names[i] = libc.GoString(sqlite3.Xsqlite3_bind_parameter_name(c.tls, c.statement, int32(i+1)))
	}
	return names
}

// bind gives one of the parameters a value. Any other type leaves it NULL.
func (c *connection) bind(index int, value any) error {
	switch i := int32(index + 1); value := value.(type) {
	case int64:
		return c.check(sqlite3.Xsqlite3_bind_int64(c.tls, c.statement, i, value))
	case float64:
		return c.check(sqlite3.Xsqlite3_bind_double(c.tls, c.statement, i, value))
	case string:
		return c.check(sqlite3.Xsqlite3_bind_text(c.tls, c.statement, i, c.text(value), int32(len(value)), 0))
	}
	return nil
}

func (c *connection) columns() []string {
	names := make([]string, sqlite3.Xsqlite3_column_count(c.tls, c.statement))
	for i := range names {
		names[i] = libc.GoString(sqlite3.Xsqlite3_column_name(c.tls, c.statement, int32(i)))
	}
	return names
}

// next returns the next row and about how many bytes it takes, or nil after the last.
func (c *connection) next() (row []value, size int64, err error) {
	if code := sqlite3.Xsqlite3_step(c.tls, c.statement); code != sqlite3.SQLITE_ROW {
		return nil, 0, c.check(code)
	}
	row = make([]value, sqlite3.Xsqlite3_column_count(c.tls, c.statement))
	for i := range int32(len(row)) {
		v := &row[i]
		v.Type = sqlite3.Xsqlite3_column_type(c.tls, c.statement, i)
		switch v.Type {
		case sqlite3.SQLITE_INTEGER:
			v.Integer = sqlite3.Xsqlite3_column_int64(c.tls, c.statement, i)
		case sqlite3.SQLITE_FLOAT:
			v.Float = sqlite3.Xsqlite3_column_double(c.tls, c.statement, i)
		case sqlite3.SQLITE_TEXT, sqlite3.SQLITE_BLOB:
			p := sqlite3.Xsqlite3_column_blob(c.tls, c.statement, i)
			if code := sqlite3.Xsqlite3_errcode(c.tls, c.db); p == 0 && code == sqlite3.SQLITE_NOMEM {
				return nil, 0, c.check(code)
			}
			v.Text = string(libc.GoBytes(p, int(sqlite3.Xsqlite3_column_bytes(c.tls, c.statement, i))))
			size += int64(len(v.Text))
		}
	}
	return row, size + 32*int64(len(row)+1), nil
}

// value is one of a row, in a form that can go to another process.
type value struct {
	Type    int32
	Integer int64
	Float   float64
	Text    string
}

func (v value) plain() any {
	switch v.Type {
	case sqlite3.SQLITE_INTEGER:
		return v.Integer
	case sqlite3.SQLITE_FLOAT:
		return v.Float
	case sqlite3.SQLITE_TEXT:
		return v.Text
	case sqlite3.SQLITE_BLOB:
		return []byte(v.Text)
	}
	return nil
}

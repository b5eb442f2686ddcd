package mysql

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

// Error codes that go-mysql has no name for.
const (
	codeConnectionKilled = 1927 // MariaDB
	codeTLSRequired      = 3159
	codeSessionKilled    = 3169 // MySQL
	codeIdleTooLong      = 4031 // MySQL
)

// errAstray says that the connections of a stream do not agree about the log.
var errAstray = errors.New("the binlog is not where the server says it is")

func gap(format string, args ...any) error {
	return &capture.GapError{Cause: fmt.Sprintf(format, args...)}
}

func isGap(err error) bool {
	_, is := errors.AsType[*capture.GapError](err)
	return is
}

// errorCode returns the server's code for an error, or zero.
func errorCode(err error) uint16 {
	if fromServer, ok := errors.AsType[*mysql.MyError](err); ok {
		return fromServer.Code
	}
	return 0
}

// isConnectionLost reports whether another connection may well do better.
func isConnectionLost(err error) bool {
	switch errorCode(err) {
	case mysql.ER_CON_COUNT_ERROR, mysql.ER_TOO_MANY_USER_CONNECTIONS, mysql.ER_USER_LIMIT_REACHED, mysql.ER_SERVER_SHUTDOWN,
		mysql.ER_QUERY_INTERRUPTED, mysql.ER_NET_READ_ERROR, mysql.ER_NET_READ_INTERRUPTED, mysql.ER_NET_ERROR_ON_WRITE,
		mysql.ER_NET_WRITE_INTERRUPTED, mysql.ER_UNKNOWN_ERROR, codeConnectionKilled, codeSessionKilled, codeIdleTooLong:
		return true
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, mysql.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, errAstray)
}

// unreadable reports whether the server could not send its log, or sent nonsense.
func unreadable(err error) bool {
	return errorCode(err) == mysql.ER_MASTER_FATAL_ERROR_READING_BINLOG || errors.Is(err, binlog.ErrDamaged)
}

func denied(err error) bool {
	switch errorCode(err) {
	case mysql.ER_ACCESS_DENIED_ERROR, mysql.ER_DBACCESS_DENIED_ERROR, mysql.ER_TABLEACCESS_DENIED_ERROR,
		mysql.ER_COLUMNACCESS_DENIED_ERROR, mysql.ER_SPECIFIC_ACCESS_DENIED_ERROR:
		return true
	}
	return false
}

// needing adds the grant to the error of a user who lacks a right.
func (c *conn) needing(right, on string, err error) error {
	if !denied(err) {
		return err
	}
	return fmt.Errorf("the source's user lacks %s: run %s (%w)", right, c.grant(right, on), err)
}

// explain words a failure to connect.
func (a address) explain(err error) error {
	if fromServer, ok := errors.AsType[*mysql.MyError](err); ok {
		err = fromServer // without the library's account of how it got there
	}
	fix := "check the URL's host and port, and that the server is running"
	switch text := err.Error(); {
	case errorCode(err) == codeTLSRequired:
		fix = "add ssl-mode=REQUIRED to the URL"
	case denied(err):
		fix = "check the URL's user and password, and that the user may connect from this host"
	case errorCode(err) == mysql.ER_HOST_NOT_PRIVILEGED:
		fix = "create the user for this host"
	case strings.Contains(text, "x509:"), strings.Contains(text, "tls:"), strings.Contains(text, "TLS"):
		fix = "check the URL's ssl-mode and ssl-ca against the server's certificate"
	}
	return fmt.Errorf("connect to %s as %s: %w; %s", a.host, a.user, err, fix)
}

// preferContextError gives the context's error in place of the broken connection that it caused.
func preferContextError(ctx context.Context, err *error) {
	if *err != nil && ctx.Err() != nil {
		*err = ctx.Err()
	}
}

var errSeveralServers = errors.New("the URL leads to several servers in turn: point it at one server, not at a load balancer")

func errFiltered(database string) error {
	return gap("binlog-do-db or binlog-ignore-db keeps database %s out of the binlog: %s", database, fixFilter)
}

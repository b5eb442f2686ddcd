package mysql

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"
)

// An open stream holds two named locks, which guard no table and end with its
// session. The ledger's says which stream is the writer's. The site's tells Detach
// that some stream is open.

var errDisplaced = errors.New("another process has taken over this ledger's stream: run only one bridge for a ledger")

func (s *Source) lockName(ledger string) string {
	digest := sha256.Sum256([]byte(strings.Join([]string{s.address.database, s.site, ledger}, "\x00")))
	return fmt.Sprintf("'cellar:%x'", digest[:16])
}

func (s *Source) siteLock() string { return s.lockName("*") }

// claim takes the ledger's lock for c. A new stream, whose former session is zero,
// ends whichever session has it. One that reconnects ends only its own former one,
// so that the displaced never displace their successor.
func (s *Source) claim(c *conn, former uint32) error {
	lock := s.lockName(s.ledger)
	for range 5 {
		row, err := c.queryRow(fmt.Sprintf("SELECT GET_LOCK(%s, 0), IS_USED_LOCK(%[1]s)", lock))
		if errorCode(err) == mysql.ER_NOT_SUPPORTED_YET { // Galera
			return nil
		} else if err != nil {
			return err
		}
		holder := number(row[1])
		switch {
		case row[0] == "1":
			return nil
		case holder == 0:
			continue
		case former != 0 && holder != uint64(former):
			return errDisplaced
		}
		// A user needs no right to end their own sessions, and we have none to end others'.
		if err := c.exec(fmt.Sprintf("KILL %d", holder)); err != nil && errorCode(err) != mysql.ER_NO_SUCH_THREAD {
			return fmt.Errorf("displace the stream in session %d: %w; stop the other bridge", holder, err)
		}
		if row, err = c.queryRow(fmt.Sprintf("SELECT GET_LOCK(%s, 2)", lock)); err != nil || row[0] == "1" {
			return err
		}
	}
	return errDisplaced
}

// mark takes the site's lock, unless the stream of another ledger has it.
func (s *Source) mark(c *conn) error {
	if err := c.exec("DO GET_LOCK(" + s.siteLock() + ", 0)"); errorCode(err) != mysql.ER_NOT_SUPPORTED_YET {
		return err
	}
	return nil
}

func (s *Source) refuseIfClaimed(c *conn) error {
	// The wait is for a session that has just been cut.
	row, err := c.queryRow(fmt.Sprintf("SELECT GET_LOCK(%s, 1) AND IS_FREE_LOCK(%s)", s.siteLock(), s.lockName(s.ledger)))
	switch {
	case errorCode(err) == mysql.ER_NOT_SUPPORTED_YET:
		return nil
	case err == nil && row[0] != "1":
		return fmt.Errorf("a stream of site %s is still open: stop the bridge first", s.site)
	}
	return err
}

package mysql

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// giveUpAfter is how long a stream that someone is waiting for does without its server.
const giveUpAfter = 30 * time.Second

// A link is a stream's two connections, and its place, from which both can be made again.
type link struct {
	source   *Source
	progress *progress
	claims   bool // an audit's link does not
	// life ends the connections.
	life context.Context
	end  context.CancelFunc

	control *conn // holds the claim, and asks where the log ends
	reader  *logReader
	session uint32 // the id of the last control connection with the claim

	// recheck is owed to the next batch with a checkpoint.
	recheck bool
	// moved says that the link has had to find its place by GTIDs.
	moved bool
	// stumbled is the position after which the log last proved unreadable.
	stumbled    string
	reconnected time.Time
}

// during runs f, and ends the link if ctx ends meanwhile.
func (l *link) during(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, l.end)
	err := f()
	if !stop() {
		return ctx.Err()
	}
	return err
}

func (l *link) connect() (err error) {
	if l.control, err = l.source.connect(l.life); err != nil {
		return err
	}
	if l.claims {
		if err := l.source.claim(l.control, l.session); err != nil {
			return err
		}
		l.session = l.control.GetConnectionID()
		if err := l.source.mark(l.control); err != nil {
			return err
		}
	}
	was := l.progress.Server
	reader, moved, err := l.source.locate(l.life, l.control, l.progress)
	if err != nil {
		return err
	}
	l.reader = reader
	if moved {
		// A replica may have drifted from its primary, whatever its GTIDs say.
		l.moved, l.recheck = true, true
		l.source.log.Info("found the position by its GTIDs", "position", l.progress.position(), "was", was, "now", l.progress.Server)
	}
	return nil
}

func (l *link) disconnect() {
	if l.reader != nil {
		l.reader.close()
	}
	if l.control != nil {
		l.control.close()
	}
	l.reader, l.control = nil, nil
}

// reconnect makes the connections anew, which also finds out if the log has gone.
func (l *link) reconnect(cause error) error {
	if err := l.life.Err(); err != nil {
		return err
	}
	if position := l.progress.position(); unreadable(cause) {
		if l.stumbled == position {
			return gap("the binlog cannot be read after %s in %s: %v", position, l.progress.File, cause)
		}
		l.stumbled = position
	}
	l.source.log.Warn("lost the connection to the source", "error", cause)
	// A server that lets us in only to drop us again must not be hammered.
	select {
	case <-time.After(time.Until(l.reconnected.Add(500 * time.Millisecond))):
	case <-l.life.Done():
	}
	l.reconnected = time.Now()

	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 3*time.Second
	var patience time.Duration // for ever
	if l.source.giveUp {
		patience = giveUpAfter
	}
	_, err := backoff.Retry(l.life, func() (none struct{}, err error) {
		l.disconnect()
		if err = l.connect(); err != nil && !isConnectionLost(err) {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
	switch {
	case isConnectionLost(err):
		return fmt.Errorf("the source has been out of reach for %s: %w", patience, err)
	case err == nil:
		l.source.log.Info("the connection to the source is back", "position", l.progress.position())
	}
	return err
}

// poll asks where the log ends.
func (l *link) poll() (logEnd, error) {
	end, err := l.control.logEnd()
	// The dump may already have been told of a file that is still being opened.
	reset := err == nil && end.Before(l.reader.At) && l.reader.At != startOf(l.reader.At.File)
	if reset || errors.Is(err, errNoLog) {
		return end, errAstray
	}
	return end, err
}

package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const writeTimeout = 10 * time.Second

var errWoken = errors.New("woken")

// link is a replication connection that is streaming. Whoever wants a message
// reads the socket, so nothing piles up in memory. Meanwhile a goroutine keeps
// the server from timing us out.
type link struct {
	pid      uint32
	socket   net.Conn
	frontend *pgproto3.Frontend

	received atomic.Uint64 // an LSN
	// confirmed is passed on only once trusted is set: until the log has proved
	// to be ours, moving the slot would destroy the evidence.
	confirmed *confirmation
	trusted   atomic.Bool

	writing sync.Mutex
	flushed lsn // the last confirmation sent

	// watched is the Done of the context whose end wakes the link, until unwatch is called.
	watched <-chan struct{}
	unwatch func() bool

	stop  context.CancelCauseFunc
	ctx   context.Context // ends with the link, and says why
	beats sync.WaitGroup
}

// confirmation is how far a slot may move. It outlives a link.
type confirmation struct {
	position atomic.Uint64
	raised   chan struct{}
}

func newConfirmation() *confirmation { return &confirmation{raised: make(chan struct{}, 1)} }

func (c *confirmation) raise(to lsn) {
	for old := c.position.Load(); old < uint64(to); old = c.position.Load() {
		if c.position.CompareAndSwap(old, uint64(to)) {
			select {
			case c.raised <- struct{}{}:
			default:
			}
		}
	}
}

// startLink streams a slot from where it was last confirmed. If that works, the
// link takes over srv.sender.
func startLink(ctx context.Context, srv *server, slot, publication string, confirmed *confirmation) (*link, error) {
	err := pglogrepl.StartReplication(ctx, srv.sender, slot, 0, pglogrepl.StartReplicationOptions{
		PluginArgs: []string{"proto_version '1'", "publication_names '" + publication + "'"},
	})
	if err != nil {
		return nil, fmt.Errorf("read replication slot %s: %w", slot, err)
	}
	conn, err := srv.sender.Hijack()
	if err != nil {
		return nil, err
	}
	srv.sender = nil
	l := &link{pid: conn.PID, socket: conn.Conn, frontend: conn.Frontend, confirmed: confirmed, unwatch: func() bool { return false }}
	l.ctx, l.stop = context.WithCancelCause(context.WithoutCancel(ctx))

	interval := time.Second
	if timeout := srv.settings.SenderTimeout; timeout > 0 {
		interval = min(interval, timeout/4)
	}
	l.beats.Go(func() { l.sendStatusEvery(interval) })
	return l, nil
}

// receive returns the next message, which is valid until the next call, or errWoken.
func (l *link) receive() ([]byte, error) {
	for {
		message, err := l.frontend.Receive()
		if err != nil {
			if cause := context.Cause(l.ctx); cause != nil {
				return nil, cause
			}
			if errors.Is(err, os.ErrDeadlineExceeded) {
				_ = l.socket.SetReadDeadline(time.Time{}) // If the socket is closed, the next read says so.
				return nil, errWoken
			}
			return nil, transientError{err}
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			return message.Data, nil
		case *pgproto3.ErrorResponse:
			return nil, pgconn.ErrorResponseToPgError(message)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			return nil, transientError{errors.New("the server is shutting down")}
		}
	}
}

// wake makes receive return, now or when it would next wait.
func (l *link) wake() { _ = l.socket.SetReadDeadline(time.Unix(1, 0)) }

// wakeWhenDone has the end of a context wake the link, in place of any other's. A backlog
// is read with the same one throughout, and watching it anew for each transaction is dear.
func (l *link) wakeWhenDone(ctx context.Context) {
	if ctx.Done() != l.watched {
		l.unwatch()
		l.watched, l.unwatch = ctx.Done(), context.AfterFunc(ctx, l.wake)
	}
}

// fail ends the link, and makes receive return the cause.
func (l *link) fail(cause error) {
	l.stop(cause)
	_ = l.socket.Close()
}

func (l *link) close() {
	l.unwatch()
	l.fail(net.ErrClosed)
	l.beats.Wait()
}

func (l *link) sendStatusEvery(interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-l.confirmed.raised:
			l.report(false)
		case <-ticker.C:
			// The answer says how far the server has got through log that is not ours.
			l.report(true)
		}
	}
}

// report sends a status update. Its flush position is zero unless there is
// something new to confirm: the server then goes by the write position when it
// shuts down, and does not wait for the ledger. pglogrepl cannot send that, as
// it replaces a zero with the write position, which would confirm too much.
//
// A failed write is left for the reader to find, after the server's last words.
func (l *link) report(wantReply bool) {
	l.writing.Lock()
	defer l.writing.Unlock()
	var flush lsn
	if confirmed := lsn(l.confirmed.position.Load()); l.trusted.Load() && confirmed > l.flushed {
		flush, l.flushed = confirmed, confirmed
	}
	status := []byte{pglogrepl.StandbyStatusUpdateByteID}
	for _, field := range []uint64{l.received.Load(), uint64(flush), uint64(flush), uint64(time.Now().UnixMicro() - epochMicros)} {
		status = binary.BigEndian.AppendUint64(status, field)
	}
	status = append(status, 0)
	if wantReply {
		status[len(status)-1] = 1
	}
	l.write(&pgproto3.CopyData{Data: status})
}

// leave sends the last confirmation, and asks the server to end the connection after it.
func (l *link) leave() {
	l.report(false)
	l.writing.Lock()
	defer l.writing.Unlock()
	l.write(&pgproto3.Terminate{})
}

func (l *link) write(message pgproto3.FrontendMessage) {
	encoded, _ := message.Encode(nil) // Only a huge message fails.
	_ = l.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := l.socket.Write(encoded); errors.Is(err, os.ErrDeadlineExceeded) {
		l.fail(err)
	}
}

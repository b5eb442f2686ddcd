package postgres

import (
	"context"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// breather is how long a busy sender's messages are left to gather.
	breather = time.Millisecond
	// busyBytes is how much must come without a lull of that length for it to count as busy.
	busyBytes = 8 << 10
)

// batchingSocket reads a busy sender in gulps. The server writes each row by itself,
// and a reader that is waiting for it makes every write a packet and a wake-up,
// which cost the server more than decoding does. A lone transaction is not delayed.
type batchingSocket struct {
	net.Conn
	// run counts the bytes since the last lull or breather.
	run     int
	drained bool
}

// withBatching goes beneath TLS, whose reads say nothing of what the socket holds.
func withBatching(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &batchingSocket{Conn: conn}, nil
	}
}

func (s *batchingSocket) Read(into []byte) (int, error) {
	if s.drained && s.run >= busyBytes {
		time.Sleep(breather)
		s.run = 0
	}
	began := time.Now()
	n, err := s.Conn.Read(into)
	if time.Since(began) >= breather {
		s.run = 0
	}
	s.run, s.drained = s.run+n, n < len(into)
	return n, err
}

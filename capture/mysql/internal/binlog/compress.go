package binlog

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"

	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/klauspost/compress/zstd"
)

// payload inflates one of MySQL's compressed transactions, an event at a time.
type payload struct {
	events io.Reader // nil between transactions
	zstd   *zstd.Decoder
	event  bytes.Buffer
}

func (p *payload) open(body []byte) (err error) {
	c := Cursor{Rest: body}
	method := replication.NONE
	for field := c.Packed(); field != replication.OTW_PAYLOAD_HEADER_END_MARK; field = c.Packed() {
		value := Cursor{Rest: c.Bytes(c.Packed())}
		if field == replication.OTW_PAYLOAD_COMPRESSION_TYPE_FIELD {
			method = value.Packed()
		}
	}
	p.events = bytes.NewReader(c.Rest)
	switch {
	case c.Err != nil || method == replication.NONE:
		return c.Err
	case method != replication.ZSTD:
		return ErrDamaged
	case p.zstd == nil:
		// At this concurrency a decoder starts no goroutine, and needs no Close.
		if p.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)); err != nil {
			return err
		}
	}
	err = p.zstd.Reset(p.events)
	p.events = p.zstd
	return err
}

// next returns nil after the last event.
func (p *payload) next() ([]byte, error) {
	if p.events == nil {
		return nil, nil
	}
	p.event.Reset()
	n, err := io.CopyN(&p.event, p.events, replication.EventHeaderSize)
	if n == 0 && errors.Is(err, io.EOF) {
		p.events = nil
		return nil, nil
	}
	var header replication.EventHeader
	if err != nil || header.Decode(p.event.Bytes()) != nil {
		return nil, ErrDamaged
	}
	if _, err := io.CopyN(&p.event, p.events, int64(header.EventSize)-n); err != nil {
		return nil, ErrDamaged
	}
	return p.event.Bytes(), nil
}

// inflate undoes MariaDB's compression of an event's text or rows, or of a
// column's value. A byte of flags and the original size come first.
func inflate(data []byte) ([]byte, error) {
	const sizeBytes, bare = 0x07, 0x08
	c := Cursor{Rest: data}
	flags := c.Int(1)
	size := BigEndian(c.Bytes(flags & sizeBytes))

	var err error
	var inflater io.Reader
	if flags&bare != 0 {
		inflater = flate.NewReader(bytes.NewReader(c.Rest))
	} else if inflater, err = zlib.NewReader(bytes.NewReader(c.Rest)); err != nil {
		return nil, ErrDamaged
	}
	var plain bytes.Buffer
	if _, err := io.CopyN(&plain, inflater, int64(size)); err != nil {
		return nil, ErrDamaged
	}
	return plain.Bytes(), c.Err
}

// InflateColumn returns the value that one of MariaDB's COMPRESSED columns holds.
func InflateColumn(stored []byte) ([]byte, error) {
	switch {
	case len(stored) == 0:
		return stored, nil
	case stored[0] == 0: // too short to be worth it
		return stored[1:], nil
	}
	return inflate(stored)
}

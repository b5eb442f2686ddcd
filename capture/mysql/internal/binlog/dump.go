package binlog

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/go-mysql-org/go-mysql/client"
	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
)

// heartbeat bounds how long [Dump.Next] waits at the end of the log.
const heartbeat = 100 * time.Millisecond

// Event is an event without its checksum. Body is valid until the next is read.
type Event struct {
	Type replication.EventType
	// Time is when the event's statement began, in seconds since 1970.
	Time     uint32
	ServerID uint32
	Body     []byte

	end   uint32
	flags uint16
}

// Ignorable reports whether the server says that a reader may pass over the event.
func (e Event) Ignorable() bool { return e.flags&replication.LOG_EVENT_IGNORABLE_F != 0 }

// Dump is a connection on which a server sends its log.
type Dump struct {
	// At is the place after the last event read.
	At Place
	// Born is when the file was made, in seconds since 1970. It tells apart two
	// files that had the same name.
	Born uint32
	// Restarted says that the server made the file as it started.
	Restarted bool

	conn      *client.Conn
	packet    bytes.Buffer
	checksums bool
	payload   payload
}

// Start asks for the log from a place on. The connection is then good for nothing else.
func Start(conn *client.Conn, from Place) (*Dump, error) {
	// The first two say that we know checksums; the files still decide whether there are any.
	_, err := conn.Execute(fmt.Sprintf(`SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',
		@master_heartbeat_period = %d, @source_heartbeat_period = %[1]d, @mariadb_slave_capability = 4`, heartbeat))
	if err != nil {
		return nil, err
	}
	// A server drops a replica when another brings the same id. People number
	// theirs from the bottom, so each dump draws one from the upper half.
	serverID := rand.Uint32() | 1<<31

	request := append(make([]byte, 4), mysql.COM_BINLOG_DUMP)
	request = binary.LittleEndian.AppendUint32(request, uint32(from.Offset))
	request = binary.LittleEndian.AppendUint16(request, replication.BINLOG_DUMP_NEVER_STOP)
	request = binary.LittleEndian.AppendUint32(request, serverID)
	conn.ResetSequence()
	return &Dump{At: from, conn: conn}, conn.WritePacket(append(request, from.File...))
}

// Next returns the next event, or a heartbeat at the end of the log. It gives
// the events inside a compressed transaction in place of their wrapper.
func (d *Dump) Next() (Event, error) {
	for {
		if raw, err := d.payload.next(); err != nil {
			return Event{}, err
		} else if raw != nil {
			return parseEvent(raw)
		}
		event, err := d.receive()
		if err != nil || event.Type != replication.TRANSACTION_PAYLOAD_EVENT {
			return event, err
		}
		if err := d.payload.open(event.Body); err != nil {
			return Event{}, err
		}
	}
}

func (d *Dump) receive() (Event, error) {
	d.packet.Reset()
	if err := d.conn.ReadPacketTo(&d.packet); err != nil {
		return Event{}, err
	}
	packet := d.packet.Bytes()
	switch {
	case len(packet) == 0 || packet[0] == mysql.EOF_HEADER:
		return Event{}, io.ErrUnexpectedEOF // The server is shutting down.
	case packet[0] == mysql.ERR_HEADER:
		return Event{}, d.conn.HandleErrorPacket(bytes.Clone(packet))
	}
	return d.follow(packet[1:])
}

// follow checks an event and moves past it.
func (d *Dump) follow(raw []byte) (Event, error) {
	event, err := parseEvent(raw)
	if err != nil {
		return Event{}, err
	}
	if event.Type == replication.FORMAT_DESCRIPTION_EVENT {
		c := Cursor{Rest: event.Body}
		c.Bytes(2 + 50) // versions of the format and the server
		d.Born, d.Restarted = event.Time, c.Uint(4) != 0
		c.Bytes(len(c.Rest) - 1 - crc32.Size)
		d.checksums = c.Uint(1) == uint64(replication.BINLOG_CHECKSUM_ALG_CRC32)
		if c.Err != nil {
			return Event{}, c.Err
		}
	}
	if d.checksums {
		signed := len(raw) - crc32.Size
		if len(event.Body) < crc32.Size || crc32.ChecksumIEEE(raw[:signed]) != binary.LittleEndian.Uint32(raw[signed:]) {
			return Event{}, ErrDamaged
		}
		event.Body = event.Body[:len(event.Body)-crc32.Size]
	}

	switch event.Type {
	case replication.ROTATE_EVENT:
		c := Cursor{Rest: event.Body}
		d.At.Offset = c.Uint(8)
		d.At.File = string(c.Rest)
		return event, c.Err
	case replication.HEARTBEAT_EVENT, replication.HEARTBEAT_LOG_EVENT_V2:
		return event, nil
	}
	if event.end == 0 { // The server made the event up for this connection.
		return event, nil
	}
	// Headers hold 32 bits of an offset, and a large transaction can take a file past that.
	if step := event.end - uint32(d.At.Offset); step < math.MaxInt32 {
		d.At.Offset += uint64(step)
	}
	return event, nil
}

func parseEvent(raw []byte) (Event, error) {
	var header replication.EventHeader
	if header.Decode(raw) != nil || int(header.EventSize) != len(raw) {
		return Event{}, ErrDamaged
	}
	return Event{
		Type: header.EventType, Time: header.Timestamp, ServerID: header.ServerID,
		Body: raw[replication.EventHeaderSize:], end: header.LogPos, flags: header.Flags,
	}, nil
}

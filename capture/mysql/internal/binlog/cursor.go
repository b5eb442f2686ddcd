package binlog

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged is the error of an event that is cut short or fails its checksum.
var ErrDamaged = errors.New("an event is damaged")

// Cursor reads fields off the front of some bytes. Reading past their end gives
// zeros and sets Err, so that a decoder needs to check only once.
type Cursor struct {
	Rest []byte
	Err  error
}

// Bytes returns the next n bytes without copying them.
func (c *Cursor) Bytes(n int) []byte {
	if n < 0 || n > len(c.Rest) {
		c.Rest, c.Err = nil, ErrDamaged
		return nil
	}
	field := c.Rest[:n:n]
	c.Rest = c.Rest[n:]
	return field
}

// Uint reads a little-endian number of n bytes.
func (c *Cursor) Uint(n int) uint64 { return LittleEndian(c.Bytes(n)) }

// Int is Uint for sizes and counts.
func (c *Cursor) Int(n int) int { return int(c.Uint(n)) }

// Packed reads a length-encoded number.
func (c *Cursor) Packed() int {
	switch first := c.Int(1); first {
	case 0xfc:
		return c.Int(2)
	case 0xfd:
		return c.Int(3)
	case 0xfe:
		return c.Int(8)
	default:
		return first
	}
}

// LittleEndian reads a number of up to eight bytes.
func LittleEndian(b []byte) uint64 {
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}

// BigEndian reads a number of up to eight bytes.
func BigEndian(b []byte) (n uint64) {
	for _, digit := range b {
		n = n<<8 | uint64(digit)
	}
	return n
}

package value

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

var (
	null = capture.Value{Type: capture.Null}

	errNoLabel   = errors.New("it holds a member that its definition lacks")
	errMalformed = errors.New("it holds a malformed value")
)

// Codec reads the values of one column. It is not safe for concurrent use.
type Codec struct {
	column schema.Column
	decode func([]byte) string // for strings
}

// NewCodec fails for a column whose character set cannot be read.
func NewCodec(column schema.Column) (Codec, error) {
	c := Codec{column: column}
	switch {
	case column.Type != schema.Char && column.Type != schema.Text:
	case column.Charset == schema.Binary:
		c.decode = hex.EncodeToString
	default:
		c.decode = Decoder(column.Charset)
		if c.decode == nil {
			return c, fmt.Errorf("column %s has the character set %q, which cannot be read: convert it to utf8mb4",
				column.Name, column.Charset)
		}
	}
	return c, nil
}

// TypeOf returns the type of a column's values.
func TypeOf(column schema.Column) capture.Type {
	switch column.Type {
	case schema.TinyInt, schema.SmallInt, schema.MediumInt, schema.Int, schema.BigInt,
		schema.Decimal, schema.Float, schema.Double, schema.Bit, schema.Year:
		return capture.Number
	case schema.Date, schema.DateTime:
		return capture.Clock
	case schema.Timestamp:
		return capture.Instant
	}
	return capture.Text
}

func text(s string) capture.Value { return capture.Value{Type: capture.Text, Text: s} }

func unsigned(n uint64) capture.Value {
	return capture.Value{Type: capture.Number, Text: strconv.FormatUint(n, 10)}
}

// float gives the shortest decimal that reads back as the same binary number,
// which as a rule is the one that was typed.
func (c *Codec) float(f float64) capture.Value {
	bits := 64
	if c.column.Type == schema.Float {
		bits = 32
	}
	return capture.NumberValue(strconv.FormatFloat(f, 'f', -1, bits))
}

// temporal takes a date or time as the server prints it in UTC.
func (c *Codec) temporal(printed string) capture.Value {
	if strings.Contains(printed, ".") {
		printed = strings.TrimSuffix(strings.TrimRight(printed, "0"), ".")
	}
	if c.column.Type == schema.Timestamp && !strings.HasPrefix(printed, "0000") {
		printed = strings.Replace(printed, " ", "T", 1) + "Z"
	}
	return capture.Value{Type: TypeOf(c.column), Text: printed}
}

// numbered spells the types that are stored as an unsigned number.
func (c *Codec) numbered(n uint64) (capture.Value, error) {
	labels := c.column.Labels
	switch {
	case c.column.Type == schema.Enum && n == 0: // what a lax server stores for a wrong label
		return text(""), nil
	case c.column.Type == schema.Enum && n <= uint64(len(labels)):
		return text(labels[n-1]), nil
	case c.column.Type == schema.Set && n>>len(labels) == 0:
		var members []string
		for i, label := range labels {
			if n>>i&1 != 0 {
				members = append(members, label)
			}
		}
		return text(strings.Join(members, ",")), nil
	case c.column.Type == schema.Enum, c.column.Type == schema.Set:
		return null, errNoLabel
	}
	return unsigned(n), nil
}

// stored spells the types that are stored as a string of bytes.
func (c *Codec) stored(b []byte) (capture.Value, error) {
	switch c.column.Type {
	case schema.Char:
		if c.column.Charset != schema.Binary {
			return text(strings.TrimRight(c.decode(b), " ")), nil
		}
		fallthrough
	case schema.Text:
		return text(c.decode(b)), nil
	case schema.UUID:
		if len(b) != 16 {
			return null, errMalformed
		}
		return text(binlog.FormatUUID(b)), nil
	case schema.Inet4, schema.Inet6:
		address, ok := netip.AddrFromSlice(b)
		if !ok {
			return null, errMalformed
		}
		return text(address.String()), nil
	}
	return text(hex.EncodeToString(b)), nil
}

package value

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

// unpackJSON reads a document in MySQL's binary form.
func unpackJSON(b []byte) (any, error) {
	if len(b) == 0 { // what a lax server stores for NULL in a NOT NULL column
		return nil, nil
	}
	u := unpacker{budget: len(b)}
	document := u.node(b[0], b[1:])
	if u.malformed {
		return nil, errMalformed
	}
	return document, nil
}

type unpacker struct {
	budget    int // of nodes, so that offsets which overlap or loop come to an end
	malformed bool
}

func (u *unpacker) node(kind byte, b []byte) (node any) {
	u.budget--
	if u.budget < 0 {
		u.malformed = true
		return nil
	}
	c := binlog.Cursor{Rest: b}
	switch kind {
	case replication.JSONB_SMALL_OBJECT, replication.JSONB_SMALL_ARRAY:
		node = u.container(b, 2, kind == replication.JSONB_SMALL_OBJECT)
	case replication.JSONB_LARGE_OBJECT, replication.JSONB_LARGE_ARRAY:
		node = u.container(b, 4, kind == replication.JSONB_LARGE_OBJECT)
	case replication.JSONB_LITERAL:
		if literal := byte(c.Uint(1)); literal != replication.JSONB_NULL_LITERAL {
			node = literal == replication.JSONB_TRUE_LITERAL
		}
	case replication.JSONB_INT16, replication.JSONB_INT32, replication.JSONB_INT64:
		node = json.Number(strconv.FormatInt(signed(c.Bytes(scalarSizes[kind])), 10))
	case replication.JSONB_UINT16, replication.JSONB_UINT32, replication.JSONB_UINT64:
		node = json.Number(strconv.FormatUint(c.Uint(scalarSizes[kind]), 10))
	case replication.JSONB_DOUBLE:
		node = json.Number(strconv.FormatFloat(math.Float64frombits(c.Uint(8)), 'g', -1, 64))
	case replication.JSONB_STRING:
		node = fromUTF8(counted(&c))
	case replication.JSONB_OPAQUE:
		node = u.opaque(byte(c.Uint(1)), counted(&c))
	default:
		u.malformed = true
	}
	u.malformed = u.malformed || c.Err != nil
	return node
}

var scalarSizes = map[byte]int{
	replication.JSONB_LITERAL: 1,
	replication.JSONB_INT16:   2, replication.JSONB_UINT16: 2,
	replication.JSONB_INT32: 4, replication.JSONB_UINT32: 4,
	replication.JSONB_INT64: 8, replication.JSONB_UINT64: 8,
}

// container reads a count and a size, then an entry for each key and each value.
// An entry holds an offset of the given width, or a value that fits there.
func (u *unpacker) container(b []byte, width int, isObject bool) any {
	entries := binlog.Cursor{Rest: b}
	count := entries.Int(width)
	entries.Bytes(width)
	from := func(offset int) []byte { return b[min(max(offset, 0), len(b)):] }

	var keys []string
	for isObject && len(keys) < count && entries.Err == nil {
		key := binlog.Cursor{Rest: from(entries.Int(width))}
		keys = append(keys, fromUTF8(key.Bytes(entries.Int(2))))
		u.malformed = u.malformed || key.Err != nil
	}
	values := []any{}
	for len(values) < count && entries.Err == nil && !u.malformed {
		kind, data := byte(entries.Uint(1)), entries.Bytes(width)
		if size, fixed := scalarSizes[kind]; !fixed || size > width {
			data = from(int(binlog.LittleEndian(data)))
		}
		values = append(values, u.node(kind, data))
	}
	u.malformed = u.malformed || entries.Err != nil
	if u.malformed || !isObject {
		return values
	}
	object := make(map[string]any, len(keys))
	for i, key := range keys {
		object[key] = values[i]
	}
	return object
}

// opaque reads a value of one of SQL's types, as MySQL prints it within JSON.
func (u *unpacker) opaque(sqlType byte, b []byte) any {
	switch packed := int64(binlog.LittleEndian(b)); sqlType {
	case mysql.MYSQL_TYPE_NEWDECIMAL:
		c := binlog.Cursor{Rest: b}
		precision, scale := c.Int(1), c.Int(1)
		digits, err := unpackDecimal(c.Rest, precision, scale)
		u.malformed = u.malformed || err != nil
		return json.Number(digits)
	case mysql.MYSQL_TYPE_DATE:
		return packedMoment(packed).date()
	case mysql.MYSQL_TYPE_DATETIME, mysql.MYSQL_TYPE_TIMESTAMP:
		return packedMoment(packed).dateTime()
	case mysql.MYSQL_TYPE_TIME:
		sign, size := magnitude(packed)
		return sign + packedDuration(size)
	case mysql.MYSQL_TYPE_VAR_STRING:
		return fromUTF8(b)
	}
	const lineLength = 76
	printed, rest := fmt.Sprintf("base64:type%d:", sqlType), base64.StdEncoding.EncodeToString(b)
	for len(rest) > lineLength {
		printed, rest = printed+rest[:lineLength]+"\n", rest[lineLength:]
	}
	return printed + rest
}

// counted reads bytes that follow their number.
func counted(c *binlog.Cursor) []byte {
	size, n := binary.Uvarint(c.Rest)
	if n <= 0 {
		n = -1
	}
	c.Bytes(n)
	return c.Bytes(int(size))
}

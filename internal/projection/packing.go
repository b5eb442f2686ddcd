package projection

import (
	"encoding/binary"
	"fmt"
)

// packer puts many rows into one value, which is read far quicker than they would
// be. A number is a varint, and a text follows its length.
type packer []byte

func (p packer) number(n int64) packer { return binary.AppendVarint(p, n) }

func (p packer) text(text string) packer { return append(p.number(int64(len(text))), text...) }

var errUnpack = fmt.Errorf("%w: a snapshot cannot be read", errDamaged)

type unpacker struct {
	packed []byte
	// all has the same bytes. Texts are slices of it, which saves an allocation each.
	all string
	at  int
	err error
}

func newUnpacker(packed []byte) *unpacker { return &unpacker{packed: packed, all: string(packed)} }

func (u *unpacker) more() bool { return u.err == nil && u.at < len(u.packed) }

func (u *unpacker) number() int64 {
	n, size := binary.Varint(u.packed[u.at:])
	if size <= 0 {
		u.err = errUnpack
		return 0
	}
	u.at += size
	return n
}

func (u *unpacker) text() string {
	size := u.number()
	if size < 0 || size > int64(len(u.all)-u.at) {
		u.err = errUnpack
		return ""
	}
	u.at += int(size)
	return u.all[u.at-int(size) : u.at]
}

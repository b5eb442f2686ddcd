package binlog

import (
	"cmp"
	"strconv"
	"strings"
)

// FileStart is the offset of a file's first event.
const FileStart = 4

// Place is a point between two events in one server's log.
type Place struct {
	File   string
	Offset uint64
}

func (p Place) String() string { return p.File + ":" + strconv.FormatUint(p.Offset, 10) }

// Before reports whether p comes earlier in the log than q.
func (p Place) Before(q Place) bool {
	if p.File == q.File {
		return p.Offset < q.Offset
	}
	// A file's number outgrows its six digits after 999999.
	return cmp.Or(cmp.Compare(len(p.File), len(q.File)), strings.Compare(p.File, q.File)) < 0
}

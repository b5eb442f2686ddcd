package sqlite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
)

// A write-ahead log is a header and frames, each a header and a page. A frame counts
// if it has the header's salt and carries its checksum on, and a later one commits.
const (
	walMagic    = 0x377f0682 // with 1 added if checksums are big-endian
	walVersion  = 3007000
	walHeader   = 32
	frameHeader = 24
	// mostLogged bounds the memory for a log's pages.
	mostLogged = 512 << 20
)

// wal is the pages that a write-ahead log has committed. The zero wal has none.
type wal struct {
	pageSize int64
	pages    map[int64][]byte // by their number, from 1
	size     int64            // of the database
}

// pageAt returns the rest of a logged page from an offset in the database on.
func (w wal) pageAt(at int64) ([]byte, bool) {
	if w.size == 0 {
		return nil, false
	}
	page, logged := w.pages[at/w.pageSize+1]
	if !logged {
		return nil, false
	}
	return page[at%w.pageSize:], true
}

func readWAL(path string) (wal, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return wal{}, nil
	} else if err != nil {
		return wal{}, fmt.Errorf("its -wal file cannot be read: %w", errors.Unwrap(err))
	}
	defer file.Close()
	header, again := make([]byte, walHeader), make([]byte, walHeader)
	if _, err := file.ReadAt(header, 0); err != nil {
		return wal{}, unlessEnd(err)
	}
	w, err := parseWAL(header, bufio.NewReaderSize(io.NewSectionReader(file, walHeader, 1<<62), 256<<10))
	// If the log has begun again meanwhile, its end was missed, and the file is ahead of these pages.
	if _, short := file.ReadAt(again, 0); err == nil && (short != nil || !bytes.Equal(header, again)) {
		return wal{}, errWriting
	}
	return w, err
}

func parseWAL(header []byte, frames io.Reader) (wal, error) {
	field := func(data []byte, at int) uint32 { return binary.BigEndian.Uint32(data[at:]) }
	sum := checksum{order: binary.LittleEndian}
	if field(header, 0)&1 == 1 {
		sum.order = binary.BigEndian
	}
	w := wal{pageSize: int64(field(header, 8)), pages: map[int64][]byte{}}
	sum.add(header[:24])
	if field(header, 0)&^1 != walMagic || !sum.is(header[24:]) || w.pageSize%512 != 0 || w.pageSize == 0 || w.pageSize > 64<<10 {
		return wal{}, nil // SQLite, too, takes such a log for an empty one.
	}
	if version := field(header, 4); version != walVersion {
		return wal{}, fmt.Errorf("its -wal file has version %d, and this release reads version %d", version, walVersion)
	}
	for open := map[int64][]byte{}; int64(len(w.pages)+len(open))*w.pageSize <= mostLogged; {
		frame := make([]byte, frameHeader+w.pageSize)
		if _, err := io.ReadFull(frames, frame); err != nil {
			return w, unlessEnd(err)
		}
		sum.add(frame[:8])
		sum.add(frame[frameHeader:])
		if !bytes.Equal(frame[8:16], header[16:24]) || !sum.is(frame[16:]) {
			return w, nil
		}
		open[int64(field(frame, 0))] = frame[frameHeader:]
		if pages := field(frame, 4); pages > 0 {
			maps.Copy(w.pages, open)
			clear(open)
			w.size = int64(pages) * w.pageSize
		}
	}
	return wal{}, fmt.Errorf("its -wal file has over %d MiB of pages: have the app checkpoint it", mostLogged>>20)
}

func unlessEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

type checksum struct {
	order binary.ByteOrder
	a, b  uint32
}

func (c *checksum) add(data []byte) {
	for ; len(data) > 0; data = data[8:] {
		c.a += c.order.Uint32(data) + c.b
		c.b += c.order.Uint32(data[4:]) + c.a
	}
}

func (c *checksum) is(stored []byte) bool {
	return c.a == binary.BigEndian.Uint32(stored) && c.b == binary.BigEndian.Uint32(stored[4:])
}

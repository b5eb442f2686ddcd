package mysql

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

// partBytes is roughly how much memory one part of a large transaction takes.
const partBytes = 1 << 20

// A spool holds changes until it is safe to deliver them: the last part in
// memory, and any before it in a temporary file. Its zero value is empty.
type spool struct {
	count     int
	tail      []capture.Change
	tailBytes int

	file  *os.File
	parts []part
	size  int64
}

type part struct {
	offset       int64
	bytes, count int
}

func (s *spool) add(change capture.Change) error {
	if s.tailBytes >= partBytes {
		if err := s.spill(); err != nil {
			return fmt.Errorf("keep many rows in a temporary file: %w; point TMPDIR at a folder with room", err)
		}
	}
	const perChange, perValue = 64, 24
	if s.tail == nil {
		s.tail = make([]capture.Change, 0, 4) // Most transactions need no more.
	}
	s.tail = append(s.tail, change)
	s.count++
	s.tailBytes += perChange + perValue*(len(change.Old)+len(change.New))
	for _, row := range [...]capture.Row{change.Old, change.New} {
		for _, value := range row {
			s.tailBytes += len(value.Text)
		}
	}
	return nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "cellar-rows-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a crash leaves nothing, where the system allows it
	}
	var encoded []byte
	for _, change := range s.tail {
		encoded = append(binary.LittleEndian.AppendUint32(encoded, uint32(change.Table)), byte(change.Op))
		encoded = appendRow(appendRow(encoded, change.Old), change.New)
	}
	if _, err := s.file.WriteAt(encoded, s.size); err != nil {
		return err
	}
	s.parts = append(s.parts, part{s.size, len(encoded), len(s.tail)})
	s.size += int64(len(encoded))
	s.tail, s.tailBytes = s.tail[:0], 0
	return nil
}

// truncate keeps only the first count changes.
func (s *spool) truncate(count int) (err error) {
	for s.count-len(s.tail) > count {
		last := s.parts[len(s.parts)-1]
		s.count, s.parts, s.size = s.count-len(s.tail), s.parts[:len(s.parts)-1], last.offset
		if s.tail, err = s.load(last); err != nil {
			return err
		}
	}
	s.tail, s.count = s.tail[:len(s.tail)-(s.count-count)], count
	return nil
}

// take removes the first part. Nothing may be added afterwards.
func (s *spool) take() (changes []capture.Change, err error) {
	if len(s.parts) == 0 {
		changes, s.tail = s.tail, nil
	} else {
		changes, err = s.load(s.parts[0])
		s.parts = s.parts[1:]
	}
	s.count -= len(changes)
	return changes, err
}

// drain delivers the changes one by one.
func (s *spool) drain(deliver func(capture.Change) error) error {
	for s.count > 0 {
		changes, err := s.take()
		if err != nil {
			return err
		}
		for _, change := range changes {
			if err := deliver(change); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *spool) load(p part) ([]capture.Change, error) {
	encoded := make([]byte, p.bytes)
	if _, err := s.file.ReadAt(encoded, p.offset); err != nil {
		return nil, fmt.Errorf("read rows back from a temporary file: %w", err)
	}
	c, changes := binlog.Cursor{Rest: encoded}, make([]capture.Change, p.count)
	for i := range changes {
		changes[i] = capture.Change{Table: c.Int(4), Op: capture.Op(c.Uint(1)), Old: readRow(&c), New: readRow(&c)}
	}
	return changes, c.Err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = spool{}
}

func appendRow(encoded []byte, row capture.Row) []byte {
	encoded = binary.LittleEndian.AppendUint16(encoded, uint16(len(row)))
	for _, value := range row {
		encoded = binary.LittleEndian.AppendUint32(append(encoded, byte(value.Type)), uint32(len(value.Text)))
		encoded = append(encoded, value.Text...)
	}
	return encoded
}

func readRow(c *binlog.Cursor) capture.Row {
	width := c.Int(2)
	row := slices.Grow(capture.Row(nil), width)
	for range width {
		row = append(row, capture.Value{Type: capture.Type(c.Uint(1)), Text: string(c.Bytes(c.Int(4)))})
	}
	return row
}

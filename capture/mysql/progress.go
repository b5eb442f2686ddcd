package mysql

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

const (
	memoryVersion = 1
	memoryLimit   = 512 << 10
	// stride is how far a checkpoint's position may run ahead of its memory.
	stride = 1 << 20
)

// progress is how far the log has been read, in a form that can be checked against it.
//
// A checkpoint stores it in two parts. Position names the last transaction, in
// words that hold on a replica too. Memory is a bookmark at most a stride before
// that, and the catalog. Memory stays as it is while the transactions between
// the two can be inferred: in one file, with consecutive GTIDs, without DDL.
type progress struct {
	bookmark
	catalog  *schema.Catalog
	selected []string // the tables whose definitions must fit in Memory

	memory  []byte // nil when it has to be made anew
	anchor  uint64 // the offset in memory's bookmark
	packed  []byte // the catalog, as memory holds it
	packing *schema.Catalog
}

// A bookmark is stored as JSON, so its names must keep their meaning.
type bookmark struct {
	Server string
	File   string
	Born   uint32
	// Offset is where the last transaction starts, or the file's start if it is in an earlier one.
	Offset uint64
	// Last is that transaction's position, and GTID its GTID.
	Last string
	GTID binlog.GTID
	// GTIDs are all so far, that one included.
	GTIDs binlog.GTIDSet
}

func (b *bookmark) place() binlog.Place { return binlog.Place{File: b.File, Offset: b.Offset} }

func (b *bookmark) atFileStart() bool { return b.Offset == binlog.FileStart }

func (b *bookmark) position() string {
	if b.atFileStart() {
		return b.place().String()
	}
	return b.Last
}

// enter moves to the start of the file whose header r has just read.
func (p *progress) enter(r *logReader) {
	p.Server, p.File, p.Born, p.Offset = r.conn.identity, r.At.File, r.Born, binlog.FileStart
	p.GTIDs, p.memory = r.takeHeader(), nil
}

// pass moves past a transaction.
func (p *progress) pass(t *transaction) {
	inferable := t.GTID.Follows(p.GTID) || t.GTID.IsZero() && p.GTID.IsZero()
	if !inferable || p.atFileStart() || t.start.Offset > p.anchor+stride {
		p.memory = nil
	}
	if t.watch != nil && t.watch.catalog != p.catalog {
		p.catalog, p.memory = t.watch.catalog, nil
	}
	p.Offset, p.Last, p.GTID = t.start.Offset, t.position(), t.GTID
	p.GTIDs.Add(t.GTID)
}

func (p *progress) checkpoint() (capture.Checkpoint, error) {
	if p.memory == nil {
		if err := p.remember(); err != nil {
			return capture.Checkpoint{}, err
		}
	}
	return capture.Checkpoint{Position: p.position(), Memory: p.memory}, nil
}

// remember lays out Memory: its version, the bookmark, a newline and the catalog in gzip.
func (p *progress) remember() (err error) {
	if p.packing != p.catalog {
		p.packed, err = pack(p.catalog)
		if len(p.packed) > memoryLimit/2 {
			p.packed, err = pack(p.catalog.Only(p.selected, "the database has too many tables to remember them all"))
		}
		if err != nil {
			return err
		}
		p.packing = p.catalog
	}
	mark, err := json.Marshal(p.bookmark)
	if err != nil {
		return err
	}
	if len(mark)+len(p.packed)+2 >= memoryLimit {
		return errors.New("the server's GTID set and the selected tables' definitions are too large for a checkpoint: select fewer tables")
	}
	p.memory, p.anchor = bytes.Join([][]byte{{memoryVersion}, mark, {'\n'}, p.packed}, nil), p.Offset
	return nil
}

func pack(catalog *schema.Catalog) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zipper).Encode(catalog), zipper.Close())
	return packed.Bytes(), err
}

// recall reads a checkpoint. Offset is still the anchor's, until the last transaction is found in the log.
func recall(from capture.Checkpoint, tables []capture.Selection) (*progress, error) {
	foreign := gap("the saved position %q was not made by a MySQL or MariaDB source, or is damaged", from.Position)
	if len(from.Memory) == 0 {
		return nil, foreign
	}
	p := &progress{selected: namesOf(tables), memory: from.Memory}
	mark, packed, _ := bytes.Cut(from.Memory[1:], []byte{'\n'})
	if version := from.Memory[0]; version > memoryVersion && bytes.HasPrefix(mark, []byte(`{"Server"`)) {
		return nil, fmt.Errorf("the saved position has version %d, from a newer release: upgrade this program", version)
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil || json.Unmarshal(mark, &p.bookmark) != nil || json.NewDecoder(unzipper).Decode(&p.catalog) != nil ||
		p.catalog == nil || p.catalog.Tables == nil || p.GTIDs == nil {
		return nil, foreign
	}
	p.anchor, p.packed, p.packing = p.Offset, packed, p.catalog
	if from.Position == p.position() {
		return p, nil
	}

	name, _, _ := strings.Cut(from.Position, "#")
	last, sibling := p.GTID.Sibling(name)
	switch {
	case p.atFileStart(), !p.GTID.IsZero() && (!sibling || last.Number < p.GTID.Number):
		return nil, foreign
	case !p.GTID.IsZero():
		p.GTIDs.AddRun(p.GTID, last)
		p.GTID = last
	}
	p.Last = from.Position
	return p, nil
}

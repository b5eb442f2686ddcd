package postgres

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/jackc/pglogrepl"

	"github.com/cellarledger/cellarledger/capture"
)

// A checkpoint's memory is a version byte, the witness as two big-endian 64-bit
// numbers, and the fingerprint as JSON. Only the witness changes often.
const (
	memoryVersion = 1
	memoryHeader  = 1 + 8 + 8
)

// lastCommit is the last transaction that touched a selected table. A log that has
// a commit at the same place and microsecond is the log that we read. After a
// snapshot it is the slot's start, at a time that no commit has.
type lastCommit struct {
	end  lsn
	time int64
}

// fingerprint is what must stay as it is for the log to hold every change.
type fingerprint struct {
	Server      identity           `json:"server"`
	Publication uint32             `json:"publication"`
	Revision    string             `json:"revision"`
	Tables      []tableFingerprint `json:"tables"`
}

type tableFingerprint struct {
	Name    string              `json:"name"` // as it was selected
	Ref     string              `json:"ref"`
	Key     []string            `json:"key"`
	Members []memberFingerprint `json:"members"`
	// Storage changes with whatever may alter rows without logging them.
	Storage uint32 `json:"storage"`
}

type memberFingerprint struct {
	OID         uint32 `json:"oid"`
	Partitioned bool   `json:"partitioned,omitempty"`
	Link        string `json:"link,omitempty"`
	Listing     string `json:"listing,omitempty"`
}

func (c catalog) fingerprint(server identity) fingerprint {
	f := fingerprint{Server: server, Publication: c.publication.OID, Revision: c.publication.Revision}
	for _, t := range c.tables {
		printed := tableFingerprint{Name: t.Table, Ref: t.ref, Key: t.root().key()}
		storage := fmt.Append(nil, t.root().Columns, t.root().Layout)
		for _, m := range t.members {
			printed.Members = append(printed.Members, memberFingerprint{m.OID, m.partitioned(), m.Link, m.Listing})
			storage = binary.BigEndian.AppendUint32(storage, m.Filenode)
		}
		printed.Storage = crc32.ChecksumIEEE(storage)
		f.Tables = append(f.Tables, printed)
	}
	return f
}

// place is a checkpoint, decoded.
type place struct {
	position    lsn
	last        lastCommit
	fingerprint fingerprint
	encoded     []byte // the fingerprint
}

func (p *place) setFingerprint(f fingerprint) {
	p.fingerprint = f
	p.encoded, _ = json.Marshal(f) // It has only numbers and strings.
}

func (p *place) checkpoint() capture.Checkpoint {
	memory := append(make([]byte, 0, memoryHeader+len(p.encoded)), memoryVersion)
	memory = binary.BigEndian.AppendUint64(memory, uint64(p.last.end))
	memory = binary.BigEndian.AppendUint64(memory, uint64(p.last.time))
	return capture.Checkpoint{Position: p.position.String(), Memory: append(memory, p.encoded...)}
}

// placeOf decodes a checkpoint. It returns the selected tables without their
// members, and puts those of the fingerprint in the same order.
func placeOf(c capture.Checkpoint, selections []capture.Selection) (place, []table, error) {
	if len(c.Memory) > 0 && c.Memory[0] > memoryVersion && c.Memory[0] < ' ' {
		return place{}, nil, errors.New("the ledger's checkpoint was written by a newer cellar: upgrade this one")
	}
	var f fingerprint
	position, err := pglogrepl.ParseLSN(c.Position)
	if err != nil || len(c.Memory) < memoryHeader || c.Memory[0] != memoryVersion ||
		json.Unmarshal(c.Memory[memoryHeader:], &f) != nil {
		return place{}, nil, gap("the ledger's position %q is not one of a PostgreSQL source", c.Position)
	}

	remembered, tables := f.Tables, make([]table, len(selections))
	f.Tables = make([]tableFingerprint, len(selections))
	for i, selection := range selections {
		j := slices.IndexFunc(remembered, func(t tableFingerprint) bool { return t.Name == selection.Table && len(t.Members) > 0 })
		if j < 0 {
			return place{}, nil, gap("table %q was not captured until now", selection.Table)
		}
		f.Tables[i], tables[i] = remembered[j], table{Selection: selection, ref: remembered[j].Ref}
	}
	p := place{position: position, last: lastCommit{
		end:  lsn(binary.BigEndian.Uint64(c.Memory[1:])),
		time: int64(binary.BigEndian.Uint64(c.Memory[9:])),
	}}
	p.setFingerprint(f)
	return p, tables, nil
}

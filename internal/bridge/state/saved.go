// Package state reads and writes the bridge's entries in the log: all that it must
// remember beside the events.
package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/random"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// stateVersion is the version of the bridge's entries in the log's state. Version 1 is the same, without a checksum.
const stateVersion = 2

// The keys of those entries. All but the source's memory and notes are JSON.
const (
	IdentityKey    = "bridge/identity"
	MappingKey     = "bridge/mapping"
	PositionKey    = "bridge/position"
	MemoryKey      = "bridge/source"
	NotePrefix     = "source/"
	FindingPrefix  = "finding/"
	ProposalPrefix = "proposal/"
	DecisionPrefix = "decision/"
	PiecePrefix    = "bridge/piece/"
	// StandInKey names the last command that wrote in a bridge's place.
	StandInKey = "bridge/stand-in"
)

// identity is committed before the source is touched, so that whatever is made
// there can always be traced back to its ledger.
type identity struct {
	Version int    `json:"version"`
	Site    string `json:"site"`
	Ledger  string `json:"ledger"`
}

// Mapped is the mapping in force with the tables that it was checked against. With
// it, resync can read a backlog after the configuration or the tables have changed.
type Mapped struct {
	Mapping mapping.Mapping `json:"mapping"`
	Tables  []capture.Table `json:"tables"`
}

// Position is how far the source has been read.
type Position struct {
	Position string    `json:"position"`
	Time     time.Time `json:"source_time"`
	// Compared is when the source's rows were last compared with the remembered
	// ones, or zero if a comparison is called for.
	Compared time.Time `json:"compared,omitzero"`
}

// Saved is a log's state as of one commit.
type Saved struct {
	sink.Status
	// Ledger is the id for [capture.Options]. It is empty before the first run.
	Ledger string
	// Checkpoint is zero until the opening balances are booked.
	Checkpoint capture.Checkpoint
	// SourceTime is how far capture had come, by the source's clock.
	SourceTime time.Time
	// Compared is when the source was last compared with the ledger. It may be zero.
	Compared time.Time
	// Findings are the open ones, oldest first.
	Findings []translate.Finding
	// Proposals are those of people and agents that wait, and Decisions all that were ever made, by id.
	Proposals map[string]proposal.Proposal
	Decisions map[string]proposal.Decision

	// Site is the ledger's. Mapped is nil until a snapshot has been taken.
	Site   string
	Mapped *Mapped
	// Pieces are the first parts of a count that is on its way.
	Pieces []Piece
	// Entries are all the others, above all the translator's.
	Entries map[string][]byte

	// Checksum is that of the entries as they are. Unproven says that none was saved with them,
	// so they must be held against the events before anything is booked.
	Checksum *Checksum
	Unproven bool
	// Damage is nil, or an [ErrDamaged]. SavedAt is then the head that the state names, if it names one.
	Damage  error
	SavedAt ledger.Head

	keys []string
}

func readIdentity(value []byte) (id identity) {
	if json.Unmarshal(value, &id) != nil {
		return identity{}
	}
	return id
}

// Opened reports whether a snapshot of the source has been taken.
func (s *Saved) Opened() bool { return s.Mapped != nil }

// Entry returns one that holds a value as JSON.
func Entry(key string, value any) sink.Entry {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // The bridge's entries are plain data.
	}
	return sink.Entry{Key: key, Value: data}
}

// Plan returns the mapping that the state was saved under, compiled.
func (s *Saved) Plan(cfg *config.Config) (*mapping.Plan, error) {
	if !s.Opened() {
		return mapping.Unmapped(cfg.Mapping), nil
	}
	mapped := s.Mapped.Mapping
	mapped.Location, mapped.Display = cfg.Location, cfg.Unit
	plan, err := mapping.Compile(mapped, s.Mapped.Tables)
	if err != nil {
		return nil, fmt.Errorf("the mapping that is stored with the ledger cannot be used: %s", err.Error())
	}
	return plan, nil
}

// Piece is a part of a count, which may be too large for one request. The writer
// keeps the pieces of one count at a time, and books it with the last.
type Piece struct {
	Count string `json:"count"`
	N     int    `json:"n"`
	Of    int    `json:"of"`
	// Data, put together, is the count as gzipped JSON.
	Data []byte `json:"data"`
}

// Identify gives a new ledger its id, and returns the entry that keeps it.
func (s *Saved) Identify(site string) sink.Entry {
	s.Ledger, s.Site = cmp.Or(s.Ledger, random.Hex(4)), site
	return Entry(IdentityKey, identity{Version: stateVersion, Site: site, Ledger: s.Ledger})
}

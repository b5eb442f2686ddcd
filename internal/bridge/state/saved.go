// Package state reads and writes the bridge's entries in the log: all that it must
// remember beside the events.
package state

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/random"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// stateVersion is the version of the bridge's entries in the log's state.
const stateVersion = 1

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
}

// Load reads a log's state without disturbing its writer.
func Load(ctx context.Context, log sink.Log) (*Saved, error) {
	s := &Saved{Entries: map[string][]byte{}, Proposals: map[string]proposal.Proposal{}, Decisions: map[string]proposal.Decision{}}
	s.Checkpoint.Notes = map[string][]byte{}
	id, at := identity{Version: stateVersion}, Position{}
	status, err := log.State(ctx, func(entry sink.Entry) error {
		var into any
		switch key := entry.Key; {
		case key == IdentityKey:
			into = &id
		case key == MappingKey:
			into = &s.Mapped
		case key == PositionKey:
			into = &at
		case key == MemoryKey:
			s.Checkpoint.Memory = entry.Value
			return nil
		case strings.HasPrefix(key, NotePrefix):
			s.Checkpoint.Notes[key[len(NotePrefix):]] = entry.Value
			return nil
		case strings.HasPrefix(key, FindingPrefix):
			s.Findings = append(s.Findings, translate.Finding{})
			into = &s.Findings[len(s.Findings)-1]
		case strings.HasPrefix(key, PiecePrefix):
			s.Pieces = append(s.Pieces, Piece{})
			into = &s.Pieces[len(s.Pieces)-1]
		case strings.HasPrefix(key, ProposalPrefix):
			var p proposal.Proposal
			into = &p
			defer func() { s.Proposals[p.ID] = p }()
		case strings.HasPrefix(key, DecisionPrefix):
			var d proposal.Decision
			into = &d
			defer func() { s.Decisions[d.ID] = d }()
		default:
			s.Entries[key] = entry.Value
			return nil
		}
		if err := json.Unmarshal(entry.Value, into); err != nil {
			return fmt.Errorf("the log's entry %q cannot be read, so it is damaged or from a later release: %w", entry.Key, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if id.Version != stateVersion {
		return nil, fmt.Errorf("the ledger's state has version %d, and this release reads version %d: use the release that wrote it, or a later one",
			id.Version, stateVersion)
	}
	slices.SortFunc(s.Findings, func(a, b translate.Finding) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(s.Pieces, func(a, b Piece) int { return a.N - b.N })
	s.Status, s.Site, s.Ledger = status, id.Site, id.Ledger
	s.Checkpoint.Position, s.SourceTime, s.Compared = at.Position, at.Time, at.Compared
	return s, nil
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
	mapped.Location = cfg.Location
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
	s.Ledger, s.Site = random.Hex(4), site
	return Entry(IdentityKey, identity{Version: stateVersion, Site: site, Ledger: s.Ledger})
}

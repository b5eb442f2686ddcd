package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// stateVersion is the version of the bridge's entries in the log's state.
const stateVersion = 1

// The keys of those entries. All but the source's memory and notes are JSON.
const (
	identityKey    = "bridge/identity"
	mappingKey     = "bridge/mapping"
	positionKey    = "bridge/position"
	memoryKey      = "bridge/source"
	notePrefix     = "source/"
	findingPrefix  = "finding/"
	proposalPrefix = "proposal/"
	decisionPrefix = "decision/"
)

// identity is committed before the source is touched, so that whatever is made
// there can always be traced back to its ledger.
type identity struct {
	Version int    `json:"version"`
	Site    string `json:"site"`
	Ledger  string `json:"ledger"`
}

// mapped is the mapping in force with the tables that it was checked against. With
// it, resync can read a backlog after the configuration or the tables have changed.
type mapped struct {
	Mapping mapping.Mapping `json:"mapping"`
	Tables  []capture.Table `json:"tables"`
}

type position struct {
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

	site    string
	mapped  *mapped
	pieces  []Piece
	entries map[string][]byte // the translator's
}

// Load reads a log's state without disturbing its writer.
func Load(ctx context.Context, log sink.Log) (*Saved, error) {
	s := &Saved{entries: map[string][]byte{}, Proposals: map[string]proposal.Proposal{}, Decisions: map[string]proposal.Decision{}}
	s.Checkpoint.Notes = map[string][]byte{}
	id, at := identity{Version: stateVersion}, position{}
	status, err := log.State(ctx, func(entry sink.Entry) error {
		var into any
		switch key := entry.Key; {
		case key == identityKey:
			into = &id
		case key == mappingKey:
			into = &s.mapped
		case key == positionKey:
			into = &at
		case key == memoryKey:
			s.Checkpoint.Memory = entry.Value
			return nil
		case strings.HasPrefix(key, notePrefix):
			s.Checkpoint.Notes[key[len(notePrefix):]] = entry.Value
			return nil
		case strings.HasPrefix(key, findingPrefix):
			s.Findings = append(s.Findings, translate.Finding{})
			into = &s.Findings[len(s.Findings)-1]
		case strings.HasPrefix(key, piecePrefix):
			s.pieces = append(s.pieces, Piece{})
			into = &s.pieces[len(s.pieces)-1]
		case strings.HasPrefix(key, proposalPrefix):
			var p proposal.Proposal
			into = &p
			defer func() { s.Proposals[p.ID] = p }()
		case strings.HasPrefix(key, decisionPrefix):
			var d proposal.Decision
			into = &d
			defer func() { s.Decisions[d.ID] = d }()
		default:
			s.entries[key] = entry.Value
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
	slices.SortFunc(s.pieces, func(a, b Piece) int { return a.N - b.N })
	s.Status, s.site, s.Ledger = status, id.Site, id.Ledger
	s.Checkpoint.Position, s.SourceTime, s.Compared = at.Position, at.Time, at.Compared
	return s, nil
}

// Opened reports whether a snapshot of the source has been taken.
func (s *Saved) Opened() bool { return s.mapped != nil }

func jsonEntry(key string, value any) sink.Entry {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // The bridge's entries are plain data.
	}
	return sink.Entry{Key: key, Value: data}
}

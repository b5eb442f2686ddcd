package bridge

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

// Piece is a part of a count, which may be too large for one request. The writer
// keeps the pieces of one count at a time, and books it with the last.
type Piece struct {
	Count string `json:"count"`
	N     int    `json:"n"`
	Of    int    `json:"of"`
	// Data, put together, is the count as gzipped JSON.
	Data []byte `json:"data"`
}

const (
	piecePrefix = "bridge/piece/"
	// pieceBytes leaves room for base64 within a request.
	pieceBytes = sink.MaxEntryBytes / 2
	mostPieces = 100
	mostCount  = 512 << 20
)

// Preview works out what a count would book now, and changes nothing.
func Preview(ctx context.Context, cfg *config.Config, log sink.Log, store *projection.Store, count *proposal.Count) (proposal.Tally, error) {
	saved, translator, err := peek(ctx, cfg, log)
	if err == nil {
		err = store.CatchUp(ctx)
	}
	if err != nil {
		return proposal.Tally{}, err
	}
	return count.Plan(store, translator, saved.Opened(), time.Now())
}

// Holdings returns what the source stores, as far as it has been read. There are none without a source.
func Holdings(ctx context.Context, cfg *config.Config, log sink.Log) (*Saved, []translate.Holding, error) {
	saved, translator, err := peek(ctx, cfg, log)
	if err != nil || !saved.Opened() {
		return saved, nil, err
	}
	return saved, translator.Holdings(), nil
}

// peek returns a copy of the writer's translator, which is only good for questions.
func peek(ctx context.Context, cfg *config.Config, log sink.Log) (*Saved, *translate.Translator, error) {
	saved, err := Load(ctx, log)
	if err != nil {
		return nil, nil, err
	}
	plan, err := saved.plan(cfg)
	if err != nil {
		return nil, nil, err
	}
	translator, err := translate.New(plan, nil, saved.entries)
	return saved, translator, err
}

// Book has a count booked, all of it or none, as the book is by then. Vessels that
// have it already are passed over, so it is safe to send again after any error.
func Book(ctx context.Context, cfg *config.Config, log sink.Log, options Options, count *proposal.Count) (outcome Outcome, err error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(count), packer.Close()); err != nil {
		return Outcome{}, err
	}
	id, pieces := string(count.Purpose)+"/"+randomHex(8), slices.Collect(slices.Chunk(packed.Bytes(), pieceBytes))
	for n, data := range pieces {
		request := Request{Piece: &Piece{Count: id, N: n + 1, Of: len(pieces), Data: data}}
		if outcome, err = Send(ctx, cfg, log, options, id+"/"+strconv.Itoa(n+1), request); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}

// takePiece keeps a piece or, if it is the last, books its count.
func (t *term) takePiece(p *Piece, key string) (Outcome, error) {
	kept := t.saved.pieces
	if p.N < 1 || p.N > p.Of || p.Of > mostPieces || len(p.Data) > pieceBytes || len(p.Count) > ledger.MaxTextBytes {
		return Outcome{}, refusal("this is not a count that cellar sent")
	}
	if p.N > 1 && (len(kept) != p.N-1 || kept[0].Count != p.Count) {
		return Outcome{}, refusal("another count was sent at the same time: send this one again")
	}
	if p.N == 1 || p.N == p.Of {
		for _, old := range kept {
			if err := t.book.put(sink.Entry{Key: piecePrefix + strconv.Itoa(old.N)}); err != nil {
				return Outcome{}, err
			}
		}
		t.saved.pieces = nil
	}
	if p.N < p.Of {
		t.saved.pieces = append(t.saved.pieces, *p)
		return Outcome{}, t.book.put(jsonEntry(piecePrefix+strconv.Itoa(p.N), p))
	}
	var packed []byte
	for _, piece := range append(kept[:p.N-1], *p) {
		packed = append(packed, piece.Data...)
	}
	var count proposal.Count
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = strictly(io.LimitReader(unpacker, mostCount), &count)
	}
	if err != nil {
		return Outcome{}, refusal(fmt.Sprintf("it cannot read this count (%s): run the bridge and the command from the same release", err))
	}
	return t.bookCount(&count, key)
}

func (t *term) bookCount(count *proposal.Count, key string) (Outcome, error) {
	store, err := t.projected()
	if err != nil {
		return Outcome{}, err
	}
	tally, err := count.Plan(store, t.translator, t.saved.Opened(), time.Now())
	switch {
	case err != nil || len(tally.Events)+len(tally.Problems) == 0:
		return Outcome{}, err
	case len(tally.Problems) > 0:
		return Outcome{}, refusal(fmt.Sprintf("row %d: %s", tally.Problems[0].Line, tally.Problems[0].Message))
	case t.saved.Ledger == "":
		if err := t.book.put(t.newIdentity()); err != nil {
			return Outcome{}, err
		}
	}
	return t.bookByHand(tally.Events, key, key)
}

// newIdentity gives a new ledger its id.
func (t *term) newIdentity() sink.Entry {
	t.saved.Ledger, t.saved.site = randomHex(4), t.config.Site
	return jsonEntry(identityKey, identity{Version: stateVersion, Site: t.config.Site, Ledger: t.saved.Ledger})
}

package inbox

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/random"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// The limits of a count, which is sent as gzipped JSON in pieces.
const (
	// pieceBytes leaves room for base64 within a request.
	pieceBytes = sink.MaxEntryBytes / 2
	mostPieces = 100
	mostCount  = 512 << 20
)

// Count has a count booked, all of it or none, as the book is by then. Vessels that
// have it already are passed over, so it is safe to send again after any error.
func (s Sender) Count(ctx context.Context, count *proposal.Count) (r Reply, err error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(count), packer.Close()); err != nil {
		return Reply{}, err
	}
	id, pieces := string(count.Purpose)+"/"+random.Hex(8), slices.Collect(slices.Chunk(packed.Bytes(), pieceBytes))
	for n, data := range pieces {
		request := Request{Piece: &state.Piece{Count: id, N: n + 1, Of: len(pieces), Data: data}}
		if r, err = s.Send(ctx, id+"/"+strconv.Itoa(n+1), request); err != nil {
			return Reply{}, err
		}
	}
	return r, nil
}

func sound(p *state.Piece) bool {
	return p.N >= 1 && p.N <= p.Of && p.Of <= mostPieces && len(p.Data) <= pieceBytes && len(p.Count) <= ledger.MaxTextBytes
}

// Unpack puts the pieces of a count together again.
func Unpack(pieces []state.Piece) (*proposal.Count, error) {
	var packed []byte
	for _, piece := range pieces {
		packed = append(packed, piece.Data...)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	var count proposal.Count
	return &count, strictly(io.LimitReader(unpacker, mostCount), &count)
}

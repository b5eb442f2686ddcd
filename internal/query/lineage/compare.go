package lineage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/internal/projection"
)

var statesQuery = map[string]string{"states": "SELECT * FROM states"}

// Compare mixes the wine again from a projection, and fails with [projection.ErrDiffers] unless
// the index at path has the same. One that is missing, or would be built again anyway, passes.
func Compare(ctx context.Context, path string, store *projection.Store) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	x, err := Open(path, store)
	if err != nil {
		return err
	}
	defer x.Close()
	var upTo int64
	var found map[string]uint64
	err = x.file.Transact("BEGIN", func() (err error) {
		if upTo, err = x.followed(ctx); err != nil || upTo == 0 {
			return err
		}
		if err := x.file.CheckIntegrity(); err != nil {
			return err
		}
		found, err = x.file.Digests(statesQuery)
		return err
	})
	if damaged(err) {
		return fmt.Errorf("the file of compositions %w: %w", projection.ErrDiffers, err)
	} else if err != nil || upTo == 0 {
		return err
	}

	want, err := x.digestsUpTo(ctx, upTo)
	if err == nil && !maps.Equal(found, want) {
		return fmt.Errorf("the file of compositions %w", projection.ErrDiffers)
	}
	return err
}

// digestsUpTo returns those of a file that is built up to an event, without writing its states.
func (x *Index) digestsUpTo(ctx context.Context, seq int64) (map[string]uint64, error) {
	if err := x.open(""); err != nil {
		return nil, err
	}
	if err := x.file.Script(emptyTables + indexStates); err != nil {
		return nil, err
	}
	digests, err := x.file.Digests(statesQuery)
	if err != nil {
		return nil, err
	}
	return digests, x.mixAll(ctx, projection.Query{UpToSeq: seq}, empty, func(b body, s state) error {
		tick, seq := strconv.AppendInt(nil, s.at.tick, 10), strconv.AppendInt(nil, s.at.seq, 10)
		digests["states"] += sqlitefile.RowDigest([]byte(b.vessel), []byte(b.label), tick, seq, s.encoded)
		return nil
	})
}

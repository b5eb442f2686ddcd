package query

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/sink"
)

// Site answers from one ledger. It is safe for concurrent use.
type Site struct {
	Config *config.Config
	Log    sink.Log
	Store  *projection.Store
	Desk   *review.Desk
	Logger *slog.Logger

	index *lineage.Index
	size  size
}

// size is how many lines a page has, and how many characters a line's note, if that is bounded.
type size struct{ usual, most, note int }

// Open opens a site's projection and desk. The log remains the caller's to close.
func Open(cfg *config.Config, log sink.Log, logger *slog.Logger) (*Site, error) {
	store, err := projection.Open(cfg.ProjectionPath(), log)
	if err != nil {
		return nil, err
	}
	index, err := lineage.Open(lineage.Path(cfg.ProjectionPath()), store)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return &Site{
		Config: cfg, Log: log, Store: store, Desk: review.New(cfg, log, store, logger), Logger: logger,
		index: index, size: size{usual: 100, most: 1000},
	}, nil
}

// Close releases the files.
func (s *Site) Close() error { return errors.Join(s.index.Close(), s.Store.Close()) }

// Brief returns the same site with short pages and notes, for a reader who pays by the word.
func (s *Site) Brief() *Site {
	brief := *s
	brief.size = size{usual: 20, most: 100, note: 300}
	return &brief
}

// Stamp is on every answer.
type Stamp struct {
	// LedgerSeq is how far the ledger had come when the question was taken up.
	LedgerSeq int64 `json:"ledger_seq"`
}

func (s *Site) begin(ctx context.Context) (Stamp, error) {
	err := s.Store.CatchUp(ctx)
	return Stamp{s.Store.Head().Seq}, err
}

// Missing says that what was asked for is not there.
type Missing string

func (m Missing) Error() string { return string(m) }

func mistake(format string, args ...any) error { return review.Mistake(fmt.Sprintf(format, args...)) }

// Shown returns what the asker may be told of an error. Any that is not theirs to
// mend may name files and servers, and goes to the log instead.
func (s *Site) Shown(err error) string {
	if _, missing := errors.AsType[Missing](err); missing || review.Askers(err) {
		return err.Error()
	}
	if !errors.Is(err, context.Canceled) {
		s.Logger.Error("a request failed", "cause", err)
	}
	if Passing(err) {
		return "the ledger cannot be reached just now; it is safe to ask again"
	}
	return "the request failed; the server's log says why"
}

// Passing reports whether an error may be gone when the same is asked again.
func Passing(err error) bool {
	return errors.Is(err, sink.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

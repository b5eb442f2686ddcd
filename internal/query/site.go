package query

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/sink"
)

// Surface is where a question comes from.
type Surface int

// The surfaces.
const (
	Command Surface = iota
	Server          // the API and the web page
	Agent           // MCP, whose reader pays by the word
)

// Site answers from one ledger. After [Site.Open], it is safe for concurrent use.
type Site struct {
	*site.Site
	*files
	surface Surface

	// These belong to one asking of a question.
	params []Param
	stamp  Stamp
}

// files are what all copies of a Site share.
type files struct {
	Store *projection.Store
	Desk  *review.Desk

	// sqlTurn holds a token while a query in SQL is running.
	sqlTurn chan struct{}

	mu    sync.Mutex
	index *lineage.Index
	// checked is the projection that worksheets are made from.
	checked *projection.Store
}

// New opens nothing yet. The site remains the caller's to close.
func New(s *site.Site, surface Surface) *Site {
	return &Site{Site: s, files: &files{sqlTurn: make(chan struct{}, 1)}, surface: surface}
}

// Open opens the projection, unless it is open.
func (s *Site) Open() error {
	if s.Store != nil {
		return nil
	}
	store, err := s.OpenProjection()
	if err == nil {
		s.Store, s.Desk = store, review.New(s.Site, store)
	}
	return err
}

// CatchUp brings the projection up to all that has been committed.
func (s *Site) CatchUp(ctx context.Context) error {
	if err := s.Open(); err != nil {
		return err
	}
	return s.Store.CatchUp(ctx)
}

// Lineage returns the index of compositions, which is opened when it is first needed.
func (s *Site) Lineage() (index *lineage.Index, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil {
		s.index, err = lineage.Open(lineage.Path(s.Config.ProjectionPath()), s.Store)
	}
	return s.index, err
}

// Checked returns a projection for figures that go out under the ledger's hash. It is this
// process's own, and has read every event from the chain, which anyone's shared file need not have.
func (s *Site) Checked(ctx context.Context) (store *projection.Store, err error) {
	s.mu.Lock()
	if s.checked == nil {
		s.checked, err = projection.OpenForWorksheets(s.Log)
	}
	store = s.checked
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return store, store.CatchUp(ctx)
}

// Close releases the files that were opened.
func (s *Site) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index != nil {
		err = s.index.Close()
	}
	if s.checked != nil {
		err = errors.Join(err, s.checked.Close())
	}
	if s.Store != nil {
		err = errors.Join(err, s.Store.Close())
	}
	return err
}

// On returns the same site for another surface.
func (s *Site) On(surface Surface) *Site {
	return &Site{Site: s.Site, files: s.files, surface: surface}
}

func (s *Site) asking(q *Question) *Site {
	asking := s.On(s.surface)
	asking.params = q.Served()
	if s.surface == Command {
		asking.params = q.Params
	}
	return asking
}

// Stamp is on every reply.
type Stamp struct {
	LedgerSeq int64 `json:"ledger_seq" jsonschema:"The answer knows every event up to this one."`
	// TakenVessel is set by [Site.vessel].
	TakenVessel string `json:"taken_vessel,omitempty" jsonschema:"The vessel that the answer is about, if none had the very name that was given."`
}

// Shown returns what the asker may be told of an error. Any that is not theirs to
// mend may name files and servers, and goes to the log instead.
func (s *Site) Shown(err error) string {
	if mistake.Is(err) {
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

// Output prints in the site's zone and unit.
func (s *Site) Output(to io.Writer, format render.Format) render.Output {
	return render.Output{To: to, Format: format, Zone: s.Config.Location, Unit: s.Config.Unit}
}

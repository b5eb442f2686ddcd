package bridge

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

// Preview works out what a count would book now, and changes nothing.
func Preview(ctx context.Context, s *site.Site, store *projection.Store, count *proposal.Count) (proposal.CountPlan, error) {
	saved, err := state.Load(ctx, s.Log)
	if err == nil {
		err = store.CatchUp(ctx)
	}
	if err != nil {
		return proposal.CountPlan{}, err
	}
	translator, err := copyTranslator(s, saved)
	if err != nil {
		return proposal.CountPlan{}, err
	}
	return count.Plan(store, translator, saved.Opened(), time.Now(), nil)
}

// Holdings returns what the source stores, as far as it has been read. There are none without a source.
func Holdings(ctx context.Context, s *site.Site) (*state.Saved, []translate.Holding, error) {
	saved, err := state.Load(ctx, s.Log)
	if err != nil || !saved.Opened() {
		return saved, nil, err
	}
	translator, err := copyTranslator(s, saved)
	if err != nil {
		return nil, nil, err
	}
	return saved, translator.Holdings(), nil
}

// copyTranslator returns a copy of the writer's, which is only good for questions.
func copyTranslator(s *site.Site, saved *state.Saved) (*translate.Translator, error) {
	plan, err := saved.Plan(s.Config)
	if err != nil {
		return nil, err
	}
	return translate.New(plan, nil, saved.Entries)
}

// takePiece keeps a piece or, if it is the last, books its count.
func (t *term) takePiece(p *state.Piece, key string) (inbox.Outcome, error) {
	kept := t.saved.Pieces
	if p.N > 1 && (len(kept) != p.N-1 || kept[0].Count != p.Count) {
		return inbox.Outcome{}, refusal("another count was sent at the same time: send this one again")
	}
	if p.N == 1 || p.N == p.Of {
		for _, old := range kept {
			if err := t.ledger.put(sink.Entry{Key: state.PiecePrefix + strconv.Itoa(old.N)}); err != nil {
				return inbox.Outcome{}, err
			}
		}
		t.saved.Pieces = nil
	}
	if p.N < p.Of {
		t.saved.Pieces = append(t.saved.Pieces, *p)
		return inbox.Outcome{}, t.ledger.put(state.Entry(state.PiecePrefix+strconv.Itoa(p.N), p))
	}
	count, err := inbox.Unpack(append(kept[:p.N-1], *p))
	if err != nil {
		return inbox.Outcome{}, refusal(fmt.Sprintf("it cannot read this count (%s): run the bridge and the command from the same release", err))
	}
	return t.bookCount(count, key)
}

func (t *term) bookCount(count *proposal.Count, key string) (inbox.Outcome, error) {
	store, err := t.projected()
	if err != nil {
		return inbox.Outcome{}, err
	}
	staged := t.stage(key)
	planned, err := count.Plan(store, t.translator, t.saved.Opened(), time.Now(), staged.add)
	for id, book := range planned.Books {
		err = cmp.Or(err, t.checkProjected(id, book))
	}
	switch {
	case err != nil || planned.Events+len(planned.Problems) == 0:
		return inbox.Outcome{}, err
	case len(planned.Problems) > 0:
		return inbox.Outcome{}, refusal(fmt.Sprintf("row %d: %s", planned.Problems[0].Line, planned.Problems[0].Message))
	case t.saved.Site == "":
		if err := t.ledger.put(t.saved.Identify(t.config.Site)); err != nil {
			return inbox.Outcome{}, err
		}
	}
	return staged.book()
}

package web

import (
	"context"
	"time"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
)

// mixingPatience is how long a page waits for the index of compositions. Building
// that of a large ledger takes longer, and goes on without the page.
const mixingPatience = 2 * time.Second

// withLineage calls use if the index can be brought up to date soon enough.
func (s *server) withLineage(ctx context.Context, use func(*lineage.Index) error) (ready bool, err error) {
	open := func(use func(*lineage.Index) error) error {
		index, err := lineage.Open(lineage.Path(s.Config.ProjectionPath()), s.Store)
		if err != nil {
			return err
		}
		defer index.Close()
		return use(index)
	}
	if !s.mixing.run(mixingPatience, func() {
		// A question catches up too, and so meets any error again.
		_ = open(func(index *lineage.Index) error { return index.CatchUp(context.WithoutCancel(ctx)) })
	}) {
		return false, nil
	}
	return true, open(use)
}

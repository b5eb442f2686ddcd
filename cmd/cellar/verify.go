package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/chain"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
)

func (a *app) verifyCommand() *cobra.Command {
	var (
		source bool
		head   string
	)
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that the ledger is whole and unchanged",
		Long: `Read the whole log, and check its hash chain, the data contract, that it ends in
what its writer committed and has all that was read from it before, and that every row
of the projection and of the compositions is what the events give. For that it builds
both again in temporary files. Last, it holds the writer's state against its checksum
and the events. The bridge may be running.

--head proves that the ledger extends the one that a worksheet is stamped with.
If a period was closed with that hash, its reports are made again and compared.`,
		Example: `  cellar verify
  cellar verify --source
  cellar verify --head "$(cat filed/2026-03.hash)"`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var earlier *ledger.Hash
			if cmd.Flags().Changed("head") {
				earlier = new(ledger.Hash)
				if earlier.UnmarshalText([]byte(strings.TrimSpace(head))) != nil {
					return mistake.Wrong("--head %.80q is not a hash: give all 64 hex digits, as a worksheet or `cellar close` prints them", head)
				}
			}
			return a.withSite(func(s *site.Site) error {
				if err := a.verify(cmd.Context(), s, earlier); err != nil || !source {
					return err
				}
				return a.verifySource(cmd.Context(), s)
			})
		},
	}
	cmd.Flags().BoolVar(&source, "source", false, "also compare the ledger with the source's rows")
	cmd.Flags().StringVar(&head, "head", "", "also prove that the ledger extends the one that ended in this `HASH`")
	return cmd
}

// passed reports one check that holds.
func (a *app) passed(check, format string, args ...any) {
	fmt.Fprintf(a.stdout, "ok  %-10s  %s\n", check, show.Text(fmt.Sprintf(format, args...)))
}

// verify also looks for an earlier head, unless that is nil.
func (a *app) verify(ctx context.Context, s *site.Site, earlier *ledger.Hash) error {
	// The state is read first, so that it is not later than the events. A fault in those weighs more.
	saved, stateErr := state.Load(ctx, s.Log)
	t, err := addUpLog(ctx, s, earlier, a.log)
	if err != nil {
		return whatToDo(err)
	}
	if earlier != nil && t.found == 0 {
		return fmt.Errorf("none of the ledger's %s has the hash %s: check the hash and the site; if both are right, "+
			"the ledger was cut or rewritten since, so keep a copy of it and restore it from a backup", show.Count(t.Head.Seq, "event"), earlier)
	}
	if t.Head.Seq == 0 {
		a.sayEmpty(s)
		return stateErr
	}
	a.passed("chain", "%s of %s, each with its own id and the hash of the one before", show.Count(t.Head.Seq, "event"), s.Config.Site)
	a.passed("head", "event %d is as its writer committed it: %s", t.Head.Seq, t.Head.Hash)
	if len(t.Foreign) > 0 {
		a.passed("foreign", "%s", render.Foreign(t.Foreign))
	}
	return a.withProjection(ctx, s, nil, func(asked *query.Site) error {
		store, err := checkIndexes(ctx, asked, t)
		if errors.Is(err, projection.ErrDiffers) {
			return fmt.Errorf("%w; %s", err, mendProjection)
		} else if err != nil {
			return whatToDo(err)
		}
		defer store.Close()
		for i := range t.reversals {
			if err := ledger.Check(&t.reversals[i], store); err != nil {
				return whatToDo(err)
			}
		}
		a.passed("contract", "every event balances, and has the accounts and reason that its kind needs")
		a.passed("projection", "agrees with a plain sum of the events, for %s", show.Count(len(t.books), "vessel"))
		a.passed("snapshots", "each day's agrees with the events of that day, and each checkpoint with the days before it")
		if earlier != nil {
			a.passed("extends", "event %d has the given hash, so nothing up to it has changed; it is followed by %s", t.found, show.Count(t.Head.Seq-t.found, "event"))
			err = a.verifyFilings(store, t.found)
		}
		if err := cmp.Or(err, stateErr); err != nil {
			return err
		}
		if err := bridge.CheckState(s.Config, saved, store); err != nil {
			return err
		}
		a.passed("state", "is as its writer left it, and its books are the sums of the events")
		return nil
	})
}

func (a *app) verifyFilings(store *projection.Store, seq int64) error {
	filings, err := report.FilingsAt(store, seq)
	for _, f := range filings {
		if err := f.Reproduce(store); err != nil {
			return err
		}
		a.passed("filed", "%s comes out as %s closed it in event %d", f.Period.Name, f.By, f.Event)
	}
	return err
}

// checkIndexes holds the files that questions are answered from against the events. It returns
// a projection that was made from the log alone, for the caller to close.
func checkIndexes(ctx context.Context, asked *query.Site, t *logTotals) (*projection.Store, error) {
	if err := compareBooks(asked.Store, t, asked.Config.Unit); err != nil {
		return nil, err
	}
	if err := asked.Store.CheckSnapshots(t.audit); err != nil {
		return nil, err
	}
	fresh, err := asked.Store.Compare(ctx)
	if err != nil {
		return nil, err
	}
	if err := lineage.Compare(ctx, lineage.Path(asked.Config.ProjectionPath()), fresh); err != nil {
		fresh.Close()
		return nil, err
	}
	return fresh, nil
}

const mendProjection = "the ledger is sound: run `cellar rebuild`"

func compareBooks(store *projection.Store, t *logTotals, unit units.Display) error {
	books, err := store.Books(t.Head.Seq)
	if err != nil {
		return err
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(books)), maps.Keys(t.books))
	slices.Sort(ids)
	for _, id := range ids {
		if books[id] != t.books[id] {
			return fmt.Errorf("the projection has %s in the vessel %s, where the events up to %d add up to %s; %s",
				unit.Amount(books[id]), id, t.Head.Seq, unit.Amount(t.books[id]), mendProjection)
		}
	}
	return nil
}

func whatToDo(err error) error {
	if chain.Broken(err) {
		return fmt.Errorf("%w; stop `cellar run`, keep a copy of the log as it is, and find out who else can write to it; "+
			"then restore into a new log from a backup: a new one if `cellar backup` can leave the stray records out, and else the last", err)
	}
	return err
}

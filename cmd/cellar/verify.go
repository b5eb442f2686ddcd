package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/report"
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
what its writer committed and has all that was read from it before, and that the
projection and its daily snapshots agree with the events. The bridge may be running.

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
	// The witnesses come first, so that none can have seen more than that pass will.
	witnesses := projection.Witnesses(s.Config.ProjectionPath())
	t, err := addUpLog(ctx, s, witnesses, earlier, a.log)
	if err != nil {
		return whatToDo(err)
	}
	if err := a.checkWitnesses(witnesses, t); err != nil {
		return err
	}
	if earlier != nil && t.found == 0 {
		return fmt.Errorf("none of the ledger's %s has the hash %s: check the hash and the site; if both are right, "+
			"the ledger was cut or rewritten since, so keep a copy of it and restore it from a backup", show.Count(t.Head.Seq, "event"), earlier)
	}
	if t.Head.Seq == 0 {
		a.sayEmpty(s)
		return nil
	}
	a.passed("chain", "%s of %s, each with its own id and the hash of the one before", show.Count(t.Head.Seq, "event"), s.Config.Site)
	a.passed("head", "event %d is as its writer committed it: %s", t.Committed.Seq, t.Committed.Hash)
	return a.withProjection(ctx, s, nil, func(asked *query.Site) error {
		store := asked.Store
		for i := range t.reversals {
			if err := ledger.Check(&t.reversals[i], store); err != nil {
				return whatToDo(err)
			}
		}
		a.passed("contract", "every event balances, and has the accounts and reason that its kind needs")
		if err := compareBooks(store, t); err != nil {
			return err
		}
		a.passed("projection", "agrees with a plain sum of the events, for %s", show.Count(len(t.books), "vessel"))
		if err := store.CheckSnapshots(t.audit); errors.Is(err, projection.ErrSnapshot) {
			return fmt.Errorf("%w; %s", err, mendProjection)
		} else if err != nil {
			return err
		}
		a.passed("snapshots", "each day's agrees with the events of that day, and each checkpoint with the days before it")
		if earlier == nil {
			return nil
		}
		a.passed("extends", "event %d has the given hash, so nothing up to it has changed; it is followed by %s", t.found, show.Count(t.Head.Seq-t.found, "event"))
		return a.verifyFilings(store, t.found)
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

// checkWitnesses fails if the log lacks what was once read from it. That shows even a
// chain that was cut or rewritten with care, along with its writer's state.
func (a *app) checkWitnesses(witnesses []projection.Witness, t *logTotals) error {
	for _, w := range witnesses {
		var trouble string
		switch {
		case t.hashes[w.Head.Seq] == w.Head.Hash:
			continue
		case t.Head.Seq > 0 && t.firstID != w.FirstID:
			a.log.Warn("another ledger was here before this one; if it was replaced on purpose, delete what was read from it", "file", w.Path, "events", w.Head.Seq)
			continue
		case t.Head.Seq < w.Head.Seq:
			trouble = fmt.Sprintf("the log has %s, but once reached event %d", show.Count(t.Head.Seq, "event"), w.Head.Seq)
		default:
			trouble = fmt.Sprintf("event %d is not the one that was read from the log before, so it or an earlier one was rewritten", w.Head.Seq)
		}
		return fmt.Errorf("%s; restore the log from a backup that has those events, and keep %s, which has them too; if the log was replaced on purpose, delete that file", trouble, w.Path)
	}
	return nil
}

const mendProjection = "the ledger is sound: run `cellar rebuild`"

func compareBooks(store *projection.Store, t *logTotals) error {
	books, err := store.Books(t.Head.Seq)
	if err != nil {
		return err
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(books)), maps.Keys(t.books))
	slices.Sort(ids)
	for _, id := range ids {
		if books[id] != t.books[id] {
			return fmt.Errorf("the projection has %s L in the vessel %s, where the events up to %d add up to %s L; %s",
				show.Litres(books[id]), id, t.Head.Seq, show.Litres(t.books[id]), mendProjection)
		}
	}
	return nil
}

func whatToDo(err error) error {
	if tampered(err) {
		return fmt.Errorf("%w; stop `cellar run`, keep a copy of the log as it is, restore it from a backup, and find out who else can write to it", err)
	}
	return err
}

package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/translate"
)

func (a *app) reviewCommand() *cobra.Command {
	var formats formatFlags
	var kind string
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List what a person should look at",
		Long: `List what waits for a person, oldest first: the proposals of people, agents and the
bridge, each with what approving it would do, and what the bridge could not make
sense of. Nothing here has changed a volume. Settle it with approve or reject.`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	formats.addTo(cmd)
	cmd.Flags().StringVar(&kind, "kind", "", "list only this `KIND`, such as typo or moved_nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := a.withDesk(cmd.Context(), func(s site, d *review.Desk) error {
			proposals, err := waiting(cmd.Context(), d, kind)
			if err != nil {
				return err
			}
			items := make([]proposal.Item, len(proposals))
			for i, p := range proposals {
				items[i], err = d.Preview(p)
				if err != nil {
					return err
				}
			}
			if len(items) == 0 {
				a.say("There is nothing to review.")
			}
			return a.output(s, formats.format()).Review(items)
		})
		if errors.Is(err, errNoEvents) {
			return nil
		}
		return err
	}
	return cmd
}

var errNoEvents = errors.New("there is nothing to correct")

// withDesk calls use with the site's desk, or fails with errNoEvents.
func (a *app) withDesk(ctx context.Context, use func(site, *review.Desk) error) error {
	return a.withSite(func(s site) error {
		outcome := errNoEvents
		if err := a.withProjection(ctx, s, func(store *projection.Store) error {
			outcome = use(s, review.New(s.config, s.log, store, a.log))
			return nil
		}); err != nil {
			return err
		}
		return outcome
	})
}

// waiting returns the proposals of a kind, or all.
func waiting(ctx context.Context, d *review.Desk, kind string) ([]proposal.Proposal, error) {
	if kinds := proposal.AllKinds(); kind != "" && !slices.Contains(kinds, kind) {
		return nil, usagef("there is no --kind %.40q; %s", kind, suggest.Hint(kind, kinds))
	}
	queue, err := d.Queue(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(queue.Proposals), func(p proposal.Proposal) bool {
		return kind != "" && p.Kind != translate.FindingKind(kind)
	}), nil
}

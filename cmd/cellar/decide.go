package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/internal/site"
)

func (a *app) approveCommand() *cobra.Command {
	return a.decideCommand(proposal.Approved, &cobra.Command{
		Use:   "approve ID... --by NAME",
		Short: "Book proposals",
		Long: `Book proposals, each as the book stands by then. One that it no longer allows is
refused, and stays in the queue. The bridge may be running or not, and a proposal
is booked once however often it is approved.`,
		Example: `  cellar approve 3f2a91c0 --by mara
  cellar approve --all --kind cancelling_adjusts --by mara`,
	})
}

func (a *app) rejectCommand() *cobra.Command {
	return a.decideCommand(proposal.Rejected, &cobra.Command{
		Use:     "reject ID...",
		Short:   "Take proposals and findings off the list, and book nothing",
		Example: `  cellar reject 3f2a91c0 --note "that was tank 21"`,
	})
}

func (a *app) withdrawCommand() *cobra.Command {
	return a.decideCommand(proposal.Withdrawn, &cobra.Command{
		Use:     "withdraw ID...",
		Short:   "Take back proposals of your own",
		Example: `  cellar withdraw 3f2a91c0 --by jonas`,
	})
}

func (a *app) decideCommand(status proposal.Status, cmd *cobra.Command) *cobra.Command {
	var signer signFlags
	var all bool
	var kind, note string
	signer.addTo(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "take all that wait of one --kind, instead of ids")
	cmd.Flags().StringVar(&kind, "kind", "", "with --all, the `KIND` that review shows, such as typo")
	cmd.Flags().StringVar(&note, "note", "", "keep this `TEXT` with the decision")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		if all != (kind != "") || all == (len(ids) > 0) {
			return mistake.Wrong("give either the ids that `cellar review` lists, or --all with a --kind")
		}
		return a.withLedger(cmd.Context(), errNoEvents, func(s *query.Site) error {
			if err := signer.checkPerson(s.Site); err != nil && status != proposal.Withdrawn {
				return err
			}
			if all {
				proposals, err := s.Proposals(cmd.Context(), query.ProposalsParams{Kind: kind})
				if err != nil {
					return err
				}
				ids = proposals.IDs()
				a.say("%s of that kind.", show.Count(len(ids), "proposal"))
			}
			receipts, err := s.Desk.Decide(cmd.Context(), status, ids, signer.by, note)
			if err != nil {
				receipts = a.onlyAnswered(receipts)
			}
			return a.printReceipts(s.Site, signer.format(), receipts, err)
		})
	}
	return cmd
}

// onlyAnswered leaves out the proposals whose outcome was not heard. They may be pending no longer.
func (a *app) onlyAnswered(receipts []proposal.Receipt) []proposal.Receipt {
	asked := len(receipts)
	receipts = slices.DeleteFunc(receipts, func(r proposal.Receipt) bool { return r.Status == proposal.Pending && r.Refusal == "" })
	if unheard := asked - len(receipts); unheard > 0 {
		a.say("No outcome was heard for %s, which may yet be decided. Give the same command again: none is booked twice.", show.Count(unheard, "proposal"))
	}
	return receipts
}

// signFlags are those of every command that books or proposes in someone's name.
type signFlags struct {
	formatFlags
	by string
}

func (f *signFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print a JSON object for each proposal")
	cmd.Flags().StringVar(&f.by, "by", loginName(), "your `NAME`")
}

// checkPerson keeps an agent's name from under a decision.
func (f *signFlags) checkPerson(s *site.Site) error {
	holder, err := auth.Open(s.Config.DataDir).Named(f.by)
	if holder.Role == auth.Agent {
		return mistake.Wrong("%s is an agent, and only people decide: give your own name with --by", holder.Name)
	}
	return err
}

// printReceipts prints how far a request came, and fails if any of it was refused.
func (a *app) printReceipts(s *site.Site, format render.Format, receipts []proposal.Receipt, err error) error {
	if err := errors.Join(err, a.output(s, format).Receipts(receipts)); err != nil {
		return err
	}
	refused := slices.DeleteFunc(slices.Clone(receipts), func(r proposal.Receipt) bool { return r.Refusal == "" })
	if len(refused) > 0 {
		return fmt.Errorf("%d of %d refused, and nothing was booked for those", len(refused), len(receipts))
	}
	return nil
}

var errNoEvents = errors.New("there is nothing to correct")

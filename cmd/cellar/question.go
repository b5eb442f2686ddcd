package main

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/site"
)

// questionCommand makes the command of a declared question.
func (a *app) questionCommand(q *query.Question) *cobra.Command {
	words := strings.Fields(q.Command)
	cmd := &cobra.Command{
		Use: words[len(words)-1], Short: q.Summary, Long: q.Help, Example: q.Examples,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	var flags answerFlags
	flags.addTo(cmd, q)
	values, argument := url.Values{}, ""
	for _, p := range q.Params {
		if p.Arg != "" {
			argument = p.Name
			a.addArgument(cmd, p)
		} else if p.Flag != "" {
			a.addFlag(cmd, p, q.Choices[p.Name], values)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.Contains(args, "") {
			return mistake.Wrong("an argument is empty: give %s", cmd.Use)
		} else if len(args) > 0 {
			values[argument] = args
		}
		if err := flags.check(); err != nil {
			return err
		}
		return a.withSite(func(s *site.Site) error { return pointToVerify(a.answer(cmd.Context(), s, q, values, flags)) })
	}
	return cmd
}

func (a *app) answer(ctx context.Context, s *site.Site, q *query.Question, values url.Values, flags answerFlags) error {
	if empty, err := a.sayIfEmpty(ctx, s); err != nil || empty && !q.FromLog {
		return err
	}
	asked := query.New(s, query.Command)
	defer asked.Close()
	if q.Large {
		if err := asked.CatchUp(ctx); err != nil {
			return err
		}
		defer debug.SetGCPercent(debug.SetGCPercent(2000)) // Collecting on the way would be wasted work.
	}
	answer, err := q.Ask(ctx, asked, values)
	if err != nil {
		return err
	}
	if flags.xlsx != "" {
		return a.writeWorkbook(flags.xlsx, answer.(query.WorkbookAnswer))
	}
	out := a.output(s, flags.format())
	if flags.unit.given {
		out.Unit, out.Converted = flags.unit.chosen, true
	}
	err = answer.Print(ctx, query.Printer{Output: out, Say: a.say})
	if err == nil && q.Command == "review" && flags.format() == render.Table {
		a.mentionRules(ctx, asked)
	}
	return err
}

// mentionRules leaves any error to `cellar rules`, since the queue is of use without it.
func (a *app) mentionRules(ctx context.Context, asked *query.Site) {
	found, err := asked.Rules(ctx, query.RuleParams{})
	if err == nil && len(found.Offers) > 0 {
		a.say("`cellar rules` offers %s for changes that people keep explaining in one way.", show.Count(len(found.Offers), "rule"))
	}
}

// writeWorkbook leaves an earlier file of that name as it is until the new one is whole.
func (a *app) writeWorkbook(path string, answer query.WorkbookAnswer) error {
	var whole bytes.Buffer
	if err := answer.Workbook(&whole); err != nil {
		return err
	}
	for _, note := range answer.Notes() {
		a.say("%s", note)
	}
	if err := os.WriteFile(path, whole.Bytes(), 0o666); err != nil {
		return fmt.Errorf("%w: give --xlsx a file in a folder that you may write to, and close it if it is open", err)
	}
	a.say("Wrote %s.", path)
	return nil
}

// reportCommand holds the questions whose commands begin with "report".
func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report",
		Short: "Make the worksheets for excise returns",
		Long: `Make the worksheets for excise returns, each stamped with the ledger's seq and hash.
They are worksheets, not filings: check them before you copy a figure to a form.`,
		Example: `  cellar report ttb --period 2026-03
  cellar report register --period 2026 --xlsx register.xlsx`,
		// The flags of a misspelt report must not hide that mistake.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			var known []string
			for _, report := range cmd.Commands() {
				known = append(known, report.Name())
			}
			if len(args) == 0 {
				return mistake.Wrong("say which report: `cellar report %s`", strings.Join(known, "` or `cellar report "))
			}
			return mistake.Wrong("there is no report %.40q; %s", args[0], suggest.Hint(args[0], known))
		},
	}
}

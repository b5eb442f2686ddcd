package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/bridge/monitor"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/setup"
	"github.com/cellarledger/cellarledger/internal/site/sources"
)

func (a *app) doctorCommand() *cobra.Command {
	var format formatFlags
	var e examination
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the configuration, the source and the log, and print each fix",
		Long: `Check the configuration, the log, the mapping, and the source's settings, rights
and keys. Each finding comes with the SQL or the setting that mends it. It changes
nothing, and may be run beside the bridge. The exit status is 1 if a check fails.`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e.examine(cmd.Context(), a.configPath)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if err := (render.Output{To: a.stdout, Format: format.format()}).Checks(e.checks); err != nil && !readerLeft(err) {
				return err
			}
			if failed := e.count(capture.Fail); failed > 0 {
				return fmt.Errorf("%s failed: apply each fix, and run `cellar doctor` again", show.Count(failed, "check"))
			}
			a.say("No check failed, with %s. `cellar run` can follow this source.", show.Count(e.count(capture.Warn), "warning"))
			return nil
		},
	}
	cmd.Flags().BoolVar(&format.json, "json", false, "print a JSON object for each check")
	cmd.Flags().BoolVar(&e.sendTest, "notify", false, "also send a test message to notify.url")
	return cmd
}

// An examination is the checks of one visit to the doctor.
type examination struct {
	checks []capture.Check
	// sendTest says that the webhook is to get a message.
	sendTest bool
}

// record adds a check that has failed if err is not nil, and reports whether it passed.
// An error names its own fix.
func (e *examination) record(topic string, err error, passed string) bool {
	check := capture.Check{Topic: topic, Verdict: capture.Pass, Found: passed}
	if err != nil {
		check.Verdict, check.Found = capture.Fail, err.Error()
	}
	e.checks = append(e.checks, check)
	return err == nil
}

func (e *examination) count(verdict capture.Verdict) (n int) {
	for _, check := range e.checks {
		if check.Verdict == verdict {
			n++
		}
	}
	return n
}

func (e *examination) examine(ctx context.Context, configPath string) {
	cfg, err := config.Load(configPath)
	if e.record("configuration", err, configPath+" is valid") {
		e.source(ctx, cfg, e.log(ctx, cfg))
		e.webhook(ctx, cfg)
	}
}

func (e *examination) webhook(ctx context.Context, cfg *config.Config) {
	if e.sendTest {
		e.record("notify", monitor.SendTest(ctx, cfg), "the webhook took a test message")
		return
	}
	settings, err := cfg.Notify()
	if err != nil || settings.URL != nil {
		e.record("notify", err, "notify.url is set; `cellar doctor --notify` sends it a test message")
	}
}

// source checks the mapping and the server. Without a saved state, it goes on as if
// the ledger had not begun.
func (e *examination) source(ctx context.Context, cfg *config.Config, saved *state.Saved) {
	unread := saved == nil
	if unread {
		saved = &state.Saved{}
	}
	source, err := sources.Open(cfg, capture.Options{Ledger: saved.Ledger})
	if err == nil {
		defer source.Close()
		_, err = source.Tables(ctx)
	}
	if !e.record("source", err, cfg.SourceName()+" answers") {
		return
	}

	plan, at := e.mapping(ctx, cfg, source, saved)
	var tables []capture.Selection
	if plan != nil {
		tables = plan.Selections()
	}
	health, err := source.Check(ctx, tables, at)
	if !e.record("server", err, health.Server) {
		return
	}
	for _, check := range health.Checks {
		switch {
		case check.Topic == capture.TopicLogCap:
			check = judgeLogCap(check, cfg.Source.AcceptUncappedLog)
		case check.Topic == topicOtherLedgers && unread:
			continue // The ledger's own slot would look like another's.
		}
		e.checks = append(e.checks, check)
	}
	if plan != nil && !unread {
		e.rows(ctx, cfg, saved.Opened())
	}
	if err := cfg.Confirmed(); err != nil && !saved.Opened() {
		e.record("questions", err, "")
	}
}

// rows tries the mapping on the source's rows, and says how well it does.
func (e *examination) rows(ctx context.Context, cfg *config.Config, opened bool) {
	trial, err := tryMapping(ctx, cfg, nil)
	if err != nil || len(trial.Failures)+len(trial.Doubts) == 0 {
		e.record("rows", err, "the mapping makes sense of them")
	}
	if err != nil {
		return
	}
	for _, failure := range trial.Failures {
		e.record("rows", failure, "")
	}
	if err := trial.AgainstHistory(cfg); err != nil && !opened {
		e.record("history", err, "")
	}
	for _, doubt := range trial.Doubts {
		e.checks = append(e.checks, capture.Check{Topic: "rows", Verdict: capture.Warn, Found: doubt})
	}
	for _, line := range setup.Summary(trial, nil, setup.Unit{}, cfg) {
		e.record(line.Topic, nil, line.Text)
	}
}

const topicOtherLedgers = "other ledgers"

// mapping returns the plan, if there is one, and the checkpoint if it is one of that plan's tables.
func (e *examination) mapping(ctx context.Context, cfg *config.Config, source capture.Source, saved *state.Saved) (*bridge.Plan, capture.Checkpoint) {
	plan, err := bridge.Prepare(ctx, cfg, source, saved)
	if err != nil {
		e.record("mapping", err, "")
		return nil, capture.Checkpoint{}
	}
	var names []string
	for _, table := range plan.Selections() {
		names = append(names, table.Table)
	}
	slices.Sort(names)
	if !e.record("mapping", plan.Fits(saved), "it fits the tables "+strings.Join(names, ", ")) {
		return plan, capture.Checkpoint{}
	}
	return plan, saved.Checkpoint
}

// judgeLogCap makes an uncapped log a failure, or only a warning where that is accepted.
func judgeLogCap(check capture.Check, accepted bool) capture.Check {
	switch {
	case check.Verdict == capture.Pass:
	case accepted:
		check.Verdict, check.Found = capture.Warn, check.Found+"; the configuration accepts that"
	default:
		check.Verdict, check.Fix = capture.Fail, check.Fix+
			"\nor poll, with `poll: 10s` under `source`\nor accept the risk, with `accept_uncapped_log: true` there"
	}
	return check
}

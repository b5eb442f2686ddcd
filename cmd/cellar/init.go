package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/poll"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/setup"
	"github.com/cellarledger/cellarledger/internal/site/sources"
)

// initialiser carries out one `cellar init`.
type initialiser struct {
	*app
	site setup.Site
	sheetFlags
	stock string
	watch bool
}

func (a *app) initCommand() *cobra.Command {
	i := &initialiser{app: a}
	cmd := &cobra.Command{
		Use:   "init [URL|FILE]",
		Short: "Draft cellar.yaml from the cellar app's database, or from a spreadsheet",
		Long: `Read the cellar app's database, find the mapping that its data bears out, and say
what that gives. What stays in doubt is asked at a terminal, and else written under
"unconfirmed". Without a URL, it is taken from CELLAR_SOURCE. The URL is not written
to the file, a file that exists is left alone, and nothing in the database is changed.

The app's stock report (--stock) is the best evidence, even for a few vessels. With
--watch you do a job in the app and say what it was. Both need only SELECT.

In place of a URL it takes a SQLite file, a CSV file, an xlsx workbook or a folder
of exports. A debezium:// URL names topics.`,
		Example: `  export CELLAR_SOURCE=postgres://cellar:secret@db.example.com/winery
  cellar init --site hillside --timezone Europe/Berlin --stock report.csv
  cellar init --watch
  cellar init stock.xlsx`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 { // The usual message would quote a part of the password.
				return errors.New("init takes one URL: put quotes around it")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			url := append(args, os.Getenv(setup.Variable))[0]
			if strings.TrimSpace(url) == "" {
				return mistake.Wrong("name the app's database: give a URL such as postgres://user:password@host/database, or export it as %s", setup.Variable)
			}
			return i.run(cmd.Context(), url)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&i.site.Name, "site", "", "the winery's `NAME` in every event (default: the database's)")
	flags.StringVar(&i.site.Timezone, "timezone", "", "the winery's IANA `ZONE`, such as Europe/Berlin (default: UTC)")
	flags.StringVar(&i.site.Poll, "poll", "", "read the tables with this `PAUSE`, such as 10s, and not the database's log")
	flags.StringVar(&i.stock, "stock", "", "the app's stock report, as a CSV or xlsx `FILE` with vessels and their volumes")
	flags.BoolVar(&i.watch, "watch", false, "learn from jobs that you do in the app meanwhile")
	i.addTo(cmd)
	return cmd
}

func (i *initialiser) run(ctx context.Context, url string) (err error) {
	if _, err := os.Lstat(i.configPath); err == nil {
		return refuseToCreate(i.configPath, fs.ErrExist)
	}
	if i.site.Stock, err = i.readStock(); err != nil {
		return err
	}
	if i.atTerminal {
		i.site.Ask = func(q setup.Question) int { return i.ask(ctx, q) }
	}
	url, onSQLite := i.sqliteURL(url)
	url, isFile := i.fileURL(url)
	if isFile || onSQLite {
		i.site.URL, i.site.Name = url, cmp.Or(i.site.Name, siteAfterFile(url))
	}
	if isFile && i.watch {
		return mistake.Wrong("--watch is for a database: a spreadsheet is drafted by its headers")
	}
	draft, err := i.draft(ctx, url, isFile)
	if err != nil {
		return err
	}
	var summary []setup.Line
	var failure error
	if draft.Volumes != "" {
		summary, failure = i.try(ctx, draft, url)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := createFile(i.configPath, draft.YAML()); err != nil {
		return refuseToCreate(i.configPath, err)
	}
	switch {
	case draft.Volumes == "":
		return fmt.Errorf("no column was recognised as the volume in a vessel: %s has a skeleton to fill in. "+
			"Or delete it, and run init again with the app's stock report (--stock FILE) or with --watch", i.configPath)
	case failure != nil:
		return fmt.Errorf("the draft is written, but gives no volumes yet: %w", failure)
	}
	i.say("Wrote %s. It takes the volumes from %s.", i.configPath, draft.Volumes)
	i.say("")
	for _, line := range summary {
		fmt.Fprintf(i.stdout, "  %-8s %s\n", line.Topic, show.Text(line.Text))
	}
	i.nextSteps(draft, url)
	return nil
}

func (i *initialiser) draft(ctx context.Context, url string, isFile bool) (*setup.Draft, error) {
	source, err := i.openUnconfigured(url, &i.site)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	i.log.Info("reading the tables, and some rows of each")
	surveyed, err := setup.Survey(ctx, source)
	if err != nil {
		return nil, err
	}
	if isFile {
		return surveyed.DraftSheets(i.site), nil
	}
	if i.watch {
		if err := i.watchJobs(ctx, surveyed); err != nil {
			return nil, err
		}
	}
	i.site.NoLog = logObstacles(ctx, source, capture.TopicLogCap)
	draft, err := surveyed.Draft(ctx, i.site)
	// Views mostly repeat the tables, and may be costly to read, so they come second.
	if polled, ok := source.(*poll.Source); ok && err == nil && draft.Volumes == "" {
		return draftWithViews(ctx, polled, i.site, draft)
	}
	return draft, err
}

// try has the translator itself read the source by a draft, which then asks about what is amiss.
func (i *initialiser) try(ctx context.Context, draft *setup.Draft, url string) ([]setup.Line, error) {
	variable := []byte(`"${` + setup.Variable + `}"`)
	cfg, err := config.Parse(i.configPath, bytes.Replace(draft.YAML(), variable, []byte(yamlLiteral(url)), 1))
	if err != nil {
		return nil, err
	}
	trial, err := tryMapping(ctx, cfg, i.log)
	if err != nil {
		return nil, err
	}
	draft.Examine(trial, cfg.Location)
	return setup.Summary(trial, i.site.Stock, draft.Unit, cfg), nil
}

var notInSiteName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// openUnconfigured holds the URL and the flags to the rules of a configuration, and
// names a site that has no name after its database.
func (a *app) openUnconfigured(url string, site *setup.Site) (capture.Source, error) {
	text := "source: {url: " + yamlLiteral(url) + ", poll: " + yamlLiteral(cmp.Or(site.Poll, "off")) + "}\n"
	if site.Timezone != "" {
		text += "timezone: " + yamlLiteral(site.Timezone) + "\n"
	}
	name := site.Name
	if name == "" {
		name = "cellar"
	}
	cfg, err := config.Parse(a.configPath, []byte(text+"site: "+yamlLiteral(name)))
	if err != nil {
		return nil, blameArgument(err)
	}
	if site.Name == "" {
		_, address, _ := strings.Cut(cfg.SourceName(), "://")
		_, database := path.Split(address)
		database = strings.Trim(notInSiteName.ReplaceAllString(database, "-"), "-")
		if database != "" && strings.Contains(address, "/") {
			name = database[:min(len(database), 64)]
		}
		site.Name = name
	}
	source, err := sources.Open(cfg, capture.Options{Log: a.log})
	return source, blameArgument(err)
}

// yamlLiteral spells text so that a configuration reads it as it is.
func yamlLiteral(text string) string { return strconv.Quote(strings.ReplaceAll(text, "${", "$${")) }

// blameArgument words a mistake in a configuration as the wrong usage that it came from.
func blameArgument(err error) error {
	wrong, ok := errors.AsType[*config.Error](err)
	switch {
	case !ok:
		return err
	case wrong.Path == "source.poll":
		return mistake.Wrong("--poll: %s", wrong.Problem)
	case wrong.Path == "site" || wrong.Path == "timezone":
		return mistake.Wrong("--%s %s", wrong.Path, wrong.Problem)
	}
	return mistake.Wrong("the database's URL: %s", wrong.Problem)
}

// createFile fails if the file exists, and leaves no part of one behind.
func createFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}

func refuseToCreate(name string, cause error) error {
	if errors.Is(cause, fs.ErrExist) {
		return mistake.Wrong("%s exists already, and init never overwrites it: move it away, or name another file with --config", name)
	}
	return fmt.Errorf("%w: name a file that this user may create with --config", cause)
}

// sayList says nothing if there are no items.
func (a *app) sayList(heading string, items []string) {
	if len(items) > 0 {
		a.say("")
		a.say("%s", heading)
	}
	for _, item := range items {
		a.say("  - %s", item)
	}
}

func (a *app) nextSteps(draft *setup.Draft, url string) {
	a.sayList(fmt.Sprintf("The file has %s to check, marked CHECK:", show.Count(len(draft.Doubts()), "thing")), draft.Doubts())
	a.sayList("The ledger will not open until these are settled, and `unconfirmed` is deleted from the file:", draft.Questions())
	if draft.OffersHistory() {
		a.say("")
		a.say("The log bears the past out. To have the first run book it too, take the # off `history_since` in the file.")
	}
	program := "cellar"
	if a.configPath != "cellar.yaml" {
		program += " --config " + a.configPath
	}
	a.say("")
	a.say("Hold these volumes against the app's screen. If they agree:")
	checked := "the database's settings and rights"
	switch {
	case strings.HasPrefix(url, "file:"):
		checked = "every cell that is mapped"
	case strings.HasPrefix(url, "sqlite:"):
		checked = "the mapping against the file"
	case os.Getenv(setup.Variable) != url:
		a.say("  export %s='…'  # the URL that you gave, which the file does not hold", setup.Variable)
	}
	a.say("  %s doctor  # checks %s, and prints each fix", program, checked)
	a.say("  %s run     # books the opening balances, and follows the app", program)
}

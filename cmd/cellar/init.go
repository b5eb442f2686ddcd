package main

import (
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
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/setup"
	"github.com/cellarledger/cellarledger/internal/site/sources"
)

func (a *app) initCommand() *cobra.Command {
	var site setup.Site
	cmd := &cobra.Command{
		Use:   "init [URL|FILE]",
		Short: "Draft cellar.yaml from the cellar app's database, or from a spreadsheet",
		Long: `Read the tables of the cellar app's database and some of their rows, draft the
configuration, and print the volumes that it gives. Without a URL, it is taken
from CELLAR_SOURCE. The URL is not written to the file, a file that exists is
left alone, and nothing in the database is changed.

Where the database's log would need a restart or a right that the user lacks, it
offers polling, which needs only SELECT. In place of a URL it takes a SQLite file,
a CSV file, an xlsx workbook or a folder of exports. A debezium:// URL names topics.`,
		Example: `  export CELLAR_SOURCE=postgres://cellar:secret@db.example.com/winery
  cellar init --site hillside --timezone Europe/Berlin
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
			return a.initialise(cmd.Context(), url, site)
		},
	}
	cmd.Flags().StringVar(&site.Name, "site", "", "the winery's `NAME` in every event (default: the database's)")
	cmd.Flags().StringVar(&site.Timezone, "timezone", "", "the winery's IANA `ZONE`, such as Europe/Berlin (default: UTC)")
	cmd.Flags().StringVar(&site.Poll, "poll", "", "read the tables with this `PAUSE`, such as 10s, and not the database's log")
	return cmd
}

func (a *app) initialise(ctx context.Context, url string, site setup.Site) error {
	if _, err := os.Lstat(a.configPath); err == nil {
		return refuseToCreate(a.configPath, fs.ErrExist)
	}
	url, onSQLite := a.sqliteURL(url)
	url, isFile := a.fileURL(url)
	if onSQLite {
		site.URL = url
	}
	if (isFile || onSQLite) && site.Name == "" {
		site.Name = siteAfterFile(url)
	}
	source, err := a.openUnconfigured(url, &site)
	if err != nil {
		return err
	}
	defer source.Close()
	a.log.Info("reading the tables, and some rows of each")
	var drafted *setup.Draft
	if isFile {
		drafted, err = setup.FromSheets(ctx, source, site, url)
	} else {
		site.NoLog = logObstacles(ctx, source)
		drafted, err = setup.New(ctx, source, site)
	}
	if err != nil {
		return err
	}
	if err := createFile(a.configPath, drafted.YAML); err != nil {
		return refuseToCreate(a.configPath, err)
	}
	if len(drafted.Volumes) == 0 {
		return fmt.Errorf("no column was recognised as the volume in a vessel: %s has a skeleton to fill in, "+
			"and `cellar run --dry-run` shows what it gives", a.configPath)
	}

	a.say("Wrote %s. It takes the volumes from %s.", a.configPath, strings.Join(drafted.Volumes, " and "))
	a.say("")
	if err := a.preview(ctx, drafted, url, site.NoLog != ""); err != nil {
		return fmt.Errorf("the draft is written, but gives no volumes yet: %w", err)
	}
	a.nextSteps(drafted, url)
	return nil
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

func (a *app) nextSteps(drafted *setup.Draft, url string) {
	if len(drafted.Doubts) > 0 {
		a.say("")
		a.say("The file has %s to check, marked CHECK:", show.Count(len(drafted.Doubts), "thing"))
		for _, doubt := range drafted.Doubts {
			a.say("  - %s", doubt)
		}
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

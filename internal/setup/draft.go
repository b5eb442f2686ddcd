package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// Variable is the environment variable from which a draft takes the source's URL.
const Variable = "CELLAR_SOURCE"

// Site is what a database cannot say about a winery.
type Site struct {
	Name string
	// Timezone is an IANA name. If it is empty, the draft has UTC and says so.
	Timezone string
	// URL is that of a source without a secret. If it is empty, the draft reads [Variable].
	URL string
	// Poll is the pause between two polls, or empty. NoLog says what keeps the bridge
	// from the database's log, if anything does.
	Poll, NoLog string
}

// Draft is a configuration for a person to check.
type Draft struct {
	// YAML is the file. It holds no part of a database's URL.
	YAML []byte
	// Volumes names the columns that were taken to store the volumes, as table.column.
	// If there are none, the file is a skeleton.
	Volumes []string
	// Unit is the one that the app seems to show.
	Unit Unit
	// Doubts are the file's CHECK comments.
	Doubts []string
}

// cellar is what has been worked out about a database so far.
type cellar struct {
	tables, vessels []*table
	// candidates might store the volumes, and chosen are those that are mapped.
	candidates, chosen []store
}

// New reads a source's tables and some of their rows, and drafts its configuration.
func New(ctx context.Context, source Source, site Site) (*Draft, error) {
	tables, err := survey(ctx, source)
	if err != nil {
		return nil, err
	}
	findReferences(tables)
	c := &cellar{tables: tables, vessels: findVessels(tables)}
	c.candidates = c.findStores()
	c.chosen = choose(c.candidates)

	var d document
	url := fmt.Sprintf(`"${%s}"`, Variable)
	if site.URL != "" {
		url = doubleQuoted(literally(site.URL))
	}
	d.site(site, url)
	c.write(&d)
	return c.draft(&d), nil
}

func (c *cellar) draft(d *document) *Draft {
	draft := &Draft{YAML: []byte(d.String()), Doubts: d.doubts}
	draft.Unit, _ = c.usualUnit()
	for _, s := range c.chosen {
		draft.Volumes = append(draft.Volumes, s.volume.String())
	}
	return draft
}

func (d *document) site(site Site, url string) {
	d.comment("", "Drafted by `cellar init`, from the names and some rows of the app's tables. Read each comment that is marked for checking "+
		"before the first `cellar run`. `cellar run --dry-run` shows what a change here does, and docs/reference/configuration.md has every key.")
	d.setting("", setting{key: "site", value: word(site.Name)})
	zone := setting{key: "timezone", value: scalar(cmp.Or(site.Timezone, "UTC")), remark: "of the times that the app stores without a zone"}
	if site.Timezone == "" {
		zone.doubts = []string{"The time zone is UTC. Name the winery's, such as Europe/Berlin or America/Los_Angeles."}
	}
	d.setting("", zone)
	if site.NoLog != "" {
		d.doubt("", "The database's log cannot be read yet: "+site.NoLog+". `cellar doctor` gives each fix. To do without the log, "+
			"add `poll: 10s` under `source`. That needs only SELECT, and docs/reference/polling.md says what it cannot see.")
	}
	if site.Poll != "" {
		url += ", poll: " + strings.Join(strings.Fields(site.Poll), "")
	}
	fmt.Fprintf(d, "source: {url: %s}\n", url)
	fmt.Fprintln(d, `# ledger: {url: "kafka://localhost:9092/cellar.ledger"} # without this, the ledger is a file in cellar-data`)
}

func (c *cellar) write(d *document) {
	d.list("vessels", "The tables that list vessels.", entries(c.vessels, c.vesselEntry))
	d.list("lots", "The tables that list lots.", entries(c.lotTables(), c.lotEntry))
	d.list("volumes", "The rows that store how much wine there is now.", entries(c.chosen, c.volumeEntry))
	if len(c.chosen) == 0 {
		c.skeleton(d)
	}
	d.list("temperatures", "Thermometers. Each vessel's latest value corrects its litres to 20 °C.", entries(c.tables, c.sensorEntry))
	operations := entries(c.tables, c.operationEntry)
	d.list("operations", "The app's own logs of work. Codes that already are kinds, such as rack, need no entry.", operations)
	c.leftOut(d)

	fmt.Fprintln(d)
	d.comment("", "Five seconds suit an app that saves a whole job at once. Where people save each vessel by hand, make the window "+
		"as long as a slow job takes to type, such as 15m. The tolerance must cover what a racking or a fining loses.")
	fmt.Fprintln(d, "pairing: {window: 5s, tolerance: 3%}")
	d.list("rules", rulesComment, c.rules())
}

const rulesComment = "Rules apply where the app stated nothing, and the first match wins. Keep them narrow: " +
	"what no rule claims is an adjust, which is better than a wrong movement."

func entries[T any](items []T, entryOf func(T) *entry) (all []*entry) {
	for _, item := range items {
		if e := entryOf(item); e != nil {
			all = append(all, e)
		}
	}
	return all
}

// leftOut names what a person might expect in the mapping, and will not find there.
func (c *cellar) leftOut(d *document) {
	var doubts, unreadable []string
	for _, t := range c.tables {
		if t.unreadable && t.promise() > 0 {
			unreadable = append(unreadable, t.name)
		}
		switch {
		case len(c.chosen) == 0 || c.stores(t) || t.words.Has(vocabulary.Aside):
		case slices.Contains(c.vessels, t):
			if !slices.ContainsFunc(c.chosen, func(s store) bool {
				return slices.ContainsFunc(s.vessel, func(to choice) bool { return to.table == t })
			}) {
				doubts = append(doubts, fmt.Sprintf("No volumes were found for the vessels of %s, so they count as empty.", t.name))
			}
		case c.looksLikeLog(t) && vocabulary.KindIn(t.words) != vocabulary.Ignore && t.first(isVolume) != nil && c.operationEntry(t) == nil:
			doubts = append(doubts, fmt.Sprintf("%s may be a log of work, but its vessels or its kind were not found. Without it, movements are inferred.", t.name))
		}
	}
	if len(unreadable) > 0 {
		doubts = append(doubts, fmt.Sprintf("The rows of %s could not be read, so only names were evidence. This user may lack SELECT.", some(unreadable)))
	}
	for _, doubt := range doubts {
		fmt.Fprintln(d)
		d.doubt("", doubt)
	}
}

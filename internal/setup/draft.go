package setup

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/units"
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
	// Stock is its stock report, and Ask the way to its people. Either may be nil.
	Stock *Stock
	Ask   Ask
}

// Draft is a configuration for a person to check.
type Draft struct {
	// Volumes says where the volumes are taken from. If that is empty, the file is a skeleton.
	Volumes string
	// Unit is the one that the app seems to show.
	Unit Unit

	site Site
	interview
	mapping document
	// history is the date from which the log bears the past out, and withHistory says that it is to be booked.
	history     string
	withHistory bool
}

func (a *App) begin(site Site) (*Draft, *investigation) {
	d := &Draft{site: site, Unit: litres, interview: interview{person: site.Ask}}
	return d, &investigation{App: a, interview: &d.interview, stock: site.Stock, timezone: site.Timezone, vesselScores: map[*table]float64{}}
}

// Draft works out how the app keeps its wine. It is called once.
func (a *App) Draft(ctx context.Context, site Site) (*Draft, error) {
	d, in := a.begin(site)
	for _, profile := range profiles {
		if d.Volumes = profile(ctx, in, &d.mapping); d.Volumes != "" {
			d.mapping.pairing(usualWindow, "the system saves each step of a job at once")
			return d, ctx.Err()
		}
	}
	accounts := in.accounts(ctx)
	if len(accounts) == 0 {
		a.skeleton(&d.mapping)
		return d, ctx.Err()
	}
	account := in.settle(accounts)
	account.write(&d.mapping)
	d.Volumes, d.Unit = account.String(), account.unit()
	return d, ctx.Err()
}

// unit returns the one that the app's people are likely to think in.
func (a *account) unit() Unit {
	size := a.factor
	if len(a.stores) > 0 {
		size = cmp.Or(a.stores[0].usualSize(), size)
	} else {
		size *= a.read()[0].scale
	}
	if unit, _ := unitOfSize(size); unit.Litres > 1 {
		return unit
	}
	return litres
}

// YAML returns the file. It holds no part of a database's URL.
func (d *Draft) YAML() []byte {
	top := d.top()
	return []byte(top.String() + d.mapping.String())
}

// Doubts returns the file's CHECK comments.
func (d *Draft) Doubts() []string { return append(d.top().doubts, d.mapping.doubts...) }

// Questions returns what the file has under `unconfirmed`.
func (d *Draft) Questions() []string { return d.open }

// top writes what stands before the mapping.
func (d *Draft) top() *document {
	top, site := &document{}, d.site
	top.comment("", "Drafted by `cellar init`. Beside each choice stands its evidence. `cellar run --dry-run` shows what a change here does, "+
		"and docs/reference/configuration.md has every key.")
	top.setting("", setting{key: "site", value: word(site.Name)})
	zone := setting{key: "timezone", value: scalar(cmp.Or(site.Timezone, "UTC")), remark: "of the times that the app stores without a zone"}
	if site.Timezone == "" {
		zone.doubts = []string{"The time zone is UTC. Name the winery's, such as Europe/Berlin or America/Los_Angeles."}
	}
	top.setting("", zone)
	if unit, _ := units.ParseDisplay(d.Unit.Name); unit != units.Litres {
		top.setting("", setting{key: "display_unit", value: unit.String(), remark: "what people read, since the app has its volumes in it"})
	}
	if site.NoLog != "" {
		top.doubt("", "The database's log cannot be read yet: "+site.NoLog+". `cellar doctor` gives each fix. To do without the log, "+
			"add `poll: 10s` under `source`. That needs only SELECT, and docs/reference/polling.md says what it cannot see.")
	}
	source := fmt.Sprintf(`url: "${%s}"`, Variable)
	if site.URL != "" {
		source = "url: " + doubleQuoted(literally(site.URL))
	}
	if site.Poll != "" {
		source += ", poll: " + strings.Join(strings.Fields(site.Poll), "")
	}
	fmt.Fprintf(top, "source: {%s}\n", source)
	fmt.Fprintln(top, `# ledger: {url: "kafka://localhost:9092/cellar.ledger"} # without this, the ledger is a file in cellar-data`)
	d.writeHistory(top)
	if len(d.open) > 0 {
		fmt.Fprintln(top)
		top.comment("", "The ledger does not open on a guess. Settle each of these, and then delete this key.")
		fmt.Fprintln(top, "unconfirmed:")
		for _, question := range d.open {
			fmt.Fprintln(top, "  - "+scalar(printable(question)))
		}
	}
	return top
}

func (d *Draft) writeHistory(top *document) {
	if d.history == "" {
		return
	}
	fmt.Fprintln(top)
	if d.withHistory {
		top.comment("", "The first run books the logged work since this day. Without this, the ledger opens with today's volumes.")
	} else {
		top.comment("", "The log bears the past out. To have the first run book it, take the # off the next line.")
		fmt.Fprint(top, "# ")
	}
	fmt.Fprintln(top, "history_since: "+d.history)
}

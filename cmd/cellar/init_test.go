package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/examples/mappings"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/ledger"
)

// Each file in testdata/init is an app's database. Its comments say which column has
// the volume, what each vessel holds, what the draft says or never says, and what it asks.
func TestInitDraftsAMappingThatWorks(t *testing.T) {
	files, _ := filepath.Glob("testdata/init/*.sql")
	if len(files) == 0 {
		t.Fatal("there are no schemas")
	}
	onEachSource(t, func(t *testing.T, engine servers.Engine) {
		for _, file := range files {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".sql"), func(t *testing.T) { testDraft(t, engine, file) })
		}
	})
}

func testDraft(t *testing.T, engine servers.Engine, file string) {
	script, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	expected := func(key, separator string) (all []string) {
		for _, match := range regexp.MustCompile(`(?m)^-- `+key+`: (.*)$`).FindAllStringSubmatch(string(script), -1) {
			all = append(all, strings.Split(match[1], separator)...)
		}
		return all
	}
	example, _ := mappings.Files.ReadFile(filepath.Base(file)) // Only the four shapes have one.
	n := newNewcomer(t, engine, string(example)+string(script))

	printed := n.want(exitDone, "init", "It takes the volumes from "+expected("volume", "\n")[0]+".")
	drafted := n.configuration()
	defer func() {
		if t.Failed() {
			t.Log(drafted)
		}
	}()
	for _, phrase := range expected("says", " | ") {
		if !strings.Contains(drafted, phrase) {
			t.Errorf("the draft does not say %s", phrase)
		}
	}
	for _, phrase := range expected("never", " | ") {
		if strings.Contains(drafted, phrase) {
			t.Errorf("the draft says %s", phrase)
		}
	}
	if questions, want := n.questions(), expected("asks", " | "); !slices.EqualFunc(questions, want, strings.Contains) {
		t.Errorf("the draft asks %q, want %q", questions, want)
	}

	want, got := map[string]ledger.Volume{}, map[string]ledger.Volume{}
	for _, holding := range expected("holds", "; ") {
		vessel, litres, _ := strings.Cut(holding, " = ")
		want[vessel], err = ledger.ParseLitres(litres)
		n.check(err)
		if want[vessel] > 0 && !strings.Contains(printed, vessel+" "+units.Litres.Format(want[vessel])) {
			t.Errorf("init does not print %s:\n%s", holding, printed)
		}
	}
	for line := range strings.Lines(n.want(exitDone, "run --dry-run --json")) {
		var e ledger.Event
		n.check(json.Unmarshal([]byte(line), &e))
		for _, p := range e.Postings {
			if p.Account == ledger.AccountVessel {
				got[p.Vessel] += p.Volume
			}
		}
	}
	maps.DeleteFunc(want, func(_ string, v ledger.Volume) bool { return v == 0 })
	maps.DeleteFunc(got, func(_ string, v ledger.Volume) bool { return v == 0 })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the dry run opens with other volumes:\n%s", diff)
	}
}

const coldTank = `CREATE TABLE tanks (id integer PRIMARY KEY, code varchar(9), capacity_l integer, volume_l integer, temp_c integer);
	INSERT INTO tanks VALUES (1, 'T1', 6000, 5000, 0)`

func TestInitLeavesOnlyItsFileAndNoPassword(t *testing.T) {
	n := newNewcomer(t, onPostgres, coldTank)
	t.Setenv("CELLAR_SOURCE", "")
	address, err := url.Parse(n.db.URL)
	n.check(err)
	address.User = url.UserPassword(address.User.Username(), "hunter2")

	var output bytes.Buffer
	if status := newApp(&output, &output).execute(t.Context(), n.args("init --site hillside --timezone Europe/Berlin "+address.String())); status != exitDone {
		t.Fatalf("init exits with %d: %s", status, &output)
	}
	all := output.String() + n.configuration()
	if strings.Contains(all, "hunter2") {
		t.Errorf("the password is shown or written: %s", all)
	}
	// The litres are those on the app's screen, and not the 5,015.460 that they are at 20 °C.
	for _, phrase := range []string{"5,000.000", "export CELLAR_SOURCE=", "site: hillside", "timezone: Europe/Berlin", `"${CELLAR_SOURCE}"`} {
		if !strings.Contains(all, phrase) {
			t.Errorf("%s is missing from %s", phrase, all)
		}
	}
	if files, _ := os.ReadDir(n.dir); len(files) != 1 || n.madeInSource() != 0 {
		t.Errorf("init left %v, and %d things in the source", files, n.madeInSource())
	}
}

func TestInitBesideALedgerPrintsTheSourcesVolumes(t *testing.T) {
	n := twoTanks(t, onPostgres, "")
	n.want(exitDone, "run --once")
	before := n.configuration()
	n.want(exitUsage, "init", "never overwrites")
	if n.configuration() != before {
		t.Error("init changed the configuration")
	}
	n.want(exitDone, "init --config "+n.path("second.yaml"), "900.000", "--config "+n.path("second.yaml")+" doctor")
}

func TestInitLeavesASkeletonWhereItFindsNothing(t *testing.T) {
	n := newNewcomer(t, onPostgres, `CREATE TABLE invoices (id integer PRIMARY KEY, amount integer, api_token text)`)
	n.want(exitFailed, "init", "no column was recognised", "skeleton")
	if skeleton := n.configuration(); !strings.Contains(skeleton, "# volumes:") || !strings.Contains(skeleton, "invoices: id, amount\n") {
		t.Errorf("the skeleton is of no use:\n%s", skeleton)
	}
	n.want(exitUsage, "run --dry-run", "say which table stores the volumes")
}

func TestInitRefusesWrongUsageAndWritesNothing(t *testing.T) {
	t.Setenv("CELLAR_SOURCE", "")
	s := &shelf{t: t, dir: t.TempDir()}
	for line, phrase := range map[string]string{
		"init":                               "export it as CELLAR_SOURCE",
		"init sqlite://app:hunter2@db/x":     "write sqlite:cellar.db",
		"init postgres://app:hunter2/@db/x":  "percent-encode",
		"init postgres://app:a hunter2@db":   "put quotes around it",
		"init postgres:///x --site a/b":      `--site "a/b" cannot name a site`,
		"init postgres:///x --timezone Mars": `--timezone "Mars" is not a time zone`,
	} {
		var output bytes.Buffer
		status := newApp(&output, &output).execute(t.Context(), s.args(line))
		if said := output.String(); status != exitUsage || !strings.Contains(said, phrase) || strings.Contains(said, "hunter2") {
			t.Errorf("`%s` exits with %d and says %s", line, status, said)
		}
	}
	if files, _ := os.ReadDir(s.dir); len(files) > 0 {
		t.Errorf("init left %v", files)
	}
}

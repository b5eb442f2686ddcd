package config_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

var sameZone = cmp.Comparer(func(a, b *time.Location) bool { return a.String() == b.String() })

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Parse("cellar.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func sample(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/cellar.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// wantMistake checks that err is a [config.Error] that says want, and no secret.
func wantMistake(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %T %v, want a config.Error with %q", err, err, want)
	} else if strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "\n") {
		t.Errorf("%q shows a secret, or is not one line", err)
	}
}

func TestEveryKeyReachesItsPlace(t *testing.T) {
	c, err := config.Load("testdata/cellar.yaml")
	if err != nil {
		t.Fatal(err)
	}
	column := func(text string) mapping.Field { return mapping.Field{Text: text} }
	constant := func(text string) mapping.Field { return mapping.Field{Text: text, Constant: true} }
	berlin, _ := time.LoadLocation("Europe/Berlin")
	either := mapping.Link{"tanks": column("tank_id"), "barrels": column("barrel_id")}
	tanks := mapping.VesselTable{
		Rows:  mapping.Rows{Table: "tanks", Key: []string{"id"}, Where: column("estate == 1")},
		Units: mapping.Units{Unit: "hL"}, Name: column("code"), Class: constant("tank"), Capacity: column("size"),
	}
	barrels := tanks
	barrels.Table, barrels.Class, barrels.Attributes = "barrels", constant("barrel"), map[string]mapping.Field{"cooper": column("maker")}
	want := mapping.Mapping{
		Site: "hillside", Location: berlin, OpeningAt: time.Date(2025, 12, 31, 23, 0, 0, 0, time.UTC),
		Vessels: []mapping.VesselTable{tanks, barrels},
		Lots: []mapping.LotTable{{
			Rows: mapping.Rows{Table: "lots", Key: []string{"estate", "code"}}, Name: column("code"), Alcohol: column("12.5"),
			Attributes: map[string]mapping.Field{"variety": column("grape"), "vintage": constant("2025")},
		}},
		Volumes: []mapping.VolumeTable{{
			Rows: mapping.Rows{Table: "contents"}, Units: mapping.Units{UnitColumn: column("unit")},
			Remarks: mapping.Remarks{Time: column("updated_at"), Operator: column(`lookup("users", updated_by).name`), Note: column("note")},
			Vessel:  either, Lot: mapping.Link{"": column("lot_id")}, Volume: column(`row["Füllmenge"]`),
			Temperature: column("temp"), TemperatureUnit: "F",
		}},
		Temperatures: []mapping.TemperatureTable{{
			Rows: mapping.Rows{Table: "probes"}, Vessel: either, Temperature: column("celsius"), Time: column("read_at"),
		}},
		Operations: []mapping.OperationTable{{
			Rows: mapping.Rows{Table: "operations", Where: column("voided_at == nil && litres > 0")}, Kind: column("op_type"),
			Kinds: map[string]string{"XFER": "transfer", "007": "rack", "1.50": "top", "true": "ignore", "NO": "loss"},
			From:  mapping.Link{"": constant("press")}, To: mapping.Link{"": column("to_tank")},
			Volume: column("litres"), Loss: column("loss_l"),
		}},
		Pairing:      mapping.Pairing{Window: 90 * time.Second, Tolerance: 0.015},
		Reference:    map[ledger.Kind]string{ledger.KindTransfer: "operation"},
		DipTolerance: 0.003,
		Rules:        []mapping.Rule{{Name: "barrel topping", When: `to.class == "barrel" && litres <= 50`, Kind: ledger.KindTop, Reason: "topping"}},
	}
	if diff := cmp.Diff(want, c.Mapping, sameZone); diff != "" {
		t.Error(diff)
	}
	if dir, _ := filepath.Abs("testdata/data"); c.DataDir != dir {
		t.Errorf("DataDir is %s, want %s", c.DataDir, dir)
	}
	if c.Source.CompareEvery != 30*time.Minute || !c.Source.AcceptUncappedLog {
		t.Errorf("Source is %+v", c.Source)
	}
}

func TestOnlyTheSiteIsNeeded(t *testing.T) {
	c := parse(t, "site: hillside\nvessels:\npairing:\n")
	want := mapping.Mapping{Site: "hillside", Location: time.UTC, Pairing: mapping.Pairing{Window: 5 * time.Second, Tolerance: 0.02}}
	if diff := cmp.Diff(want, c.Mapping, sameZone); diff != "" {
		t.Error(diff)
	}
	if c.Source.CompareEvery != time.Hour || !filepath.IsAbs(c.DataDir) || filepath.Base(c.DataDir) != "cellar-data" {
		t.Errorf("got %+v in %s", c.Source, c.DataDir)
	}
}

func TestZeroNeedsNoUnit(t *testing.T) {
	for _, never := range []string{"0", "off"} {
		c := parse(t, "site: a\npairing: {window: 0, tolerance: 0}\nsource: {compare_every: "+never+"}")
		if c.Mapping.Pairing != (mapping.Pairing{}) || c.Source.CompareEvery != 0 {
			t.Errorf("got %+v and %+v", c.Mapping.Pairing, c.Source)
		}
	}
}

func TestFilesFromOtherEditorsReadTheSame(t *testing.T) {
	plain := sample(t)
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, text := range map[string]string{"BOM": "\uFEFF" + plain, "CRLF": windows, "UTF-16": utf16, "markers": "---\n" + plain + "...\n"} {
		if diff := cmp.Diff(parse(t, plain).Mapping, parse(t, text).Mapping, sameZone); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestVariablesAreExpandedOnceAfterParsing(t *testing.T) {
	const awkward = `a #b "c" 'd', {e}: ${F}`
	t.Setenv("AWKWARD", awkward)
	c := parse(t, "site: a\nrules:\n  - name: ${AWKWARD}\n    reason: $${AWKWARD} costs $5")
	if want := (mapping.Rule{Name: awkward, Reason: "${AWKWARD} costs $5"}); c.Mapping.Rules[0] != want {
		t.Errorf("got %+v, want %+v", c.Mapping.Rules[0], want)
	}
}

func TestLocateFindsTheLine(t *testing.T) {
	t.Setenv("UNIT", "hunter2")
	c := parse(t, "site: a\nvolumes:\n  - table: tanks\n  - table: barrels\n    volume: volum_l\n    unit: ${UNIT}")
	for path, want := range map[string]string{
		"volumes[1].volume": "cellar.yaml:5: volumes[1].volume: wrong",
		"volumes[1].vessel": "cellar.yaml:4: volumes[1].vessel: wrong",
		"operations":        "cellar.yaml: operations: wrong",
	} {
		wantMistake(t, c.Locate(&mapping.Error{Path: path, Problem: "wrong"}), want)
	}
	wantMistake(t, c.Locate(&mapping.Error{Path: "volumes[1].unit", Problem: `"hunter2" is no unit`}), `"${UNIT}" is no unit`)
	if c.Locate(nil) != nil || !errors.Is(c.Locate(os.ErrClosed), os.ErrClosed) {
		t.Error("other errors must pass")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Add("site: &a [*a, {? b: !!str c, <<: *a}]\n---\n- |\n x")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := config.Parse("cellar.yaml", []byte(text))
		if _, mistake := errors.AsType[*config.Error](err); !mistake && (err != nil || c.Site == "") {
			t.Errorf("got %v, %v", c, err)
		}
	})
}

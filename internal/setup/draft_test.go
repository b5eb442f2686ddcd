package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// grid is a table whose first row names the columns, and whose first column is its key.
// Whole schemas are tried on real servers, by the tests of cmd/cellar.
type grid struct {
	name      string
	rows      [][]string
	forbidden bool
}

type memory struct {
	grids   []grid
	sampled []string
}

func (m *memory) grid(name string) grid {
	return m.grids[slices.IndexFunc(m.grids, func(s grid) bool { return s.name == name })]
}

func (m *memory) Tables(context.Context) (names []string, _ error) {
	for _, s := range m.grids {
		names = append(names, s.name)
	}
	return names, nil
}

func (m *memory) Describe(_ context.Context, names []string) (tables []capture.Table, _ error) {
	for _, name := range names {
		s := m.grid(name)
		t := capture.Table{Name: name, Key: s.rows[0][:1]}
		for i, column := range s.rows[0] {
			t.Columns = append(t.Columns, capture.Column{Name: column, Type: capture.Number})
			if slices.ContainsFunc(s.rows[1:], func(row []string) bool { return !isNumber(row[i]) }) {
				t.Columns[i].Type = capture.Text
			}
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (m *memory) Sample(_ context.Context, selection capture.Selection, _ int) (rows []capture.Row, _ error) {
	s := m.grid(selection.Table)
	if s.forbidden {
		return nil, errors.New("permission denied")
	}
	rows = make([]capture.Row, len(s.rows)-1)
	for _, column := range selection.Columns {
		m.sampled = append(m.sampled, s.name+"."+column)
		for i := range rows {
			rows[i] = append(rows[i], capture.Value{Text: s.rows[i+1][slices.Index(s.rows[0], column)]})
		}
	}
	return rows, nil
}

// compiled drafts a configuration, and fails unless it fits the source.
func compiled(t *testing.T, source *memory) (*Draft, mapping.Mapping) {
	t.Helper()
	app, err := Survey(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	d, err := app.Draft(t.Context(), Site{Name: "hillside", Timezone: "UTC"})
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse("cellar.yaml", d.YAML())
	if err != nil {
		t.Fatalf("%v\n%s", err, d.YAML())
	}
	names, _ := cfg.Mapping.Tables()
	tables, _ := source.Describe(t.Context(), names)
	if _, err := mapping.Compile(cfg.Mapping, tables); err != nil && len(d.Volumes) > 0 {
		t.Fatalf("%v\n%s", err, d.YAML())
	}
	return d, cfg.Mapping
}

func wantDoubt(t *testing.T, d *Draft, phrase string) {
	t.Helper()
	if !strings.Contains(strings.Join(append(d.Doubts(), d.Questions()...), "\n"), phrase) {
		t.Errorf("no doubt says %q: %q", phrase, append(d.Doubts(), d.Questions()...))
	}
}

func TestSecretsAreNeverSampled(t *testing.T) {
	source := &memory{grids: []grid{
		{name: "users", rows: [][]string{{"id", "name", "PasswordHash", "userpassword", "mot_de_passe", "contraseña", "api_key", "resetToken"}}},
		{name: "sessions", rows: [][]string{{"id", "data"}}},
	}}
	compiled(t, source)
	if want := []string{"users.id", "users.name"}; !slices.Equal(source.sampled, want) {
		t.Errorf("sampled %v, want %v", source.sampled, want)
	}
}

func TestValuesTellVolumeFromCapacity(t *testing.T) {
	for want, header := range map[string][]string{"volume": {"id", "litres", "volume"}, "litres": {"id", "volume", "litres"}} {
		_, m := compiled(t, &memory{grids: []grid{{name: "tanks", rows: [][]string{header, {"1", "5000", "4100"}, {"2", "225", "225"}}}}})
		if volume, capacity := m.Volumes[0].Volume.Text, m.Vessels[0].Capacity.Text; volume != want || capacity != header[1] {
			t.Errorf("of %v, the volume is %s and the capacity %s", header, volume, capacity)
		}
	}
}

func TestValuesAloneShowAReference(t *testing.T) {
	_, m := compiled(t, &memory{grids: []grid{
		{name: "tanks", rows: [][]string{{"id", "code"}, {"1", "T1"}, {"2", "T2"}}},
		{name: "wines", rows: [][]string{{"id", "name", "whereabouts", "litres"}, {"1", "Rosé", "T2", "800"}}},
	}})
	if len(m.Volumes) != 1 || m.Volumes[0].Vessel[""].Text != "whereabouts" || !slices.Equal(m.Vessels[0].Key, []string{"code"}) {
		t.Errorf("the mapping is %+v", m)
	}
}

func TestDoubtsNameTheAlternatives(t *testing.T) {
	d, _ := compiled(t, &memory{grids: []grid{
		{name: "tanks", rows: [][]string{{"id", "estate", "capacity", "book_volume", "dip_volume"}, {"1", "1", "900", "800", "790"}, {"2", "2", "900", "0", "0"}}},
		{name: "lots", rows: [][]string{{"id", "name"}}, forbidden: true},
	}})
	for _, phrase := range []string{"otherwise (tanks.dip_volume", "Nothing gives the unit", "estate == 1", "lots could not be read"} {
		wantDoubt(t, d, phrase)
	}
}

func TestALogIsAddedUpWhereNoVolumeIsStored(t *testing.T) {
	_, m := compiled(t, &memory{grids: []grid{
		{name: "tanks", rows: [][]string{{"id", "name", "capacity"}, {"1", "T1", "900"}}},
		{name: "movements", rows: [][]string{{"id", "tank_id", "litres"}, {"1", "1", "500"}, {"2", "1", "-20"}}},
	}})
	if len(m.Volumes) > 0 || len(m.Operations) != 1 {
		t.Errorf("the mapping is %+v", m)
	}
}

func TestTheWindowFollowsHowJobsAreSaved(t *testing.T) {
	for seconds, want := range map[int]time.Duration{0: usualWindow, 100: 4 * time.Minute} {
		tanks := [][]string{{"id", "name", "litres", "updated_at"}}
		for i := range 8 {
			saved := time.Date(2026, 3, 1+i/2, 8, 0, i%2*seconds, 0, time.UTC)
			tanks = append(tanks, []string{strconv.Itoa(i + 1), fmt.Sprint("T", i+1), fmt.Sprint(501 + i), saved.Format(time.DateTime)})
		}
		if _, m := compiled(t, &memory{grids: []grid{{name: "tanks", rows: tanks}}}); m.Pairing.Window != want {
			t.Errorf("with %d s between the vessels of a job, the window is %s, want %s", seconds, m.Pairing.Window, want)
		}
	}
}

func FuzzNamesAndValuesStayText(f *testing.F) {
	for _, text := range []string{"a: b", "#", "${HOME}", "$${", "'\"\\", "x\nrules: 1", "\u2028\ufffd\x1b[2J", "- [", "&a *a !b", "`{{", "\t|>", "0.UU"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 60 || vocabulary.PhraseOf(text).Has(vocabulary.Dictionary) {
			t.Skip("a source gives no such name, or it means something")
		}
		table, code := "tanks "+text+" 1", "rack "+text+" 1"
		_, m := compiled(t, &memory{grids: []grid{
			{name: table, rows: [][]string{{"id", "name " + text, "type", "volume " + text}, {"1", "T1", "barrel " + text, "0"}}},
			{name: "log", rows: [][]string{{"id", "kind", "from_tank", "to_tank"}, {"1", code, "1", "1"}, {"2", text + "?", "1", "1"}}},
		}})
		if m.Site != "hillside" || len(m.Vessels) != 1 || m.Vessels[0].Table != table {
			t.Errorf("the mapping is %+v", m)
		}
		for _, log := range m.Operations {
			if log.Kinds[code] != "rack" {
				t.Errorf("the kinds are %q", log.Kinds)
			}
		}
	})
}

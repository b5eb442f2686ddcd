package mapping_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

func column(name string) mapping.Field { return mapping.Field{Text: name} }
func link(name string) mapping.Link    { return mapping.Link{"": column(name)} }

func cellar(log mapping.OperationTable) mapping.Mapping {
	tanks := mapping.Rows{Table: "tanks"}
	log.Table, log.Kind, log.Volume = "log", column("op"), column("litres")
	return mapping.Mapping{
		Vessels:    []mapping.VesselTable{{Rows: tanks, Group: column("stack")}},
		Volumes:    []mapping.VolumeTable{{Rows: tanks, Vessel: link("id"), Volume: column("litres")}},
		Operations: []mapping.OperationTable{log},
	}
}

func compile(m mapping.Mapping) (*mapping.Plan, error) {
	var tables []capture.Table
	for name, columns := range map[string]string{"tanks": "id litres stack", "log": "id op tank litres wine job undoes stack"} {
		table := capture.Table{Name: name, Key: []string{"id"}}
		for _, column := range strings.Fields(columns) {
			table.Columns = append(table.Columns, capture.Column{Name: column, Type: capture.Text})
		}
		tables = append(tables, table)
	}
	return mapping.Compile(m, tables)
}

// rowOf returns a table of the plan, and a row of it that is ready to be read.
func rowOf(t *testing.T, m mapping.Mapping, table int, cells map[string]string) (*mapping.Table, *mapping.Scope) {
	t.Helper()
	plan, err := compile(m)
	if err != nil {
		t.Fatal(err)
	}
	var values capture.Row
	for _, name := range plan.Selections()[table].Columns {
		values = append(values, capture.Value{Type: capture.Text, Text: cells[name]})
	}
	return plan.Tables[table], mapping.NewMirror(time.UTC).Scope(values)
}

func TestTheSignOfARowWithOneVesselGivesItsDirection(t *testing.T) {
	m := cellar(mapping.OperationTable{Vessel: link("tank"), Lot: link("wine"), Job: column("job"), Reverses: column("undoes")})
	tank := mapping.Target{Table: "tanks", Key: "7"}
	for litres, want := range map[string]mapping.Statement{"-40": {From: tank, Negative: true}, "40": {To: tank, Gains: true}} {
		want.Code, want.Kind, want.Job, want.Reverses = "rack", ledger.KindRack, "J1", "3"
		want.Surely = true
		want.Lot = mapping.Target{Key: "GRE"}
		want.Volume = mapping.Figure{Volume: 40 * ledger.Litre, Text: litres, Unit: "L"}
		table, row := rowOf(t, m, 1, map[string]string{"op": "rack", "tank": "7", "litres": litres, "wine": "GRE", "job": "J1", "undoes": "3"})
		if got, err := table.Statement(row); got != want || err != nil {
			t.Errorf("%s L: got %+v, %v; want %+v", litres, got, err, want)
		}
	}
}

func TestGroupsAreRead(t *testing.T) {
	m := cellar(mapping.OperationTable{ToGroup: column("stack")})
	table, row := rowOf(t, m, 1, map[string]string{"op": "top", "litres": "9", "stack": "North"})
	if got, err := table.Statement(row); got.ToGroup != "North" || got.FromGroup != "" || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	table, row = rowOf(t, m, 0, map[string]string{"id": "7", "stack": "North"})
	got := table.Subjects[0].Read(row, mapping.Target{Key: "7"}).Attributes
	if !slices.Equal(got, []ledger.Fact{{Name: "group", Value: "North"}}) {
		t.Errorf("the vessel has the attributes %v", got)
	}
}

func TestVesselExcludesFromAndTo(t *testing.T) {
	_, err := compile(cellar(mapping.OperationTable{Vessel: link("tank"), To: link("tank")}))
	if err == nil || !strings.HasPrefix(err.Error(), "operations[0].vessel: give either") {
		t.Errorf("got %v", err)
	}
}

func TestEveryKeyOfALogMayLookUpATable(t *testing.T) {
	in := func(table string) string { return `lookup("` + table + `", id).x` }
	m := cellar(mapping.OperationTable{
		Vessel: link(in("a")), Lot: link(in("b")), Job: column(in("c")), Reverses: column(in("d")),
		FromGroup: column(in("e")), ToGroup: column(in("f")),
	})
	m.Vessels[0].Group = column(in("g"))
	if got, err := m.Tables(); strings.Join(got, " ") != "g a b c d e f tanks log" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

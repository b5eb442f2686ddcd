package file

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// newCellar has a sheet whose rows are known by tank and lot. Its saves take rows apart by spaces.
func newCellar(t *testing.T, rows string) (d *desk, save func(rows string) string) {
	d = newDesk(t, "file:stock.csv")
	key := []string{"Tank", "Lot"}
	d.tables = []capture.Selection{{Table: "stock", Columns: []string{"Tank", "Lot", "Litres"}, Key: key}}
	d.settings.Layout = func(string, func(string) bool) Layout {
		return Layout{Key: key, Owners: key, Places: key[:1], Columns: map[string]Column{"Tank": {Use: Name}, "Lot": {Use: Name}, "Litres": {Use: Amount}}}
	}
	write := func(rows string) { d.save("stock.csv", "Tank;Lot;Litres\n"+strings.ReplaceAll(rows, " ", "\n")) }
	write(rows)
	d.snapshot()
	return d, func(rows string) string {
		write(rows)
		return d.catchUp()
	}
}

func TestAFigureThatIsNobodysIsLeftOut(t *testing.T) {
	d, save := newCellar(t, "T1;A;4900 T2;B;3000 ;;7900 ")
	d.is(d.log.String(), "")
	d.is(save("T1;A;4800 T2;B;3000 ;;7900 "), "T1=A=4800")
	d.says(d.log.String(), "line 4 is left out, since it has a figure and nothing under Tank or Lot")
	d.is(d.snapshot(), "T1=A=4800 T2=B=3000")
	health, err := d.source().Check(t.Context(), d.tables, d.at)
	must(t, err)
	d.says(fmt.Sprint(health.Checks), "warning in stock, line 4 is left out")
	d.is(save("T1;A;4800 T2;B;3000 ;C;50 -;-;7900 "), "+=C=50")
}

func TestRowsThatOnlyTradePlacesAreNotBelieved(t *testing.T) {
	const before = "T1;A;5000 T2;B;3000 T3;C;1000 T4;D;800 T5;; T6;; "
	for rows, believed := range map[string]bool{
		"T4;A;5000 T3;B;3000 T2;C;1000 T1;D;800 T5;; T6;; ": false,
		"T1;B;3000 T2;C;1000 T3;A;5000 T4;D;800 T5;; T6;; ": false,
		"T2;A;5000 T1;B;3000 T3;C;1000 T4;D;800 T5;; T6;; ": true, // two labels are put right
		"T5;A;5000 T6;B;3000 T3;C;1000 T4;D;800 T1;; T2;; ": true, // two rackings
		"T5;A;5000 T1;B;3000 T2;C;1000 T4;D;800 T3;; T6;; ": true, // one into the next
		"T6;; T5;; T4;D;800 T3;C;1000 T2;B;3000 T1;A;5000 ": true,
	} {
		d, save := newCellar(t, before)
		if got := save(rows); strings.Contains(got, "under each other's Tank") == believed {
			t.Errorf("%s gives %s", rows, got)
		} else if !believed {
			d.is(save(before), "")
		}
	}
}

func TestACutWithinTheLastFigureIsNotBelieved(t *testing.T) {
	d, save := newCellar(t, "T1;A;50 T6;PN;225 ")
	for _, left := range []string{"22", "2", ""} {
		d.says(save("T1;A;40 T6;PN;"+left), fmt.Sprintf(`it ends with %q and no line end, where it had "225"`, left))
	}
	d.is(save("T1;A;50 T6;PN;22 "), "T6=PN=22")
	d.is(save("T1;A;50 T6;PN;22"), "")
	d.is(save("T1;A;50 T6;PN;2"), "T6=PN=2") // This editor never ends the last line.
}

func TestAFigureWithTheOtherMarkHoldsUpOnlyItself(t *testing.T) {
	d, save := newCellar(t, "T1;A;5.000,5 T2;B;800 ")
	d.is(save("T1;A;5.000,5 T2;B;799.5 "), "T2=B=799.5 (not the sheet's decimal mark)")
	d.settings.Decimal = '.'
	d.is(d.catchUp(), "T1=A=5.000,5 (not the sheet's decimal mark) T2=B=799.5")
}

func TestANameInAnotherCaseIsTheSameKey(t *testing.T) {
	d, save := newCellar(t, "T1;A;50 ")
	d.says(save("T1;A;50 t1;a;50 "), "lines 2 and 3 both have")
}

func TestAStrayExportIsNeverSilent(t *testing.T) {
	d := newDesk(t, "file:.")
	d.settings.Layout = func(string, func(string) bool) Layout {
		return Layout{Key: []string{"Tank"}, Columns: map[string]Column{"Tank": {Use: Name}, "Litres": {Use: Amount}}}
	}
	d.save("export-20.csv", fiveTanks)
	first := d.clock
	d.snapshot()
	d.save("stock.csv", firstTankAt(1))
	d.is(d.catchUp(), "T1=1")
	must(t, os.Remove(d.path("stock.csv")))
	d.is(d.catchUp(), "")
	d.save("export-21.csv", firstTankAt(21))
	d.says(d.catchUp(), "export-21.csv was written after stock.csv, which was read last and is gone")
	d.says(d.snapshot(), "T1=21")

	d.save("tanks.csv", "Name;Phone\nMara;1\n")
	tables, err := d.source().Describe(t.Context(), []string{"stock"})
	must(t, err)
	d.is(tables[0].Columns[0].Name, "Tank")
	d.says(d.catchUp(), `tanks.csv: its header, on line 1, has no column "Tank"`)
	must(t, os.Remove(d.path("tanks.csv")))

	// A copy keeps its time, which may be only seconds before that of the last export.
	for _, at := range []time.Time{first, d.clock.Add(-5*time.Minute - time.Second)} {
		d.save("stock-old.csv", fiveTanks)
		must(t, os.Chtimes(d.path("stock-old.csv"), at, at))
		must(t, os.Chtimes(d.path("export-20.csv"), at, at))
		d.says(d.catchUp(), "stock-old.csv")
	}
	must(t, os.Remove(d.path("export-20.csv")))
	must(t, os.Remove(d.path("export-21.csv")))
	must(t, os.Chtimes(d.path("stock-old.csv"), first, first))
	d.says(d.catchUp(), "stock-old.csv was written before export-21.csv")
}

package stocktake_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/review/stocktake"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stock.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// spelled gives what was read of a file, or else what was wrong with it.
func spelled(file *stocktake.File, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, p := range file.Problems {
		parts = append(parts, fmt.Sprintf("row %d: %s", p.Line, p.Message))
	}
	for _, v := range file.Vessels {
		text := v.Name
		for _, p := range v.Parts {
			text += strings.TrimRight(fmt.Sprintf(" %s %s", p.Measured, p.Lot), " ")
		}
		if v.Celsius != nil {
			text += fmt.Sprintf(" at %g", *v.Celsius)
		}
		parts = append(parts, text)
	}
	for _, lot := range file.Lots {
		if len(lot.Attributes) > 0 {
			parts = append(parts, fmt.Sprint(lot.Name, " is ", lot.Attributes))
		}
	}
	return strings.Join(parts, "; ")
}

func TestEachWayOfSavingGivesTheSameCount(t *testing.T) {
	const want = "T12 4920.500 GRE-25 at 15; Fût 7 225.000"
	for name, c := range map[string]struct {
		text    string
		options stocktake.Options
	}{
		"clean":              {text: "vessel,litres,lot,temperature\nT12,4920.5,GRE-25,15\nFût 7,225,,\n"},
		"German, from Excel": {text: "Inventur\r\n\r\nBeh\xe4lter;Menge (hl);Partie;Temperatur\r\nT12;49,205;GRE-25;15\r\nF\xfbt 7;2,25;;-\r\nSumme;51,455;;\r\n"},
		"French, with tabs":  {text: "\ufeffCUVE\tVOLUME\tLOT\tTEMPÉRATURE\nT12\t4 920,5 l\tGRE-25\t15 °C\n\nFût 7\t2,25 hl\t\t\n"},
		"a unit column":      {text: "vessel,litres,unit,lot,Temp [°F]\nT12,49.2050,hL,GRE-25,59\nFût 7,225,,,n/a\n"},
		"settled by flags": {
			"Pos,Book,Found,lot,temp\nT12,49,\"49,205\",GRE-25,15\nFût 7,2,\"2,250\",,\n",
			stocktake.Options{Decimal: ',', Unit: "hL", Columns: map[string]string{"vessel": "pos", "volume": "Found", "note": "Book"}},
		},
	} {
		if got := spelled(stocktake.Read(saved(t, c.text), proposal.Opening, c.options, nil)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestWhatIsUnclearIsRefusedWithItsFix(t *testing.T) {
	for text, want := range map[string]string{
		"vessel;litres\nT1;4,920\n":                                "B2|give --decimal point or --decimal comma",
		"vessel,litres\nT1,5\nt1,6\nT2,-1\nT3,\n,7\nT4,1e30\n":     "row 3: T1 is in row 2 too|row 4: B4|less than nothing|row 5: T3 has no volume|row 6: A6 names no vessel|row 7: ",
		"vessel,Book (L),Counted (L)\nT1,5,6\n":                    "--column volume=HEADER",
		"vessel,colour\nT1,red\n":                                  "--column volume=HEADER",
		"vessel,Volume (bbl)\nT1,5\n":                              `"bbl", which is no unit of volume`,
		"vessel,litres,unit\nT1,5 gal,hL\n":                        "keep one",
		"vessel,dip (cm)\nT1,120\n":                                "--chart FILE",
		"vessel,litres,lot,temp\nT1,5,A,12\nT1,5,B,14\n":           "another temperature in row 2",
		"vessel,litres,lot,variety\nT1,5,A,Syrah\nT2,5,A,Merlot\n": "another variety in row 2",
		"vessel,litres\nT1,100\nT2,200\nAll of it,300\n":           "row 4: All of it holds as much",
		"vessel,litres,lot,%\nT1,1000,A,60\nT1,1000,B,40\n":        "give each lot its own litres",
		"vessel,litres,lot\nT1,4,920\nT2,225,A\n":                  "cut at its comma",
		"Tank,Litres,Tank,Litres\nT1,5,T2,6\n":                     "side by side",
		"vessel,litres\n":                                          "no row",
	} {
		got := spelled(stocktake.Read(saved(t, text), proposal.Opening, stocktake.Options{}, nil))
		for part := range strings.SplitSeq(want, "|") {
			if !strings.Contains(got, part) {
				t.Errorf("%q gives %q, which lacks %q", text, got, part)
			}
		}
	}
}

func TestOtherColumnsDescribeTheLotsThatAgreeOnThem(t *testing.T) {
	const text = "vessel,litres,lot,Rebsorte,Vineyard,Checked\nT1,5,A,Syrah,Roaix,x\nT2,6,A,,Roaix,y\nT3,7,,Merlot,,\n"
	const want = "T1 5.000 A; T2 6.000 A; T3 7.000 Merlot; A is [{variety Syrah} {vineyard Roaix}]; Merlot is [{variety Merlot}]"
	if got := spelled(stocktake.Read(saved(t, text), proposal.Opening, stocktake.Options{}, nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChartsAreReadBetweenTheirPoints(t *testing.T) {
	charts, problems, err := stocktake.ReadCharts(saved(t, "vessel,height (cm),litres\nT1,200,5000\nT1,0,0\nT1,20,200\nT2,0,3000\nT2,100,1000\n"), stocktake.Options{})
	if err != nil || problems != nil {
		t.Fatal(err, problems)
	}
	for dip, want := range map[string]string{
		"T1,1100 mm": "T1 2600.000", "T1,20 cm": "T1 200.000", "T2,25 cm": "T2 2500.000",
		"T1,201 cm": "outside the chart", "T3,1 cm": "T3 has no chart", "T1,20": "write a unit",
	} {
		if got := spelled(stocktake.Read(saved(t, "vessel,height\n"+dip+"\n"), proposal.StockTake, stocktake.Options{}, charts)); !strings.Contains(got, want) {
			t.Errorf("%s gives %q, want %q", dip, got, want)
		}
	}
	if _, problems, _ := stocktake.ReadCharts(saved(t, "vessel,height,litres\nT1,0,0\nT1,10,900\nT1,20,200\n"), stocktake.Options{}); len(problems) != 1 || problems[0].Line != 4 {
		t.Errorf("a chart that falls back has the problems %v", problems)
	}
}

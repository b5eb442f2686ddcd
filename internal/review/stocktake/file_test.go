package stocktake_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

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
		"two levels":         {text: ",Capacity,Contents,,\nTank,Litres,Litres,Lot,Temp\nT12,6000,4920.5,GRE-25,15\nFût 7,228,225,,\n"},
		"a title":            {text: "Capacity and stock,Hillside Winery,,\nTank,Litres,Lot,Temp\nT12,4920.5,GRE-25,15\nFût 7,225,,\n"},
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
		"vessel,litres\nT1,100\nT2,200\nAll of it,300\n":           `row 4: "All of it" may be a total, since it holds as much as rows 2 to 3: give --total "All of it"`,
		"vessel,litres,lot,%\nT1,1000,A,60\nT1,1000,B,40\n":        "give each lot its own volume",
		"vessel,litres,lot\nT1,4,920\nT2,225,A\n":                  "cut at its comma",
		"Tank,Litres,Tank,Litres\nT1,5,T2,6\n":                     "side by side",
		"vessel,Capacity (L),Available (L)\nT1,9,5\n":              `"Available" in the header|--column "volume=Available (L)"`,
		"vessel,Litres sold\nT1,5\n":                               `"sold" in the header`,
		"vessel,Litres x1000\nT1,5\n":                              "multiples|--unit m3",
		"vessel,litres,lot\nT1,5,#N/A\n":                           "C2|where a name should be",
		",Capacity,\nTank,Litres,Temp\nT1,6000,12\n":               `no column holds the volume|"Capacity Litres"`,
		",Ullage\nTank,Volume\nT1,60\n":                            `no column holds the volume|"Ullage Volume"`,
		",Available\nTank,L\nT1,60\n":                              `"Available" in the header`,
		",x1000\nTank,Litres\nT1,6\n":                              `"x1000 Litres"`,
		"Tank,Volume (ML)\nT1,1.2\n":                               "--unit megalitres or --unit mL",
		"Tank,ML on hand\nT1,1.2\n":                                "--unit megalitres or --unit mL",
		"Tank,Volume\n,ML\nT1,1.2\n":                               `"ML", which is no unit`,
		"Tank,Volume\nT1,1.2 ML\n":                                 `"ML", which is no unit`,
		"Tank,Volume,Unit\nT1,1.2,Ml\n":                            `"Ml", which is no unit`,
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

func TestOrdinaryHeadersAreNoQuestion(t *testing.T) {
	for header := range strings.SplitSeq("Litres|Current volume (L)|Litres on hand|Closing stock (L)|Qty (L)|Counted (L)|Wine (L)|Net litres at 20°C|Dip (L)|"+
		"Litres 31.12.2026|volume_l|Volume in tank (L)|Füllmenge (l)|Istbestand in Liter|Inhalt [l]|Weinmenge (l)|Literbestand|Aktueller Bestand (l)|Quantité (L)|"+
		"Volume réel en litres|Stock actuel (l)|Litros actuales|Existencias (L)|Giacenza (litri)|Quantità in litri|Quantidade (litros)|Mennyiség (l)|Količina (l)|"+
		"Množství (l)|Cantitate (l)|Количество (l)|Inhoud (L)", "|") {
		if got := spelled(stocktake.Read(saved(t, "Tank;"+header+"\nT1;5\n"), proposal.Opening, stocktake.Options{}, nil)); got != "T1 5.000" {
			t.Errorf("%s gives %s", header, got)
		}
	}
}

func TestAQuestionAboutAHeaderCanBeAnswered(t *testing.T) {
	for _, c := range []struct {
		header  string
		options stocktake.Options
		want    string
	}{
		{"Available (L)", stocktake.Options{Columns: map[string]string{"volume": "Available (L)"}}, "T1 4.940"},
		{"Available (L)", stocktake.Options{Checked: true}, "T1 4.940"},
		{"Volume (ML)", stocktake.Options{Unit: "megalitres"}, "T1 4940000.000"},
		{"Volume (ML)", stocktake.Options{Unit: "mL"}, "T1 0.005"},
		{"Litres x1000", stocktake.Options{Unit: "m3"}, "T1 4940.000"},
		{"Litres x1000", stocktake.Options{Columns: map[string]string{"volume": "Litres x1000"}, Checked: true}, "--unit"},
	} {
		if got := spelled(stocktake.Read(saved(t, "Tank,"+c.header+"\nT1,4.94\n"), proposal.Opening, c.options, nil)); !strings.Contains(got, c.want) {
			t.Errorf("%s with %+v gives %s, want %s", c.header, c.options, got, c.want)
		}
	}
}

func TestADipInTwoColumnsIsAQuestion(t *testing.T) {
	charts, _, err := stocktake.ReadCharts(saved(t, "Tank,Dip (in),Litres\nT1,0,0\nT1,40,800\n"), stocktake.Options{})
	if err != nil {
		t.Fatal(err)
	}
	read := func(text string, columns map[string]string) string {
		return spelled(stocktake.Read(saved(t, text), proposal.StockTake, stocktake.Options{Columns: columns}, charts))
	}
	for _, header := range []string{"Dip (ft),Inches", "Feet,Inches", "Dip (ft),", "Dip (ft),Dip (in)", "Dip (m),cm", "Dip (in),Eighths", "Dip,\n,ft,in", "Dip ft,in"} {
		for _, columns := range []map[string]string{nil, {"height": strings.Split(header, ",")[0]}} {
			if got := read("Tank,"+header+"\nT1,2,6\n", columns); !strings.Contains(got, "--column height2=") {
				t.Errorf("%q with %v gives %s", header, columns, got)
			}
		}
	}
	const text = "Tank,Dip (ft),Inches\nT1,2,6\n"
	if got := read(text, map[string]string{"height": "Dip (ft)", "height2": "Inches"}); got != "T1 600.000" {
		t.Errorf("both parts give %s", got)
	}
	if got := read(text, map[string]string{"height": "Inches", "height2": ""}); got != "T1 120.000" {
		t.Errorf("one part gives %s", got)
	}
	if _, _, err := stocktake.ReadCharts(saved(t, "Tank,Feet,Inches,Litres\nT1,0,0,0\n"), stocktake.Options{}); err == nil {
		t.Error("a chart in feet and inches was read")
	}
}

func TestHiddenRowsAreReadWithANotice(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "stock.xlsx")
	defer book.Close()
	if err := errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"Tank", "Litres"}), book.SetSheetRow("Sheet1", "A2", &[]any{"T1", 5}),
		book.SetSheetRow("Sheet1", "A3", &[]any{"T2", 6}), book.SetRowVisible("Sheet1", 3, false), book.SetColVisible("Sheet1", "B", false), book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
	file, err := stocktake.Read(path, proposal.Opening, stocktake.Options{}, nil)
	if got := spelled(file, err); got != "T1 5.000; T2 6.000" || !strings.Contains(fmt.Sprint(file.Notices), "hidden or filtered out in the workbook: row 3, column B.") {
		t.Error(got, file.Notices)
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

func TestATitleThatScalesTheFiguresIsAQuestion(t *testing.T) {
	for _, c := range []struct{ title, header, unit, want string }{
		{"Stock 31.12.2026 - all figures in hL", "Volume", "", "give their unit with --unit"},
		{"Stock 31.12.2026 - all figures in hL", "Volume", "hL", "T1 494.000"},
		{"Stock of a 500 hL cellar", "Litres", "", "T1 4.940"},
		{"Stock (thousands)", "Litres", "", "multiples of a unit"},
		{"Stock (thousands)", "Litres", "m3", "T1 4940.000"},
		{"Thousand Oaks 2026/10 in litres", "Volume", "", "T1 4.940"},
	} {
		path := saved(t, c.title+"\nTank,"+c.header+"\nT1,4.94\n")
		if got := spelled(stocktake.Read(path, proposal.Opening, stocktake.Options{Unit: c.unit}, nil)); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

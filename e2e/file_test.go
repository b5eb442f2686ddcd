package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cellarledger/cellarledger/ledger"
)

// workbook is the cellar of testdata/apps/tanks.txt, as people keep it who have no app.
type workbook struct {
	*site
	tanks []tankRow
	work  [][]any
}

func newWorkbook(t *testing.T) *workbook {
	w := &workbook{site: &site{t: t, folder: t.TempDir(), config: map[string]any{}}, tanks: []tankRow{
		{"T1", "GRE-25", 5000, ""}, {"T2", "SYR-25", 3000, ""}, {"T3", "", 0, ""}, {"T4", "", 0, ""}, {"T12", "", 0, ""},
		{"B-17", "GRE-25", 225, ""}, {"B-18", "GRE-25", 200, ""}, {"B-19", "GRE-25", 210, ""},
	}}
	w.work = [][]any{{"Date", "Task", "From", "To", "Litres"}, {time.Date(2025, 10, 1, 0, 0, 0, 0, time.UTC), "Pumping", "T4", "T1", 5000}}
	w.enter(tank12Scene)
	w.cellar("init", "stock.xlsx")
	text, err := os.ReadFile(w.configFile())
	must(t, err)
	w.configure(string(text))
	w.configure(fmt.Sprintf("source: {url: 'file:stock.xlsx', poll: 100ms}\npairing: {window: %s}", window))
	return w
}

// enter types a chapter in, sorts the tanks by their volume, and saves.
func (w *workbook) enter(c chapter) {
	w.t.Helper()
	for _, row := range c.tanks {
		w.tanks[slices.IndexFunc(w.tanks, func(old tankRow) bool { return old.code == row.code })] = row
	}
	if j := c.job; j != nil {
		w.work = append(w.work, []any{nil, "Pumping", fmt.Sprint("T", j.from), fmt.Sprint("T", j.to), j.litres})
	}
	slices.SortStableFunc(w.tanks, func(a, b tankRow) int { return a.litres - b.litres })
	tanks := [][]any{{"Hillside cellar"}, {}, {"Vessel", "Type", "Lot", "Volume (hL)", "Checked by"}}
	for _, row := range w.tanks {
		tanks = append(tanks, []any{row.code, map[byte]string{'T': "tank", 'B': "barrel"}[row.code[0]], row.lot, float64(row.litres) / 100, row.editedBy})
	}
	book := excelize.NewFile()
	defer book.Close()
	for name, rows := range map[string][][]any{"Tanks": append(tanks, []any{"Total"}), "Work": w.work} {
		_, err := book.NewSheet(name)
		must(w.t, err)
		for i, row := range rows {
			must(w.t, book.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
	}
	must(w.t, book.SetCellFormula("Tanks", fmt.Sprint("D", len(tanks)+1), fmt.Sprintf("SUM(D4:D%d)", len(tanks))))
	must(w.t, book.SaveAs(filepath.Join(w.folder, "stock.xlsx")))
}

func TestTank12ThroughAWorkbook(t *testing.T) {
	t.Parallel()
	w := newWorkbook(t)
	w.playTank12(ledger.OriginFile, w.enter)
	if logged := ofKind(w.events(), ledger.KindTransfer)[0]; logged.Basis != ledger.Stated {
		t.Errorf("the job on the sheet of work is %+v", logged)
	}
}

func TestARunningBridgeWaitsOutABrokenWorkbook(t *testing.T) {
	t.Parallel()
	w := newWorkbook(t)
	bridge := w.bridge()
	before := len(w.events())
	w.save("stock.xlsx", "PK\x03\x04")
	bridge.await("half-written")
	w.start("doctor").exits(1)
	must(t, os.Remove(filepath.Join(w.folder, "stock.xlsx")))
	bridge.await("is missing")
	w.enter(tank12Story[0])
	bridge.until("the job is booked", func() bool { return w.balance()["T3"] == 1200*ledger.Litre })

	// A row of the log is corrected, and the volumes with it.
	w.work[len(w.work)-1][4] = 1100
	w.enter(chapter{tanks: []tankRow{{"T1", "GRE-25", 3900, "mara"}, {"T3", "GRE-25", 1100, "mara"}}})
	bridge.until("the correction is booked", func() bool { return w.balance()["T3"] == 1100*ledger.Litre })

	// Its date is added later, and old rows are cleared away.
	w.work = [][]any{w.work[0], {time.Now().UTC().Format(time.DateOnly), "Pumping", "T1", "T3", 1100}}
	w.enter(chapter{})
	bridge.stop()
	w.catchUp()
	var booked []string
	for _, e := range w.events()[before:] {
		booked = append(booked, fmt.Sprint(e.Kind, " ", netOf(e)["T3"]))
	}
	if got := strings.Join(booked, ", "); got != "transfer 1200.000, reversal -1200.000, transfer 1100.000" {
		t.Errorf("the ledger has %s", got)
	}
	w.wantQueue("moved_nothing")
	w.cellar("verify", "--source")
}

func TestOnlyResyncEmptiesACellarOfExports(t *testing.T) {
	t.Parallel()
	s := &site{t: t, folder: t.TempDir(), config: map[string]any{}}
	must(t, os.Mkdir(filepath.Join(s.folder, "exports"), 0o700))
	export := func(name, rows string) {
		s.save(filepath.Join("exports", name), "Behälter;Partie;Menge in hl\r\n"+strings.ReplaceAll(rows, " ", "\r\n"))
	}
	s.configure("site: hillside\nsource: {url: 'file:exports', settle: 1ms}\npairing: {window: 0}\n" +
		"volumes: [{table: stock, vessel: behälter, lot: partie, volume: menge}]")
	export("1.csv", "T1;A;30 T1;B;19,2 T2;A;10 ")
	s.catchUp()
	export("2.csv", "T1;A;30 T1;B;19,2 T2;;0 T3;A;10 ")
	export("3.csv", "T1;A;30 T1;B;19,2 T2;;0 T3;A;9.9o ")
	export("4.csv", "")
	s.start("run", "--once").exits(1).says("4.csv is suddenly empty", "cellar resync")
	if got := s.balance(); got["T1"] != 4920*ledger.Litre || got["T3"] != 1000*ledger.Litre {
		t.Errorf("the balances are %v", got)
	}
	s.wantQueue("unbookable_value")

	s.cellar("resync")
	if got := s.balance(); got["T1"] != 0 || got["T3"] != 0 {
		t.Errorf("after resync the balances are %v", got)
	}
	s.cellar("verify", "--source")
}

package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"
)

func TestInitDraftsFromASpreadsheet(t *testing.T) {
	for name, c := range map[string]struct{ text, shown, mapped string }{
		"german":  {"Bestand März\nTank-Nr.;Art;Partie;Menge in hl;Temp. °F\n007;Fass;A;2,25;59\n1.10;Tank;B;49,2;\nSumme;;;51,45;\n", "5,145.000", "name: 'Tank-Nr.'"},
		"parts":   {"Cuve,Lot,Litres\nC1,A,600\nC1,B,400\n", "1,000.000", "lot: Lot"},
		"units":   {"Name,Amount,Unit\nT1,10,hectolitres\nT2,5,l\n", "1,005.000", "unit_column"},
		"cubic":   {"Depósito;Volumen (m³)\nD1;4,92\n", "4,920.000", "volume: 'Volumen (m³)'"},
		"rivals":  {"Tank,Volume last week,Volume\nT1,5,7\n", "7.000", "It could also be Volume last week"},
		"gallons": {"Tank,Gallons\nT1,1000\n", "3,785.412", "display_unit: gal"},
		"summed":  {"Tank,Type,Litres\nT1,tank,4940\nT2,tank,1805\nOn hand,,6745\n", "6,745.000", "class: Type"},
	} {
		s := &shelf{t: t, dir: t.TempDir()}
		path, saved := s.path(name+".csv"), time.Now().Add(-time.Hour)
		s.check(os.WriteFile(path, []byte(c.text), 0o600))
		s.check(os.Chtimes(path, saved, saved))
		t.Chdir(s.dir)
		s.want(exitDone, "init "+name+".csv", c.shown)
		text, err := os.ReadFile(s.path("cellar.yaml"))
		s.check(err)
		for _, want := range []string{c.mapped, "window: 5m", "site: " + name, `"file:` + name + `.csv"`} {
			if !strings.Contains(strings.ReplaceAll(string(text), "\n    # ", " "), want) {
				t.Errorf("the draft lacks %s:\n%s", want, text)
			}
		}
		t.Chdir(t.TempDir())
		s.want(exitDone, "run --once")
		s.want(exitDone, "verify --source")
	}
}

func TestInitOpensNoLedgerOnAFileThatIsUnclear(t *testing.T) {
	for text, want := range map[string]string{
		"Tank,Gallons\nT1,1000\nT2,1o\n":                 `B3 is "1o"`,
		"Tank,Capacity (L),Available (L)\nT1,5000,100\n": `"Available" is not understood`,
		"Tank,Litres x1000\nT1,4.94\n":                   "multiples of a unit",
		"Tank,Gallons x1000\nT1,4.94\n":                  "multiples of a unit",
	} {
		s := &shelf{t: t, dir: t.TempDir()}
		path, saved := s.path("stock.csv"), time.Now().Add(-time.Hour)
		s.check(os.WriteFile(path, []byte(text), 0o600))
		s.check(os.Chtimes(path, saved, saved))
		var said bytes.Buffer
		newApp(&said, &said).execute(t.Context(), s.args("init "+path))
		if status := newApp(&said, &said).execute(t.Context(), s.args("run --once")); status == exitDone || !strings.Contains(said.String(), want) {
			t.Errorf("on %q, run exits with %d after %s", text, status, &said)
		}
	}
}

func TestInitSaysWhatAFileLacks(t *testing.T) {
	s := &shelf{t: t, dir: t.TempDir()}
	path, saved := s.path("stock.csv"), time.Now().Add(-time.Hour)
	s.want(exitFailed, "init "+path, "stock.csv is missing")
	s.check(os.WriteFile(path, []byte("Tank;Litres\nT1;4.920\n"), 0o600))
	s.check(os.Chtimes(path, saved, saved))
	var said bytes.Buffer
	status := newApp(&said, &said).execute(t.Context(), s.args("init "+path))
	if status != exitFailed || !strings.Contains(said.String(), `B2 is "4.920", which could be 4.92 or 4920: set source.decimal`) {
		t.Errorf("init exits with %d, and says %s", status, &said)
	}
	text, err := os.ReadFile(s.path("cellar.yaml"))
	s.check(err)
	s.configure(strings.Replace(string(text), "{url:", "{decimal: comma, url:", 1))
	s.want(exitDone, "run --dry-run", "4,920.000")
}

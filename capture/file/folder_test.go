package file

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func firstTankAt(litres int) string { return strings.Replace(fiveTanks, "100", fmt.Sprint(litres), 1) }

func TestEachExportIsTakenOnceAndInOrder(t *testing.T) {
	d := newDesk(t, "file:.")
	d.says(d.snapshot(), "has no current export")
	d.save("export 7.csv", firstTankAt(7))
	d.save("export 8.csv", firstTankAt(8))
	d.says(d.snapshot(), "T1=8 ")
	d.save("export 9.csv", firstTankAt(9))
	ninth := d.clock
	d.save("Export 10.csv", firstTankAt(10))
	d.save("export 11.csv", firstTankAt(9))
	for _, other := range []string{"~$export 12.xlsx", ".~lock.export 12.csv#", "export 12.csv.part", "readme.txt"} {
		d.save(other, "no table")
	}
	first, err := d.stream(d.source()).Next(t.Context())
	must(t, err)
	if !first.Time.Equal(ninth) || !strings.HasPrefix(first.Checkpoint.Position, "export 9.csv 1-") {
		t.Errorf("the first version has the time %s and the position %q", first.Time, first.Checkpoint.Position)
	}
	d.is(d.catchUp(), "T1=9 | T1=10 | T1=9")
	d.is(d.catchUp(), "")

	// The vendor writes the last one again, and later clears the folder.
	d.save("export 11.csv", firstTankAt(11))
	d.is(d.catchUp(), "T1=11")
	must(t, os.Remove(d.path("export 11.csv")))
	d.is(d.catchUp(), "")
	d.save("export 12.csv", firstTankAt(12))
	d.is(d.catchUp(), "T1=12")
}

func TestABrokenExportWaitsForTheNext(t *testing.T) {
	d := newDesk(t, "file:stock-*.txt")
	d.save("stock-1.txt", fiveTanks)
	d.save("work-9.txt", "Job;Litres\n")
	d.snapshot()
	d.save("stock-2.txt", "Tank;Litres\nT1;2\n")
	d.says(d.catchUp(), "stock-2.txt has suddenly lost most of its rows")
	d.save("stock-3.txt", "")
	if _, err := d.source().Describe(t.Context(), []string{"stock"}); err != nil {
		t.Errorf("a bridge could not start: %v", err)
	}
	d.save("stock-4.txt", firstTankAt(4))
	d.is(d.catchUp(), "T1=4")
	if told := strings.Count(d.log.String(), "passing over an export"); told != 2 {
		t.Errorf("the log says:\n%s", &d.log)
	}

	// One that a person can mend is not passed over.
	d.save("stock-5.txt", fiveTanks+"T1;5\n")
	d.save("stock-6.txt", firstTankAt(6))
	d.says(d.catchUp(), "stock-5.txt: lines 2 and 7")
}

func TestNamesThatDoNotGiveTheOrderAreNoticed(t *testing.T) {
	d := newDesk(t, "file:.")
	d.save("31.03.2026.csv", fiveTanks)
	d.snapshot()
	d.save("01.04.2026.csv", firstTankAt(1))
	d.save("02.04.2026.csv", firstTankAt(2))
	d.says(d.catchUp(), "01.04.2026.csv was written after 31.03.2026.csv, but its name comes first")
	d.settings.ByTime = true
	d.is(d.catchUp(), "T1=1 | T1=2")

	// A copy of the folder gives every file a new time, in any order.
	for i, name := range []string{"01.04.2026.csv", "02.04.2026.csv", "31.03.2026.csv"} {
		copied := d.clock.Add(time.Hour + time.Duration(i)*time.Second)
		must(t, os.Chtimes(d.path(name), copied, copied))
	}
	d.is(d.catchUp(), "capture gap: 02.04.2026.csv has a new time, as if the folder was copied, so times no longer give the order of its exports")
}

func TestURLsNamePaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are those of Unix")
	}
	for url, want := range map[string]string{
		"file:stock 100%.xlsx": "/site/stock 100%.xlsx", `file:..\office\stock.csv`: "/office/stock.csv", "file:/srv/a#1.csv": "/srv/a#1.csv",
		"file:///srv/my%20stock.csv": "/srv/my stock.csv", "file://localhost/srv/a.csv": "/srv/a.csv",
		"file:": "must name a file", "file:~/a.csv": "only a shell", "file://stock.csv": "write file:stock.csv",
		`file:C:\Cellar\a.csv`: "Windows path", "file:///C:/a.csv": "Windows path", `file:\\nas\a.csv`: "Windows path",
	} {
		got, err := Path(url, "/site")
		if filepath.IsAbs(want) && got != want || !filepath.IsAbs(want) && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s is %q, %v; want %s", url, got, err, want)
		}
	}
}

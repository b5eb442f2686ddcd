package web

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/ledger"
)

func TestASearchTakesNamesAsPeopleSayThem(t *testing.T) {
	o := estate(t)
	for typed, want := range map[string]string{
		"tank 12": "TK-12", "t13": "Tank 013", "b17": "B-017", "barrel 17": "B-017", "francois 69": longName + "69", "ROSE": "=T120|Tank 013",
		"tavel": "Tank 013", "tank 17": "", "chateauneuf": "TK-12|Stack A|Stack B|B-066|B-067|B-068|" + longName + "69|" + longName + "70",
	} {
		if got := strings.Join(o.get("/?q="+url.QueryEscape(typed)).vessels(), "|"); got != want {
			t.Errorf("%q finds %q, want %q", typed, got, want)
		}
	}
	if got := len(o.get("/?q=stack+b").vessels()); got != 25 {
		t.Errorf("a group's name finds %d vessels, want 25", got)
	}
	o.get("/vessel?id=b17").says("B-017", "Stack A")
}

func TestBarrelsFoldIntoTheGroupsOfTheirDay(t *testing.T) {
	o := estate(t)
	for day, count := range map[string]int{"": 40, o.daysAgo(10): 39} {
		cellar := o.get("/?day=" + day).says(fmt.Sprintf("Stack A %d vessels CDP-25 %s of %s L", count, number(200*count), number(225*count)))
		if got := len(cellar.vessels()); got != 10 {
			t.Errorf("on %q there are %d cards, want 3 tanks, 2 groups and 5 barrels", day, got)
		}
		opened := o.get(cellar.linkTo("Stack A")).vessels()
		if len(opened) != count || opened[count-1] != fmt.Sprintf("B-%03d", count) {
			t.Errorf("on %q the group opens as %v, want %d barrels", day, opened, count)
		}
	}
}

func TestAPrintedOrExportedCellarHasEveryVessel(t *testing.T) {
	o := estate(t)
	cellar := o.get("/?day=" + o.daysAgo(10))
	_, printed, _ := strings.Cut(cellar.markup, `class="printed"`)
	for _, list := range []shown{{t, "the printed cellar", printed}, o.get(cellar.linkTo("Stock list"))} {
		list.says("Every vessel, at the end of", "TK-12 tank CDP-25 4,300.000", "Stack B 26 vessels 5,200.000 B-040", "Total 73 vessels 19,300.000")
		for n := 1; n <= 68; n++ {
			list.says(fmt.Sprintf("B-%03d barrel CDP-25 200.000", n))
		}
	}
	o.get("/stock?group=Stack+B").says("Only 25 of 73 vessels · group Stack B", "Total 25 vessels 5,000.000")

	file, total := o.get(cellar.linkTo("Download as CSV")).records(), ledger.Volume(0)
	for _, record := range file {
		volume, err := ledger.ParseLitres(record["litres_20c"])
		must(t, err)
		total += volume
	}
	if len(file) != 73 || total != 19_300*ledger.Litre || file[0]["vessel"] != "'=T120" || file[42]["group"] != "Stack B" {
		t.Errorf("the file has %d vessels with %s L: %v", len(file), total, file)
	}
}

func TestListsAndTheirFilesAreInTheSitesUnit(t *testing.T) {
	o := estate(t)
	o.site.Config.Unit = units.Hectolitres
	o.page = New(t.Context(), o.site)
	o.get("/").says("Stack A 40 vessels CDP-25 80 of 90 hL")
	o.get("/stock").says("hectolitres", "Stack A 40 vessels 80.00000 B-001 barrel CDP-25 2.00000")
	o.get("/trace?q=grenache").says("The way of 200 hL", "Bottled (20) 10.00 % 20.00000")
	for _, path := range []string{"/stock.csv?q=t13", "/trace.csv?vessel=t13"} {
		if record := o.get(path).records()[0]; record["litres_20c"] != "700.000" || record["hectolitres_20c"] != "7.00000" {
			t.Errorf("%s has %v", path, record)
		}
	}
}

func TestACellarTooLargeToPrintLeadsToItsStockList(t *testing.T) {
	t.Parallel()
	shape := ledgertest.Small(1)
	shape.Stacks, shape.Barrels, shape.Postings = 1, mostPrinted+1, 1
	o := newOffice(t, t.TempDir(), ledgertest.New(t, shape).WriteAll().Log)
	cellar := o.get("/").says("too many to print from here")
	if got := strings.Count(o.get(cellar.linkTo("Stock list")).markup, "<td>barrel</td>"); got != shape.Barrels {
		t.Errorf("the list has %d barrels, want %d", got, shape.Barrels)
	}
}

func TestFactsThatFollowTheLedgerAreThoseReadAfresh(t *testing.T) {
	l := ledgertest.New(t, ledgertest.Small(1))
	o := newOffice(t, t.TempDir(), l.Log)
	followers := map[ledger.SubjectType]*described{ledger.SubjectVessel: {}, ledger.SubjectLot: {}}
	for l.Write(23) {
		head := o.head()
		for of, follower := range followers {
			got, err := follower.read(o.site.Store, of)
			must(t, err)
			want, err := o.site.Store.Timeline(of, nil, head)
			must(t, err)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("at event %d, the %ss are\n%v, want\n%v", head, of, got, want)
			}
		}
	}
}

package web

import (
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/ledger"
)

var cardNames = regexp.MustCompile(`class="name"><b>([^<]*)`)

func (s shown) vessels() (names []string) {
	for _, m := range cardNames.FindAllStringSubmatch(s.markup, -1) {
		names = append(names, m[1])
	}
	return names
}

func TestTheCellarIsSearchedAndTurnedBack(t *testing.T) {
	o, _ := smallCellar(t, "")
	day := func(ago int) string {
		return time.Now().In(o.site.Config.Location).AddDate(0, 0, -ago).Format(time.DateOnly)
	}
	for query, want := range map[string]string{
		"": "T2 T12 B-17", "q=t1": "T12", "q=gre": "T2 T12 B-17", "q=tank+12": "T12", "class=BARREL": "B-17", "show=unexplained": "T2 T12",
		"show=empty": "", "show=empty&day=" + day(15): "T12", "q=%25": "", "page=99": "T2 T12 B-17",
	} {
		if got := strings.Join(o.get("/?"+query).vessels(), " "); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
	o.get("/").says("6,202 L", "63 L short", "4,920 of 6,000 L", "Stopped")
	o.get("/?day="+day(7)).says("6,265 L", "5,980 of 6,000 L").says("0 L short").lacks("60 L short")
	o.get("/vessel?id=T12&day="+day(7)).says("On the book 5,980.000 L", "GRE-25 Grenache 100.00 %").lacks("to T2")
}

func TestThePagesGiveTheLedgersFigures(t *testing.T) {
	o, _ := smallCellar(t, "")
	chart := o.get("/vessel?id=T12").says("to T2 to make room −1,000.000 4,980.000", "Last dip 4,920 L").markup
	if strings.Count(chart, `class="dip"><circle`) != 1 || strings.Count(chart, `class="unexplained"><path`) != 1 {
		t.Errorf("the chart lacks its dip or its adjust:\n%s", chart)
	}
	o.get("/event/"+gapSeq).says("Adjust of 60.000 L", "variance +60.000", "Row 1 of tanks")
	o.get("/losses").says("Opening stock 285.000", "Received +6,000.000", "Loss in racking −20.000", "Shortage −63.000", "Closing stock 6,202.000")
	o.get("/losses?period=2999").says("does not reach into this period")
	o.get("/habits").says("jonas 63.000")
	for _, wine := range []string{"lot=1", "q=gre-25", "q=variety%3Dgrenache"} {
		o.get("/trace?"+wine).says("The way of 6,285 L", "Found missing 63 L", "T12 4,920 L")
	}
	year := time.Now().AddDate(0, 0, -2).Format("2006")
	for file, part := range map[string]string{"ttb.csv": "line,title", "register.csv": "GRE-25", "ttb.xlsx": "PK", "register.xlsx": "PK"} {
		w := o.send("/reports/"+file+"?period="+year, nil)
		if !strings.Contains(w.Body.String(), part) || w.Header().Get("Content-Disposition") != "attachment; filename=hillside-"+year+"-"+file {
			t.Errorf("%s comes as %v: %.200q", file, w.Header(), w.Body)
		}
	}
}

func TestAWrongAddressSaysWhatIsWrong(t *testing.T) {
	o, _ := smallCellar(t, "")
	for path, why := range map[string]string{"/nowhere": "no such page", "/vessel?id=T9": "There is no vessel", "/event/99": "ends at 13", "/reports/x": "no report"} {
		o.expect(http.StatusNotFound, path, nil).says(why)
	}
	for path, why := range map[string]string{
		"/?class=barrels": "did you mean", "/review?kind=x": "typo",
		"/?day=3.4.26": "The day", "/event/x": "not the number", "/losses?by=x": "there are stage", "/habits?period=x": "is not a period",
		"/trace?q=GRE-52": "nearest names are GRE-25", "/trace?event=99": "99", "/reports/ttb.csv?period=1999": "choose a later period",
	} {
		o.expect(http.StatusBadRequest, path, nil).says(why)
	}
}

func TestAnEmptyLedgerSaysHowToBegin(t *testing.T) {
	o := newOffice(t, t.TempDir(), nil)
	for _, path := range []string{"/", "/review", "/losses", "/reports"} {
		o.get(path).says("The ledger is empty", "cellar run")
	}
}

func TestPagingShowsEachVesselOnce(t *testing.T) {
	shape := ledgertest.Small(1)
	shape.Barrels = 50
	o := newOffice(t, t.TempDir(), ledgertest.New(t, shape).WriteAll().Log)
	var got, want []string
	for path, pages := "/", 0; path != ""; pages++ {
		page := o.get(path)
		got, path = append(got, page.vessels()...), ""
		if m := regexp.MustCompile(`rel="next" href="([^"]*)"`).FindStringSubmatch(page.markup); m != nil {
			path = m[1]
		} else if pages == 0 {
			t.Fatal("there is only one page")
		}
	}
	vessels, err := o.site.Store.Vessels()
	must(t, err)
	for _, v := range vessels {
		want = append(want, v.Name)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the pages have %v, want %v", got, want)
	}
}

func TestAStockThatFollowsTheLedgerIsOneTakenAfresh(t *testing.T) {
	for seed := range uint64(3) {
		l := ledgertest.New(t, ledgertest.Small(seed))
		o := newOffice(t, t.TempDir(), l.Log)
		list := func(s *stock, asOf *time.Time) (lines []string) {
			must(t, s.read(o.site.Store, asOf, func() {
				for i, v := range s.vessels {
					lines = append(lines, fmt.Sprint(i, v.Vessel, v.volume))
					for _, h := range v.holdings {
						lines = append(lines, fmt.Sprint(i, h, s.lots[h.lotID]))
					}
				}
			}))
			return slices.Sorted(slices.Values(lines))
		}
		followers := map[*time.Time]*stock{nil: {}, new(ledgertest.Start.AddDate(0, 1, 0)): {}}
		for l.Write(11) {
			head := o.head()
			for asOf, follower := range followers {
				if got, want := list(follower, asOf), list(&stock{}, asOf); !slices.Equal(got, want) {
					t.Fatalf("seed %d, event %d: the stock is\n%v, want\n%v", seed, head, got, want)
				}
			}
		}
	}
}

func TestEveryStageOfADiagramHasAllTheWine(t *testing.T) {
	shape := ledgertest.Small(2)
	shape.Barrels = 8
	o := newOffice(t, t.TempDir(), ledgertest.New(t, shape).WriteAll().Log)
	o.head()
	index, err := lineage.Open("", o.site.Store)
	must(t, err)
	defer index.Close()
	var questions []lineage.Question
	for _, of := range []ledger.SubjectType{ledger.SubjectLot, ledger.SubjectVessel} {
		subjects, err := o.site.Store.Subjects(of)
		must(t, err)
		for _, s := range subjects[:min(len(subjects), 8)] {
			q := map[ledger.SubjectType]lineage.Question{ledger.SubjectLot: {LotID: s.ID}, ledger.SubjectVessel: {VesselID: s.ID}}[of]
			q.Flows = true
			back := q
			back.Backwards = true
			questions = append(questions, q, back)
		}
	}
	bands := 0
	for _, q := range questions {
		trace, err := index.Trace(t.Context(), q)
		must(t, err)
		stages := stagesOf(trace)
		for i, s := range stages[1:] {
			left := make([]float64, len(stages[i].nodes))
			for _, n := range s.nodes {
				arrived := 0.0
				for j, part := range n.from {
					arrived, left[j], bands = arrived+part, left[j]+part, bands+1
				}
				if math.Abs(arrived-float64(n.volume)) > 1 {
					t.Fatalf("%+v: %+v gets %.0f mL", q, n, arrived)
				}
			}
			for j, n := range stages[i].nodes {
				if math.Abs(left[j]-float64(n.volume)) > 1 {
					t.Fatalf("%+v: %+v gives %.0f mL", q, n, left[j])
				}
			}
		}
		ends := map[ledger.Account]ledger.Volume{}
		for _, e := range trace.To {
			ends[e.Account] += e.Volume
		}
		for _, n := range stages[len(stages)-1].nodes {
			ends[n.Account] -= n.volume
		}
		for account, off := range ends {
			if off != 0 {
				t.Errorf("%+v: the last stage is %s L off in %s", q, off, account)
			}
		}
	}
	if bands == 0 {
		t.Error("nothing flowed")
	}
}

func TestEachKindAndVesselOfADisorderlyLedgerIsShown(t *testing.T) {
	o := newOffice(t, t.TempDir(), ledgertest.New(t, ledgertest.Small(3)).WriteAll().Log)
	o.head()
	tried := map[ledger.Kind]bool{}
	must(t, o.site.Store.Since(0, func(e projection.Entry) error {
		if !tried[e.Kind] {
			tried[e.Kind] = true
			o.get(fmt.Sprint("/event/", e.Seq)).says(e.ID)
		}
		return nil
	}))
	vessels, err := o.site.Store.Vessels()
	must(t, err)
	for _, v := range vessels {
		if page := o.get(link("/vessel", "id", v.ID)).says(v.Name); strings.Contains(page.markup, "NaN") {
			t.Errorf("the chart of %s has no scale", v.Name)
		}
	}
}

package web

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

func TestATraceListsEveryBottlingAndDispatch(t *testing.T) {
	o := estate(t)
	page := o.get("/trace?q=grenache").says("The wine of variety Grenache", "Bottled (20) 10.00 % 2,000.000", "Dispatched (18) 4.50 % 900.000", "Total 20,000.000")
	for row, want := range map[string]int{"0.50 % 100.000": 20, "0.25 % 50.000": 18} {
		if got := strings.Count(page.text(), row); got != want {
			t.Errorf("%d rows say %q, want %d", got, row, want)
		}
	}
	page.says("In vessels (71) 85.50 % 17,100.000", "Show the 56 smaller ones 11,200.000")
	if got := strings.Count(o.get(page.linkTo("Show the")).lacks("smaller").text(), "1.00 % 200.000"); got != 70 {
		t.Errorf("all the ends have %d barrels, want 70", got)
	}
	ends := map[string]int{}
	for _, end := range o.get(page.linkTo("Download as CSV")).records() {
		ends[end["account"]]++
	}
	if ends["finished_goods"] != 20 || ends["dispatch"] != 18 || ends["vessel"] != 71 {
		t.Errorf("the file has the ends %v", ends)
	}
}

func TestATraceKeepsItsDay(t *testing.T) {
	o := estate(t)
	day := o.daysAgo(10)
	vessel := o.get(o.get("/?day=" + day).linkTo("TK-12"))
	back := o.get(vessel.linkTo("Trace its wine")).says("The way of 4,300 L")
	forth := o.get(back.linkTo("Where it went")).says("Bottled (12) 20.00 % 1,200.000", "Dispatched (10)")
	o.get(forth.linkTo("TK-12")).says("On the book 4,300.000")
	o.get(forth.linkTo("Today")).says("Bottled (20)")
	o.get(vessel.linkTo("CDP-25")).says("Bottled (12)")
	o.get(o.get(vessel.linkTo("Trace")).says("CDP-25 18,300 L").linkTo("CDP-25")).says("Bottled (12)")
	if got := len(o.get(forth.linkTo("Download as CSV")).records()); got != 1+1+12+10 {
		t.Errorf("the file has %d ends, want a receipt, a tank, 12 bottlings and 10 dispatches", got)
	}

	// Another day keeps the wine and the direction, and another wine keeps the day.
	o.get("/trace?" + forth.values("vessel", "") + "&" + forth.values("way", "") + "&day=" + o.daysAgo(20)).says("Bottled (2)").lacks("Dispatched")
	if !strings.Contains(forth.markup, `type="hidden" name="day" value="`+day) {
		t.Error("the search forgets the day")
	}
	o.expect(http.StatusBadRequest, "/trace?q=grenache&day=2001-01-01", nil).says("before the record")
}

func TestATraceTakesAValueAloneAndAsksWhenInDoubt(t *testing.T) {
	o := estate(t)
	o.get("/trace?q=CHATEAUNEUF-du-pape").says("The wine of area Châteauneuf-du-Pape", "Total 20,000.000").lacks("There is also")
	o.expect(http.StatusBadRequest, "/trace?q=mourvedre&day=1999-01-01", nil).says("before the record").lacks("Which wine")
	o.get("/trace?q=mourvedre").says("Total 1,000.000").lacks("There is also")

	twice := o.expect(http.StatusBadRequest, "/trace?q=tavel,+gard", nil).says("Which wine do you mean? area Tavel, Gard · owner Tavel, Gard")
	o.get(twice.linkTo("owner")).says("The wine of owner Tavel, Gard", "Total 700.000")
	part := o.expect(http.StatusBadRequest, "/trace?q=chateauneuf", nil)
	o.get(part.linkTo("area")).says("Total 20,000.000")
	o.get(o.expect(http.StatusBadRequest, "/trace?q=cdp25", nil).linkTo("lot CDP-25")).says("Total 20,000.000")

	lot := o.get("/trace?q=Ros%C3%A9").says("Total 700.000", "There is also colour rosé")
	o.get(lot.linkTo("colour")).says("Total 300.000")
}

func TestAKeptTraceSaysThatItIsBehind(t *testing.T) {
	o, id := smallCellar(t, "")
	s := &server{Site: o.site, lasting: t.Context(), zone: o.site.Config.Location, words: render.Words{Zone: o.site.Config.Location}}
	s.templates = s.parseTemplates()
	keeping := o
	keeping.page = s.handler(route{"GET /trace", "trace", auth.Viewer, (*server).trace})
	keeping.get("/trace?lot=1").says("B-17 185 L").lacks("shown as they were")
	o.post("/review", o.get("/review").values("approve", id))

	s.traceMemo.age.took = time.Hour
	keeping.get("/trace?lot=1").says("B-17 185 L", "shown as they were at event 13")
	s.traceMemo.age.took = 0
	keeping.get("/trace?lot=1").says("B-17 225 L").lacks("shown as they were")
}

func TestADiagramHasWholeNames(t *testing.T) {
	for _, name := range []string{longName + "14", strings.Repeat("é", 45) + "-015", "T1"} {
		lines := wrapped(name)
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(name, " ", "") {
			t.Errorf("%q is shown as %q", name, lines)
		}
		for _, line := range lines {
			if len([]rune(line)) > lineLetters {
				t.Errorf("the line %q runs into the next stage", line)
			}
		}
	}
	page := estate(t).get(link("/trace", "vessel", longName+"69"))
	page.markup = regexp.MustCompile(`(?s)<div class="flow".*?</div>`).FindString(page.markup)
	page.says(longName + "69 200 L")
}

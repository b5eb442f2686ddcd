package web

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/server/auth"
)

func TestEveryRouteWithEveryRoleAndWithNone(t *testing.T) {
	o, id := smallCellar(t, "")
	const explain, reverse = "/event/" + smallGapSeq + "/explain?reason=a+leak&litres=1", "/event/8/reverse?why=never+done"
	type sample struct{ path, form string }
	samples := map[string]sample{
		"GET /{$}":                  {path: "/"},
		"GET /stock":                {path: "/stock"},
		"GET /stock.csv":            {path: "/stock.csv"},
		"GET /trace.csv":            {path: "/trace.csv?lot=1"},
		"GET /vessel":               {path: "/vessel?id=T12"},
		"GET /event/{seq}":          {path: "/event/" + gapSeq},
		"GET /review":               {path: "/review"},
		"GET /unexplained":          {path: "/unexplained"},
		"GET /losses":               {path: "/losses"},
		"GET /trace":                {path: "/trace?lot=1"},
		"GET /habits":               {path: "/habits"},
		"GET /habits/entries":       {path: "/habits/entries?by=operator&id=jonas"},
		"GET /reports":              {path: "/reports"},
		"GET /reports/{file}":       {path: "/reports/register.csv?period=" + time.Now().AddDate(0, 0, -2).Format("2006")},
		"GET /event/{seq}/explain":  {path: explain},
		"GET /event/{seq}/reverse":  {path: reverse},
		"POST /event/{seq}/explain": {explain, o.get(explain).values("preview", "")},
		"POST /event/{seq}/reverse": {reverse, o.get(reverse).values("preview", "")},
		"POST /review":              {"/review", o.get("/review").values("approve", id)},
		"POST /withdraw":            {"/withdraw", "withdraw=" + id},
	}
	for _, route := range routes {
		s, tried := samples[route.pattern]
		if !tried {
			t.Fatalf("%s has no sample", route.pattern)
		}
		t.Run(route.pattern, func(t *testing.T) {
			o, form, want := o, url.Values(nil), map[auth.Role]int{"": 401, "owner": 401, auth.Viewer: 200, auth.Agent: 200, auth.Approver: 200}
			o.TB = t
			if s.form != "" {
				o, _ = smallCellar(t, "")
				form, want[auth.Viewer], want[auth.Agent], want[auth.Approver] = formOf(s.form), 403, 403, 303
			}
			switch route.pattern {
			case "GET /event/{seq}/explain", "GET /event/{seq}/reverse":
				want[auth.Viewer], want[auth.Agent] = 403, 403
			case "POST /withdraw":
				want[auth.Agent] = 303
			}
			for _, role := range append([]auth.Role{"", "owner"}, auth.Roles()...) {
				before := o.head()
				w := o.as(role).send(s.path, form)
				if booked := o.head() > before; w.Code != want[role] || booked != (want[role] == 303 && s.path != "/withdraw") {
					t.Errorf("as %q it answers %d, want %d; booked: %v", role, w.Code, want[role], booked)
				}
				body := w.Body.String()
				if w.Code == 401 && strings.Contains(body, "4,920") || w.Code == 200 && role != auth.Approver && booking.MatchString(body) {
					t.Errorf("as %q it shows too much:\n%s", role, body)
				}
			}
		})
	}
}

var (
	links   = regexp.MustCompile(`(?:href|src)="([^"#]+)`)
	booking = regexp.MustCompile(`name="(approve|reject|explain|withdraw|item|preview|reason|why)"`)
)

// crawl gives each page that links lead to from the first.
func (o office) crawl(each func(shown)) {
	queue, seen := []string{"/"}, map[string]bool{"/": true}
	for ; len(queue) > 0; queue = queue[1:] {
		page := o.get(queue[0])
		if path, _, _ := strings.Cut(page.path, "?"); strings.HasSuffix(path, ".csv") {
			continue
		}
		each(page)
		for _, m := range links.FindAllStringSubmatch(page.markup, -1) {
			if path := html.UnescapeString(m[1]); !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") {
				o.Errorf("%s links to %s, which is not of this site", page.path, path)
			} else if !seen[path] {
				queue, seen[path] = append(queue, path), true
			}
		}
	}
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	const markup = `"'><script>alert(1)</script>`
	o, id := smallCellar(t, markup+"\u202e")
	o.user.Name = "mara" + markup
	echoed := map[string]bool{}
	check := func(page shown) {
		if strings.Contains(page.markup, "<script") || strings.Contains(page.markup, `"'>`) || strings.ContainsRune(page.markup, '\u202e') {
			t.Errorf("%s lets markup through:\n%s", page.path, page.markup)
		}
		if _, content, _ := strings.Cut(page.text(), "Sign out"); strings.Contains(content, markup) {
			path, _, _ := strings.Cut(page.path, "?")
			echoed[path] = true
		}
	}
	o.crawl(check)
	typed := url.QueryEscape(markup)
	for _, path := range []string{"/?q=", "/?group=", "/stock?q=", "/stock?show=", "/trace?day=", "/trace?", "/?class=", "/?day=", "/vessel?id=", "/event/", "/trace?q=", "/trace?q=a%3D", "/losses?period=", "/habits?by=", "/habits/entries?id=", "/losses?where=", "/reports?where=", "/review?kind=", "/review?reason=", "/unexplained?ticked=", "/reports/"} {
		check(shown{t, path, o.send(path+typed, nil).Body.String()})
	}
	check(o.expect(http.StatusBadRequest, "/event/"+gapSeq+"/explain?kind=top&reason="+typed+"&other="+typed+"&litres="+typed, nil))
	preview := o.get("/event/" + smallGapSeq + "/explain?reason=" + typed)
	check(preview)
	check(o.confirm(preview))
	check(o.post("/review", o.get("/review").values("approve", id)))
	check(o.get("/event/17"))

	for _, path := range []string{"/", "/stock", "/vessel", "/event/" + gapSeq, "/review", "/unexplained", "/losses", "/trace", "/habits", "/habits/entries", "/event/" + smallGapSeq + "/explain"} {
		if !echoed[path] {
			t.Errorf("%s never showed the text, so it was not put to the test", path)
		}
	}
}

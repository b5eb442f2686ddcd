package web

import (
	"context"
	"embed"
	"fmt"
	"net/http"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

type server struct {
	*query.Site
	zone      *time.Location
	unit      units.Display
	words     render.Words
	templates templates
	lasting   context.Context

	present, past stock
	vesselFacts   described
	lotFacts      described
	lastQueue     lastQueue
	mixing        background
	notices       notices
	recentMemo    memo[query.Habits]
	habitsMemo    memo[query.Habits]
	entriesMemo   memo[[]habits.Entry]
	rulesMemo     memo[query.Rules]
	traceMemo     memo[traced]
	lossesMemo    memo[query.Losses]
}

// request is one by a user who may make it.
type request struct {
	*http.Request
	user auth.User
	// behind is the event as of which a part of the page is shown, if that is not the last. Otherwise it is 0.
	behind *int64
}

type route struct {
	pattern string
	// tab is the part of the navigation that it belongs to.
	tab    string
	least  auth.Role
	handle func(*server, request) (answer, error)
}

var routes = []route{
	{"GET /{$}", "cellar", auth.Viewer, (*server).cellar},
	{"GET /stock", "cellar", auth.Viewer, (*server).stockList},
	{"GET /stock.csv", "cellar", auth.Viewer, (*server).stockFile},
	{"GET /vessel", "cellar", auth.Viewer, (*server).vessel},
	{"GET /event/{seq}", "cellar", auth.Viewer, (*server).event},
	{"GET /event/{seq}/explain", "cellar", auth.Approver, (*server).explain},
	{"GET /event/{seq}/reverse", "cellar", auth.Approver, (*server).reverse},
	{"POST /event/{seq}/explain", "cellar", auth.Approver, (*server).explain},
	{"POST /event/{seq}/reverse", "cellar", auth.Approver, (*server).reverse},
	{"GET /review", "review", auth.Viewer, (*server).review},
	{"POST /review", "review", auth.Approver, (*server).decide},
	{"POST /withdraw", "review", auth.Agent, (*server).withdraw},
	{"GET /unexplained", "review", auth.Viewer, (*server).unexplained},
	{"GET /losses", "losses", auth.Viewer, (*server).losses},
	{"GET /trace", "trace", auth.Viewer, (*server).trace},
	{"GET /trace.csv", "trace", auth.Viewer, (*server).traceFile},
	{"GET /habits", "habits", auth.Viewer, (*server).habits},
	{"GET /habits/entries", "habits", auth.Viewer, (*server).entries},
	{"GET /reports", "reports", auth.Viewer, (*server).reports},
	{"GET /reports/{file}", "reports", auth.Viewer, (*server).download},
}

//go:embed static
var static embed.FS

const (
	// maxFormBytes fits a page of ticked jobs with many barrels each.
	maxFormBytes = 512 << 10
	// finishWithin is how long a form is worked on, whether or not its sender still waits.
	finishWithin = 2 * time.Minute
)

// New returns the page, for mounting at /. It takes each request's user from [auth.From].
// Work that outlasts a request ends with ctx.
func New(ctx context.Context, site *query.Site) http.Handler {
	s := &server{Site: site, lasting: ctx, zone: site.Config.Location, unit: site.Config.Unit}
	s.words = render.Words{Zone: s.zone, Unit: s.unit}
	s.templates = s.parseTemplates()
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.Handle(route.pattern, s.handler(route))
	}
	mux.Handle("/", s.handler(route{least: auth.Viewer, handle: func(*server, request) (answer, error) {
		return nil, mistake.Missing("there is no such page")
	}}))
	mux.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "private, max-age=86400")
		http.ServeFileFS(w, r, static, "static/"+r.PathValue("file"))
	})
	return mux
}

func (s *server) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, raw *http.Request) {
		user, _ := auth.From(raw.Context())
		if !user.Role.Covers(auth.Viewer) {
			SignIn(w, http.StatusUnauthorized, AskedFor(raw), false)
			return
		}
		raw.Body = http.MaxBytesReader(w, raw.Body, maxFormBytes)
		r := request{raw, user, new(int64)}
		if r.Method == http.MethodPost {
			// A second tap makes a browser drop the first request, which must not stop halfway.
			ctx, cancel := context.WithTimeout(s.lasting, finishWithin)
			defer cancel()
			r.Request = raw.WithContext(ctx)
		}
		a, err := s.answer(route, r)
		if err != nil {
			a = s.failure(r, err)
		}
		w.Header().Set("Cache-Control", "no-store")
		a.handler(s, r, route.tab).ServeHTTP(w, raw)
	}
}

func (s *server) answer(route route, r request) (answer, error) {
	if !r.user.Role.Covers(route.least) {
		problem := fmt.Sprintf("only an approver may do that, and %s has the role %s", r.user.Name, r.user.Role)
		return view{template: "problem", status: http.StatusForbidden, Title: "That did not work", Data: problem}, nil
	}
	if err := r.ParseForm(); err != nil {
		return nil, mistake.Wrong("the address or form is damaged, or larger than %d kB", maxFormBytes>>10)
	}
	if err := s.Store.CatchUp(r.Context()); err != nil {
		return nil, err
	}
	if s.Store.Head().Seq == 0 && route.pattern != "" {
		return view{template: "unopened", Title: "The ledger is empty"}, nil
	}
	if r.Method == http.MethodPost {
		defer s.lastQueue.outdate()
	}
	return route.handle(s, r)
}

// statusOf is 500 for any error whose text is not meant for the visitor.
func statusOf(err error) int {
	switch mistake.Of(err) {
	case mistake.None:
		return http.StatusInternalServerError
	case mistake.KindMissing:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

func (s *server) failure(r request, err error) view {
	v := view{template: "problem", status: statusOf(err), Title: "That did not work", Data: err.Error()}
	switch v.status {
	case http.StatusNotFound:
		v.Title = "Not found"
	case http.StatusInternalServerError:
		if r.Context().Err() == nil {
			s.Logger.Error("a page could not be shown", "path", r.URL.Path, "cause", err)
		}
		v.Data = "the ledger could not be read or written; the cause is in the server's log, and it is safe to try again"
	}
	return v
}

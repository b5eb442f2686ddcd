package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"unicode"

	"github.com/cellarledger/cellarledger/internal/server/auth"
)

// answer is a [view], or else a [plain] one.
type answer interface {
	handler(s *server, r request, tab string) http.Handler
}

// plain is a redirect or a file.
type plain struct{ http.Handler }

func (p plain) handler(*server, request, string) http.Handler { return p.Handler }

// view is a page before it has its frame. Its template sees all exported fields.
type view struct {
	template string
	status   int

	Title string
	Data  any
	// Day is the past day that it is about, which the tabs that have days keep.
	Day string
	// Books says that it has buttons which book at one click. A notice then has the first screen to
	// itself, so that a second click, however late, finds none of them under the pointer.
	Books bool

	Site, Tab          string
	User               auth.User
	Approver, Proposer bool
	Beat               health
	Notice             *notice
	Behind             int64
}

//go:embed pages
var pages embed.FS

// templates has each page with the frame and the shared parts, by name.
type templates map[string]*template.Template

func (s *server) parseTemplates() templates {
	shared := template.Must(template.New("frame.html").Funcs(s.funcs()).ParseFS(pages, "pages/frame.html", "pages/parts.html", "pages/queue.html"))
	files, _ := fs.Glob(pages, "pages/*.page.html") // The pattern is well formed.
	all := templates{}
	for _, file := range files {
		all[strings.TrimSuffix(strings.TrimPrefix(file, "pages/"), ".page.html")] = template.Must(template.Must(shared.Clone()).ParseFS(pages, file))
	}
	return all
}

// styleVersion changes with the style sheet, so that browsers may keep that.
func styleVersion() string {
	text, _ := static.ReadFile("static/cellar.css") // It is embedded.
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}

// handler renders a view whole, so that a failure never leaves half a page.
func (v view) handler(s *server, r request, tab string) http.Handler {
	v.Site, v.Tab, v.User, v.Approver = s.Config.Site, tab, r.user, r.user.Role.Covers(auth.Approver)
	v.Behind = *r.behind
	v.Proposer, v.Beat = r.user.Role.Covers(auth.Agent), s.health(r.Context())
	if r.Context().Err() == nil { // Otherwise nobody would see it.
		v.Notice = s.notices.take(r.user.Name)
	}
	var page bytes.Buffer
	err := s.templates[v.template].Execute(&page, v)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err != nil {
			s.Logger.Error("a page could not be rendered", "page", v.template, "cause", err)
			http.Error(w, "The page could not be rendered. The cause is in the server's log.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(cmp.Or(v.status, http.StatusOK))
		_, _ = w.Write(bytes.Map(inOrder, page.Bytes())) // The visitor may have left.
	})
}

// inOrder keeps a name or note from turning the sentence around it backwards.
func inOrder(r rune) rune {
	if r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

func seeOther(url string) answer { return plain{http.RedirectHandler(url, http.StatusSeeOther)} }

package web

import (
	"cmp"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// office is the page of a site with no bridge, as one user sees it.
type office struct {
	testing.TB
	site *query.Site
	page http.Handler
	user auth.User
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newOffice opens a site in a folder, with the embedded log there unless it is given another.
func newOffice(t testing.TB, folder string, log sink.Log) office {
	cfg, err := config.Parse(filepath.Join(folder, "cellar.yaml"), []byte("site: "+ledgertest.Site+"\ntimezone: Europe/Berlin\nlimits: {jurisdiction: de}"))
	must(t, err)
	if log == nil {
		log, err = site.OpenLog(cfg)
		must(t, err)
		t.Cleanup(func() { log.Close() })
	}
	asked := query.New(site.Of(cfg, log, nil), query.Server)
	must(t, asked.Open())
	t.Cleanup(func() { asked.Close() })
	return office{t, asked, New(t.Context(), asked), auth.User{Name: "mara", Role: auth.Approver}}
}

func (o office) as(role auth.Role) office {
	o.user = auth.User{Name: "someone", Role: role}
	return o
}

// send posts the form, unless that is nil.
func (o office) send(path string, form url.Values) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(o.Context(), http.MethodGet, path, strings.NewReader(form.Encode()))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if o.user.Role != "" {
		r = r.WithContext(auth.With(r.Context(), o.user))
	}
	w := httptest.NewRecorder()
	o.page.ServeHTTP(w, r)
	return w
}

func formOf(text string) url.Values {
	form, _ := url.ParseQuery(text)
	return form
}

// shown is a page that a request led to.
type shown struct {
	testing.TB
	path, markup string
}

func (o office) expect(status int, path string, form url.Values) shown {
	o.Helper()
	w := o.send(path, form)
	if w.Code == http.StatusSeeOther {
		w = o.send(w.Header().Get("Location"), nil)
	}
	page := shown{o.TB, path, w.Body.String()}
	if w.Code != status {
		o.Fatalf("%s answers %d, want %d:\n%.3000s", path, w.Code, status, page.text())
	}
	return page
}

func (o office) get(path string) shown {
	o.Helper()
	return o.expect(http.StatusOK, path, nil)
}

func (o office) post(path, form string) shown {
	o.Helper()
	return o.expect(http.StatusOK, path, formOf(form))
}

var (
	decimals = regexp.MustCompile(`<span class="decimals">`)
	tags     = regexp.MustCompile(`<[^>]*>`)
	controls = regexp.MustCompile(`name="(\w+)" value="([^"]*)"`)
)

func (s shown) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(decimals.ReplaceAllString(s.markup, ""), " "))), " ")
}

func (s shown) says(phrases ...string) shown {
	s.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s.text(), phrase) {
			s.Errorf("%s does not say %q:\n%.3000s", s.path, phrase, s.text())
		}
	}
	return s
}

func (s shown) lacks(phrases ...string) shown {
	s.Helper()
	for _, phrase := range phrases {
		if strings.Contains(s.text(), phrase) {
			s.Errorf("%s says %q:\n%.3000s", s.path, phrase, s.text())
		}
	}
	return s
}

// values returns, as a form, those of a page's controls that have a name and whose values begin with a text.
func (s shown) values(name, beginning string) string {
	form := url.Values{}
	for _, m := range controls.FindAllStringSubmatch(s.markup, -1) {
		if value := html.UnescapeString(m[2]); m[1] == name && strings.HasPrefix(value, beginning) {
			form.Add(name, value)
		}
	}
	return form.Encode()
}

// confirm sends the form of a preview, as a browser would.
func (o office) confirm(preview shown) shown {
	o.Helper()
	return o.post(preview.path, preview.values("preview", ""))
}

func (o office) head() int64 {
	must(o, o.site.Store.CatchUp(o.Context()))
	return o.site.Store.Head().Seq
}

// The events of smallCellar that tests refer to.
const (
	transferSeq = "9"
	gapSeq      = "11" // T12 is 60 L short.
	smallGapSeq = "13" // T2 is 3 L short.
)

// smallCellar has three vessels, and an agent's proposal whose id it returns. Every
// text that comes from outside ends in the suffix.
func smallCellar(t *testing.T, suffix string) (office, string) {
	t.Parallel()
	o := newOffice(t, t.TempDir(), nil)
	const litre = ledger.Litre
	wine := func(vessel string, litres ledger.Volume) ledger.Posting {
		return ledger.Posting{Account: ledger.AccountVessel, VesselID: vessel + suffix, Vessel: vessel + suffix, LotID: "1" + suffix, Lot: "GRE-25" + suffix, Volume: litres * litre}
	}
	outside := func(account ledger.Account, litres ledger.Volume) ledger.Posting {
		return ledger.Posting{Account: account, Volume: litres * litre}
	}
	var events []ledger.Event
	book := func(daysAgo int, e ledger.Event, postings ...ledger.Posting) {
		e.EventTime, e.Postings = time.Now().UTC().Truncate(time.Second).AddDate(0, 0, -daysAgo), postings
		events = append(events, e)
	}
	vessel := func(name, class string, capacity ledger.Volume) {
		book(20, ledger.Event{Kind: ledger.KindDescribe, Subject: &ledger.Subject{Type: ledger.SubjectVessel, ID: name + suffix, Name: name + suffix, Class: class + suffix, Capacity: new(capacity * litre)}})
	}
	dip := func(name string, was, is ledger.Volume) {
		book(2, ledger.Event{Kind: ledger.KindObserve, Reading: &ledger.Reading{
			VesselID: name + suffix, Vessel: name + suffix, Instrument: ledger.Dip, Measured: is * litre, Volume: is * litre, Book: was * litre,
		}})
		book(2, ledger.Event{Kind: ledger.KindAdjust, Basis: ledger.Unexplained, Reason: ledger.ReasonUnknown}, wine(name, is-was), outside(ledger.AccountVariance, was-is))
	}
	vessel("T2", "tank", 3000)
	vessel("T12", "tank", 6000)
	vessel("B-17", "barrel", 228)
	book(20, ledger.Event{Kind: ledger.KindDescribe, Subject: &ledger.Subject{
		Type: ledger.SubjectLot, ID: "1" + suffix, Name: "GRE-25" + suffix, Attributes: []ledger.Fact{{Name: "variety", Value: "Grenache" + suffix}},
	}})
	book(20, ledger.Event{Kind: ledger.KindOpeningBalance}, wine("B-17", 185), outside(ledger.AccountOpening, -185))
	book(20, ledger.Event{Kind: ledger.KindOpeningBalance}, wine("T2", 100), outside(ledger.AccountOpening, -100))
	book(10, ledger.Event{Kind: ledger.KindReceive, Reason: "press 3" + suffix}, wine("T12", 6000), outside(ledger.AccountSupply, -6000))
	book(9, ledger.Event{Kind: ledger.KindRack}, wine("T12", -20), outside(ledger.AccountLoss, 20))
	book(5, ledger.Event{Kind: ledger.KindTransfer, Reason: "to make room" + suffix}, wine("T12", -1000), wine("T2", 1000))
	dip("T12", 4980, 4920)
	dip("T2", 1100, 1097)

	for i := range events {
		e := &events[i]
		e.Operator = "jonas" + suffix
		e.Evidence = ledger.Evidence{Origin: ledger.OriginLog, Epoch: 1, Position: "0/1", Rows: []ledger.Row{{
			Role: ledger.RoleVolume, Table: "tanks" + suffix, Key: "1" + suffix, Columns: []ledger.Column{{Name: "note" + suffix, After: "a note" + suffix}},
		}}}
	}
	o.begin(events)
	return o, o.propose(review.Ask{Rationale: "work order 4417" + suffix, Line: review.Line{Kind: ledger.KindTop, From: "T12" + suffix, To: "B-17" + suffix, Litres: units.Typed(40 * litre)}})
}

// story is the past that a reversal is checked against.
type story []ledger.Event

func (s story) Event(seq int64) (ledger.Event, int64, error) { return s[seq-1], 0, nil }

// begin books a ledger's first events.
func (o office) begin(events story) {
	t := o.TB
	var head ledger.Head
	var batch sink.Batch
	for i := range events {
		e := &events[i]
		e.ID, e.Site, e.Basis = ledger.NewID(ledgertest.Site, 1, "", head.Seq), ledgertest.Site, cmp.Or(e.Basis, ledger.Stated)
		record, err := head.Append(e, time.Now(), events)
		must(t, err)
		batch.Records = append(batch.Records, record)
	}
	batch.Entries = ledgertest.State(events)
	writer, err := o.site.Log.Acquire(t.Context(), sink.Claim{Writer: "test", Holder: "test"})
	must(t, err)
	must(t, writer.Append(t.Context(), batch))
	must(t, writer.Commit(t.Context()))
	must(t, writer.Close(t.Context()))
}

func (o office) propose(ask review.Ask) string {
	receipt, err := o.site.Desk.Propose(o.Context(), ask, review.Author{Name: "assistant", Agent: true}, false)
	must(o, err)
	return receipt.ID
}

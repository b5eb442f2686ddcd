package web

import (
	"cmp"
	"flag"
	"net/http"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/ledger"
)

var (
	benchSize   = flag.Float64("size", 0.02, "the cellar's size, where 1 is 70,000 vessels")
	benchYears  = flag.Int("years", 1, "the ledger's length, up to 5")
	benchFolder = flag.String("folder", "", "where to keep the ledger for the next run")
)

// BenchmarkPages times each page on a server that has just started, and then again.
func BenchmarkPages(b *testing.B) {
	shape := ledgertest.Large(*benchSize)
	shape.Postings, shape.Days = shape.Postings/5**benchYears, shape.Days/5**benchYears
	o := newOffice(b, cmp.Or(*benchFolder, b.TempDir()), nil)
	if o.head() == 0 {
		must(b, ledgertest.Fill(b.Context(), o.site.Log, shape))
	}
	index, err := lineage.Open(lineage.Path(o.site.Config.ProjectionPath()), o.site.Store)
	must(b, err)
	head := o.head()
	must(b, index.CatchUp(b.Context()))
	must(b, index.Close())
	vessels, err := o.site.Store.VesselsInOrder(head)
	must(b, err)
	lots, err := o.site.Store.Subjects(ledger.SubjectLot)
	must(b, err)
	b.Logf("%d vessels, %d events", len(vessels), head)

	tank, month := vessels[len(vessels)-1].ID, shape.End().AddDate(0, -2, 0).Format("2006-01")
	for _, page := range [][2]string{
		{"cellar", "/"}, {"search", "/?q=b+77"}, {"stock list", "/stock"}, {"stock file", "/stock.csv"},
		{"past day", "/?day=" + month + "-15"}, {"vessel", link("/vessel", "id", tank)}, {"event", "/event/9"},
		{"review", "/review"}, {"unexplained", "/unexplained"}, {"losses", "/losses?period=" + month}, {"habits", "/habits?period=" + month},
		{"trace", link("/trace", "lot", lots[0].ID)}, {"recall", "/trace?q=grenache"}, {"whole recall", "/trace?q=grenache&all=yes"},
	} {
		b.Run(page[0], func(b *testing.B) {
			o := o
			o.TB, o.site.Desk = b, review.New(o.site.Site, o.site.Store)
			o.page = New(b.Context(), o.site)
			began := time.Now()
			size := len(o.get(page[1]).lacks("still being worked out").markup)
			first := time.Since(began)
			for b.Loop() {
				o.expect(http.StatusOK, page[1], nil)
			}
			b.ReportMetric(float64(first.Milliseconds()), "first-ms")
			b.ReportMetric(float64(size)/1000, "kB")
		})
	}
}

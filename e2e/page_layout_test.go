package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// onPaper lays the page out as a printer would on A4.
func (b *browser) onPaper() *browser {
	b.t.Helper()
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	must(b.t, err)
	return b.do(chromedp.EmulateViewport(718, 1040))
}

// cutsNothingOff checks that no text is wider than its box, and that each label of a diagram lies within that and on no other.
func (b *browser) cutsNothingOff() {
	b.t.Helper()
	b.holds("no text is cut off", `document.documentElement.scrollWidth <= innerWidth &&
		[...document.querySelectorAll("main :not(.flow, svg, svg *, input)")].every(e => e.scrollWidth <= e.clientWidth + 1)`)
	b.holds("each label of the diagram has its room", `[...document.querySelectorAll(".flow text")].every((label, _, all) => {
		const a = label.getBoundingClientRect(), frame = label.ownerSVGElement.getBoundingClientRect()
		const apart = b => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top
		return a.left >= frame.left && a.right <= frame.right && a.bottom <= frame.bottom && all.every(other => other == label || apart(other.getBoundingClientRect()))
	})`)
}

func TestLongNamesAndAllFiguresFitAPhoneADeskAndPaper(t *testing.T) {
	const (
		name  = "Barrique Taransaud 2026-"
		scene = `INSERT INTO tanks (id, code, sort, capacity, lot_id, litres, note)
			SELECT 100 + n, '` + name + `' || to_char(n, 'FM000'), 'barrel', 228, 1, 100, CASE WHEN n > 15 THEN 'Stack ' || n / 40 END FROM generate_series(14, 99) n;
			UPDATE tanks SET lot_id = 1, litres = 4980 WHERE code = 'T12'`
	)
	on(t, []setup{{postgres, embedded}}, func(t *testing.T, s *site) {
		s.configure("vessels: [{table: tanks, name: code, class: sort, capacity: capacity, group: note}]")
		s.app(scene)
		s.catchUp()
		s.pump(1, 114, 115, 40)
		s.app(tank12Short)
		s.catchUp()
		url := s.start("serve", "--listen", "0").servedAt()
		b := newBrowser(t).open(url).fill("#token", s.newToken("mara", "approver")).click("Sign in")

		for _, width := range []int64{390, 1280} {
			b.do(chromedp.EmulateViewport(width, 1400))
			b.open(url).shows(name+"014", name+"015", "Stack 1 40 vessels", "4,000 of 9,120 L").cutsNothingOff()
			b.click("Stack 1").shows(name+"040", name+"079").cutsNothingOff()
			b.click("Stock list").shows("Total 40 vessels 4,000.000").cutsNothingOff()
			b.open(url).click(name+"015").shows("from "+name+"014", "Balance", "140.000").cutsNothingOff()
			b.holds("the journal has its balance on the screen", `(cell => cell.innerText == "140.000" && cell.offsetWidth && cell.getBoundingClientRect().right < innerWidth)(
				document.querySelector(".journal tbody td:nth-child(5)"))`)
			b.click("Trace its wine").shows("The way of 140 L", name+"014 → "+name+"015").cutsNothingOff()
			b.open(url + "/trace?q=grenache").shows("The wine of variety Grenache").cutsNothingOff()
			for _, path := range []string{"/review", "/unexplained", "/losses?by=vessel", "/habits?by=vessel"} {
				b.open(url + path).cutsNothingOff()
			}
		}

		b.open(url + "/trace?q=grenache").onPaper().shows("The way of").cutsNothingOff()
		b.holds("the diagram fits the paper", `(flow => flow.scrollWidth <= flow.clientWidth)(document.querySelector(".flow"))`)
		var barrels []string
		for n := 14; n <= 99; n++ {
			barrels = append(barrels, fmt.Sprintf("%s%03d barrel", name, n))
		}
		b.open(url).shows(append(barrels, "Stack 1 40 vessels 4,000.000")...).cutsNothingOff()
	})
}

package e2e

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// browser is a real Chromium that can reach only this machine.
type browser struct {
	t   *testing.T
	tab context.Context
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	path := ""
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil && path == "" {
			path = found
		}
	}
	if missing := "Chromium is not installed: `apt install chromium`"; path == "" && os.Getenv("CI") == "" {
		t.Skip(missing)
	} else if path == "" {
		t.Fatal(missing)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Getuid() == 0), // It has none for root.
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return &browser{t, ctx}
}

// load takes steps that end in a new page.
func (b *browser) load(steps ...chromedp.Action[chromedp.Void]) *browser {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.tab, steps...)
	must(b.t, err)
	return b
}

// click follows the link, or presses the button, that begins with a text.
func (b *browser) click(text string) *browser {
	b.t.Helper()
	return b.load(chromedp.Click(`(//a|//button)[starts-with(normalize-space(), "` + text + `")]`))
}

func (b *browser) shows(phrases ...string) {
	b.t.Helper()
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("document.body.innerText"))
	must(b.t, err)
	text = strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Fatalf("the page does not show %q:\n%s", phrase, text)
		}
	}
}

// fitsAPhone checks that nothing makes the page wider than a small screen.
func (b *browser) fitsAPhone(url string) {
	b.t.Helper()
	const width = 360
	b.load(chromedp.EmulateViewport(width, 740), chromedp.Navigate(url))
	got, err := chromedp.Run(b.tab, chromedp.Evaluate[int]("document.documentElement.scrollWidth"))
	must(b.t, err)
	if got > width {
		b.t.Errorf("%s is %d pixels wide on a screen of %d", url, got, width)
	}
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

var pages = []string{"/", "/?q=B12", "/vessel?id=B7", "/event/9", "/review", "/unexplained", "/losses", "/habits", "/trace?q=LOT-1", "/reports"}

// rounds is how often each page is visited after the first time.
const rounds = 20

// livePages visits the pages of a running bridge, while its app logs ten transfers a second among so many vessels.
func livePages(ctx context.Context, s site, db *servers.Database, vessels int) (rows []row, err error) {
	progress("the pages")
	token, tokenErr := s.ask(ctx, "token", "create", "mara", "--role", "approver")
	address, err := servers.FreeAddress()
	if err := errors.Join(tokenErr, err); err != nil {
		return nil, err
	}
	visiting, stop := context.WithCancel(ctx)
	all, visiting := errgroup.WithContext(visiting)
	all.Go(func() error {
		cmd := s.command(visiting, "run", "--listen", address)
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
		if said, err := cmd.CombinedOutput(); visiting.Err() == nil {
			return fmt.Errorf("the bridge has stopped: %w\n%s", err, said)
		}
		return nil
	})
	all.Go(func() error { return logWork(visiting, db, vessels) })
	all.Go(func() (err error) {
		defer stop()
		rows, err = visitor{"http://" + address, string(bytes.TrimSpace(token.printed))}.browse(visiting)
		return err
	})
	return rows, all.Wait()
}

// logWork does transfers until ctx ends.
func logWork(ctx context.Context, db *servers.Database, vessels int) error {
	for n := 0; wait.For(ctx, 100*time.Millisecond) == nil; n++ {
		_, err := db.DB.ExecContext(ctx, `WITH job AS (INSERT INTO jobs VALUES ($1, 'transfer', $2, $2 + 1, 5, now()))
			UPDATE tanks SET litres = litres + CASE id WHEN $2 THEN -5 ELSE 5 END WHERE id IN ($2, $2 + 1)`, n, 1+2*n%(vessels-1))
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

type visitor struct{ url, token string }

// browse returns the slowest visit of each page, but for the first.
func (v visitor) browse(ctx context.Context) (rows []row, err error) {
	for _, err := v.get(ctx, "/readyz"); err != nil; _, err = v.get(ctx, "/readyz") {
		if err := wait.For(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
	}
	took := map[string][]time.Duration{}
	var approvals []time.Duration
	for round := range 1 + rounds {
		for _, page := range pages {
			began := time.Now()
			if _, err := v.get(ctx, page); err != nil {
				return nil, err
			}
			took[page] = append(took[page], time.Since(began))
			_ = wait.For(ctx, 100*time.Millisecond) // The next visit fails if this does.
		}
		if round%5 == 0 {
			approval, err := v.approve(ctx)
			if err != nil {
				return nil, err
			}
			approvals = append(approvals, approval)
		}
	}
	if history, err := v.get(ctx, "/api/v1/history?vessel=B199"); err != nil || !strings.Contains(history, `"transfer"`) {
		return nil, errors.Join(err, errors.New("the bridge did not keep up with the app while the pages were visited"))
	}
	for _, page := range pages {
		first, later := took[page][0], slices.Sorted(slices.Values(took[page][1:]))
		from := fmt.Sprintf("a median of %d ms, and %d ms the first time", later[rounds/2].Milliseconds(), first.Milliseconds())
		rows = append(rows, row{fmt.Sprintf("The page `%s`, slowest of %d", page, rounds), later[rounds-1].Seconds() * 1000, 1000, "ms", from})
	}
	from := fmt.Sprintf("%d ms at best; the writer looks for requests twice a second", slices.Min(approvals).Milliseconds())
	return append(rows, row{"An approval, with the page after it", slices.Max(approvals[1:]).Seconds() * 1000, 2000, "ms", from}), nil
}

var approveButton = regexp.MustCompile(`name="approve" value="([^"]+)">Approve<`)

// approve times a click on the first proposal, which must then be booked and gone.
func (v visitor) approve(ctx context.Context) (time.Duration, error) {
	page, err := v.get(ctx, "/review")
	button := approveButton.FindStringSubmatch(page)
	if button == nil {
		return 0, errors.Join(err, errors.New("the queue has nothing to approve"))
	}
	began := time.Now()
	page, err = v.send(ctx, http.MethodPost, "/review", url.Values{"approve": {html.UnescapeString(button[1])}})
	if err == nil && (!strings.Contains(page, "Approved by mara") || strings.Contains(page, button[0])) {
		err = fmt.Errorf("%s was not approved, or is still listed", button[1])
	}
	return time.Since(began), err
}

func (v visitor) get(ctx context.Context, path string) (string, error) {
	return v.send(ctx, http.MethodGet, path, nil)
}

func (v visitor) send(ctx context.Context, method, path string, form url.Values) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, v.url+path, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+v.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s gives %s: %.300s", path, response.Status, body)
	}
	return string(body), err
}

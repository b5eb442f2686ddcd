package e2e

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// secret is a password that no message may repeat.
const secret = "gr4nache-n0ir"

func TestMistakesInTheConfiguration(t *testing.T) {
	on(t, []setup{{postgres, embedded}, {mariadb, embedded}}, func(t *testing.T, s *site) {
		nobody := closedPort(t)
		for _, c := range []struct {
			name, config string
			status       int
			says         []string
		}{
			{"key", "volumes: [{table: tanks, vesel: id, volume: litres}]", 2, []string{"cellar.yaml:", `"vesel"`, `did you mean "vessel"`}},
			{"table", "lots: [{table: lotts, name: code}]", 2, []string{"cellar.yaml:", `"lotts"`, `did you mean "lots"`}},
			{"column", "lots: [{table: lots, name: cod}]", 2, []string{"cellar.yaml:", `"cod"`, `did you mean "code"`}},
			{"variable", "source: {url: '${CELLAR_NEVER_SET}'}", 2, []string{"CELLAR_NEVER_SET", "not set"}},
			{"scheme", s.sourceWith(func(u *url.URL) { u.Scheme = "oracle" }), 2, []string{"source.url", "postgres://", "mysql://"}},
			{"URL", fmt.Sprintf("source: {url: '%s://bridge:%s@%s:port/cellar'}", s.db.Engine.Name, secret, "127.0.0.1"), 2, []string{"source.url"}},
			{"port", s.sourceWith(func(u *url.URL) { u.Host = nobody }), 1, []string{nobody, "check"}},
			{"database", "source: {url: '" + strings.Replace(s.db.URL, s.db.Name, "no_cellar", 1) + "'}", 1, []string{"no_cellar", "URL"}},
			{"ledger URL", "ledger: {url: 'kafka://" + nobody + "'}", 2, []string{"ledger.url", "topic"}},
			{"broker", fmt.Sprintf("ledger: {url: 'kafka://%s/cellar.ledger', sasl: {mechanism: plain, username: bridge, password: %s}}", nobody, secret),
				1, []string{nobody, "check"}},
		} {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				wrong := s.twin(t)
				wrong.configure(c.config)
				wrong.start("run").refuses(c.status, c.says...)
				if _, err := os.Stat(wrong.dataDir()); err == nil {
					t.Error("a refused run made the data directory")
				}
			})
		}
	})
}

func TestWrongPassword(t *testing.T) {
	t.Parallel()
	t.Run("mariadb", func(t *testing.T) {
		t.Parallel()
		s := setup{mariadb, embedded}.newSite(t, "tanks")
		s.configure(s.sourceWith(func(*url.URL) {}))
		s.start("run").refuses(1, "password", "URL")
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		server := servertest.Private(t, postgres)
		s := newSite(t, databaseOn(t, server), "tanks")
		s.app("CREATE ROLE bridge LOGIN REPLICATION PASSWORD 'another'")
		server.Stop()
		rules := "host all bridge 127.0.0.1/32 md5\nhost all postgres 127.0.0.1/32 trust\n"
		must(t, os.WriteFile(filepath.Join(server.DataDir, "pg_hba.conf"), []byte(rules), 0o600))
		must(t, server.Start(t.Context()))

		s.configure(s.sourceWith(func(*url.URL) {}))
		s.start("run").refuses(1, "password", "URL")
	})
}

func TestWALLevelTooLow(t *testing.T) {
	t.Parallel()
	s := newSite(t, databaseOn(t, servertest.Private(t, postgres, "wal_level=replica")), "tanks")
	s.start("run").refuses(1, "wal_level", "logical", "restart")
	if made := s.slots() + s.count("SELECT count(*) FROM pg_publication"); made > 0 {
		t.Errorf("the refused run made %d slots or publications", made)
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	empty := t.TempDir()
	startIn(t, empty, "run").refuses(2, "cellar.yaml", "--config")
	startIn(t, empty, "run", "--onse").refuses(2, "--onse", "cellar run --help")
	startIn(t, empty, "balancce").refuses(2, "balancce", "balance")
}

// refuses checks that the process ends with one line that has the cause and the fix.
func (p *process) refuses(status int, texts ...string) {
	p.t.Helper()
	p.exits(status)
	said := p.stderr.String()
	lines := split(said, "\n")
	if p.stdout.String() != "" || len(lines) == 0 || strings.Contains(said, secret) {
		p.t.Fatalf("%s has a secret, no message or output besides:\n%s%s", p, &p.stdout, said)
	}
	message := lines[len(lines)-1]
	p.t.Log(message)
	if !strings.HasPrefix(message, "cellar: ") || strings.Contains(strings.TrimSuffix(said, message+"\n"), "cellar: ") {
		p.t.Errorf("%s does not end in one message:\n%s", p, said)
	}
	for _, text := range texts {
		if !strings.Contains(message, text) {
			p.t.Errorf("%s does not say %q:\n%s", p, text, said)
		}
	}
}

// sourceWith returns a configuration of the source with the secret as its password, and one more edit.
func (s *site) sourceWith(edit func(*url.URL)) string {
	u, err := url.Parse(s.db.URL)
	must(s.t, err)
	u.User = url.UserPassword("bridge", secret)
	edit(u)
	return fmt.Sprintf("source: {url: %q}", u)
}

// closedPort returns a loopback address that refuses connections until the test
// ends. It is the near end of a connection, so no server can be given that port.
func closedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	conn, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.LocalAddr().String()
}

func TestAMappingThatMissesTheRowsShowsBeforeAnythingIsBooked(t *testing.T) {
	on(t, bothLogs[:1], func(_ *testing.T, s *site) {
		s.app("INSERT INTO jobs (id, task, from_tank, litres) VALUES (1, 'STIR', 1, 1), (2, 'LAB', 77, 1), (3, 'LAB', 1, 1)")
		s.configure("source: {url: '" + s.db.URL + "', accept_uncapped_log: true}")
		for _, command := range [][]string{{"doctor"}, {"run", "--dry-run"}} {
			p := s.start(command...).exits(0)
			for _, doubt := range []string{"1 of 3 logged rows would state nothing", `such as "tanks/77"`} {
				if said := p.stdout.String() + p.stderr.String(); !strings.Contains(said, doubt) {
					s.t.Errorf("%s does not say %q:\n%s", p, doubt, said)
				}
			}
		}
		s.configure("volumes: [{table: tanks, vessel: code, volume: litres}]")
		s.start("run", "--once").exits(2).says("`vessel` must be the column")
		s.configure("volumes: [{table: tanks, vessel: id, volume: litres, where: lot_id is not null}]")
		s.start("run", "--once").exits(2).says("not SQL")
		s.configure("volumes: [{table: tanks, vessel: id, volume: litres}]\nvessels: [{table: tanks, key: lot_id}]")
		s.start("run", "--once").exits(2).says("no two rows share")
		if events := s.events(); len(events) > 0 {
			s.t.Errorf("%d events were booked", len(events))
		}
	})
}

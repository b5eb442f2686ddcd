package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
)

func TestMetricsStayOnThisMachineUnlessAHostIsGiven(t *testing.T) {
	for given, want := range map[string]string{"9420": "127.0.0.1:9420", "':9420'": "127.0.0.1:9420", "0.0.0.0:80": "0.0.0.0:80", "'[::]:80'": "[::]:80"} {
		c, err := config.Parse("cellar.yaml", []byte("site: a\nmonitoring:\n  metrics: "+given))
		if err != nil {
			t.Fatal(err)
		}
		if m, err := c.Monitoring(); err != nil || m.Metrics != want || m.Heartbeat != nil || m.HeartbeatEvery != time.Minute {
			t.Errorf("%s gives %+v, %v", given, m, err)
		}
	}
}

func TestOnlyTheBridgeNeedsTheHeartbeatsVariable(t *testing.T) {
	c, err := config.Parse("cellar.yaml", []byte("site: a\nmonitoring: {heartbeat_url: '${CELLAR_TEST_BEAT}'}"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.Monitoring(); err == nil || !strings.Contains(err.Error(), "CELLAR_TEST_BEAT is not set") {
		t.Errorf("got %v", err)
	}
	t.Setenv("CELLAR_TEST_BEAT", "https://monitor.example/ping/1")
	if m, err := c.Monitoring(); err != nil || m.Heartbeat.Path != "/ping/1" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestMonitoringMistakes(t *testing.T) {
	for line, want := range map[string]string{
		"metrics: 99999":                   "not an address",
		"metrics: http://host:80":          "not an address",
		"heartbeat_url: host/secret":       "not a valid URL",
		"heartbeat_url: https://h/secret%": "not a valid URL",
		"heartbeat_every: 0":               "at least 1s",
	} {
		_, err := config.Parse("cellar.yaml", []byte("site: a\nmonitoring:\n  "+line))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ":3:") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestNotifyNeedsItsVariableOnlyWhenUsedAndNeverShowsItsURL(t *testing.T) {
	c, err := config.Parse("cellar.yaml", []byte("site: a\nnotify: {url: '${CELLAR_TEST_HOOK}', gap_litres: 12.5}"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("CELLAR_TEST_HOOK", "chat.example/secret")
	if _, err := c.Notify(); err == nil || !strings.Contains(err.Error(), "not a valid URL") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
	t.Setenv("CELLAR_TEST_HOOK", "https://chat.example/secret")
	if n, err := c.Notify(); err != nil || n.URL.Path != "/secret" || n.Gap != 12_500 {
		t.Errorf("got %+v, %v", n, err)
	}
	c, err = config.Parse("cellar.yaml", []byte("site: a\nnotify: {gap_litres: 10 gal}"))
	if err != nil {
		t.Fatal(err)
	}
	if n, err := c.Notify(); err != nil || n.Gap != 37_854 {
		t.Errorf("10 gal are a gap of %s L (%v)", n.Gap.Volume(), err)
	}
	for _, gap := range []string{"-1", "NaN", "much", "50 kg"} {
		if _, err := config.Parse("cellar.yaml", []byte("site: a\nnotify: {gap_litres: "+gap+"}")); err == nil {
			t.Errorf("%s is taken for a gap", gap)
		}
	}
}

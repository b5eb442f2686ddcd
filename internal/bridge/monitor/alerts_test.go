package monitor

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

const rulesFile = "../../../deploy/alerts.yml"

type rule struct {
	Alert, Expr string
	Annotations struct{ Runbook string }
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func rules(t *testing.T) []rule {
	t.Helper()
	var file struct{ Groups []struct{ Rules []rule } }
	must(t, yaml.Unmarshal([]byte(readFile(t, rulesFile)), &file))
	if len(file.Groups) != 1 || len(file.Groups[0].Rules) == 0 {
		t.Fatalf("want one group of rules, got %+v", file)
	}
	return file.Groups[0].Rules
}

var selector = regexp.MustCompile(`(cellar_\w+)(?:\{([^}]*)\})?`)

func TestAlertsNameOnlyMetricsThatExist(t *testing.T) {
	served := scrape(t, busyWriter(), &answer{up: true})
	for _, r := range rules(t) {
		for _, named := range selector.FindAllStringSubmatch(r.Expr, -1) {
			if !regexp.MustCompile(`(?m)^` + named[1] + `\{.*` + named[2]).MatchString(served) {
				t.Errorf("%s needs %s, which is not served", r.Alert, named[0])
			}
		}
	}
}

func TestManualHasEveryMetric(t *testing.T) {
	manual := readFile(t, "../../../docs/reference/monitoring.md")
	for _, named := range selector.FindAllStringSubmatch(scrape(t, busyWriter(), &answer{up: true}), -1) {
		if !strings.Contains(manual, "`"+named[1]+"`") {
			t.Errorf("the manual lacks %s", named[1])
		}
	}
}

func TestEachAlertHasARunbookEntryAndATest(t *testing.T) {
	var alerts, entries []string
	cases := readFile(t, "testdata/alerts_test.yml")
	for _, r := range rules(t) {
		alerts = append(alerts, r.Alert)
		if r.Annotations.Runbook != "docs/guides/runbook.md#"+strings.ToLower(r.Alert) {
			t.Errorf("%s points to %q", r.Alert, r.Annotations.Runbook)
		}
		if !strings.Contains(cases, `alertname="`+r.Alert+`"`) {
			t.Errorf("%s fires in no test", r.Alert)
		}
	}
	for _, heading := range regexp.MustCompile(`(?m)^## (Cellar\w+)$`).FindAllStringSubmatch(readFile(t, "../../../docs/guides/runbook.md"), -1) {
		entries = append(entries, heading[1])
	}
	if !slices.Equal(alerts, entries) {
		t.Errorf("the alerts are %v, and the runbook has %v", alerts, entries)
	}
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	promtool, err := exec.LookPath("promtool")
	if testing.Short() || err != nil && os.Getenv("CI") == "" {
		t.Skip("needs promtool: apt install prometheus")
	}
	must(t, err)
	for _, args := range [][]string{{"check", "rules", rulesFile}, {"test", "rules", "testdata/alerts_test.yml"}, {"check", "metrics"}} {
		cmd := exec.CommandContext(t.Context(), promtool, args...)
		cmd.Stdin = strings.NewReader(ours(scrape(t, busyWriter(), &answer{up: true})))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
}

package mysql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// finds wants a finding whose fix has these words.
func (c cellar) finds(at capture.Checkpoint, topic string, verdict capture.Verdict, fix string) capture.Health {
	c.Helper()
	health, err := c.Source.Check(c.Ctx, c.Tables, at)
	c.Must(err)
	if !slices.ContainsFunc(health.Checks, func(check capture.Check) bool {
		return check.Topic == topic && check.Verdict == verdict && strings.Contains(check.Fix, fix)
	}) {
		c.Errorf("Check() = %+v, want %s %s with the fix %q", health.Checks, topic, verdict, fix)
	}
	return health
}

func TestCheck(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		from := c.Start()
		c.Exec(dip)
		health := c.finds(from, capture.TopicLogCap, capture.Pass, "")
		for _, check := range health.Checks {
			if check.Verdict == capture.Fail || check.Found == "" || (check.Fix == "") != (check.Verdict == capture.Pass) {
				t.Errorf("a sound server has %+v", check)
			}
		}
		if health.BehindBytes <= 0 || !strings.Contains(health.Server, engine.Series()) {
			t.Errorf("Check() = %d bytes behind on %s", health.BehindBytes, health.Server)
		}
		c.Equal("bytes behind once caught up", c.finds(c.read(from).at, "position", capture.Pass, "").BehindBytes, int64(0))

		c.Exec(lots + cascade + "ALTER TABLE tanks ENGINE = MyISAM, DROP PRIMARY KEY")
		c.Tables = append(c.Tables, capture.Selection{Table: "vats"})
		var none capture.Checkpoint
		c.finds(none, "keys", capture.Warn, "ADD PRIMARY KEY")
		c.finds(none, "engines", capture.Warn, "`tanks` ENGINE = InnoDB")
		c.finds(none, "cascades", capture.Warn, "RESTRICT")
		c.finds(none, "tables", capture.Fail, "mapping")
	})
}

func TestCheckGivesTheGrantsThatAreNeeded(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		user := c.DB.Name
		c.Exec("CREATE USER " + user + " IDENTIFIED BY 'p@ss/word'; GRANT SELECT ON " + c.DB.Name + ".* TO " + user)
		defer c.Exec("DROP USER " + user)
		c.Options.URL = strings.Replace(c.DB.URL, "bridge:bridge", user+":p%40ss%2Fword", 1) + "?ssl-mode=DISABLED"
		c.Reopen()
		c.says(c.snapshotError(), "GRANT REPLICATION CLIENT")

		for _, right := range []string{"GRANT LOCK TABLES ON", "GRANT REPLICATION SLAVE ON"} {
			for _, check := range c.finds(capture.Checkpoint{}, "rights", capture.Fail, right).Checks {
				if check.Topic == "rights" {
					c.Exec(check.Fix)
				}
			}
		}
		from := c.Start()
		c.Exec(dip)
		c.Expect(from, dipped)
	})
}

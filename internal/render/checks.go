package render

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/show"
)

type check struct {
	Topic   string          `json:"topic"`
	Verdict capture.Verdict `json:"verdict"`
	Found   string          `json:"found"`
	Fix     string          `json:"fix,omitempty"`
}

// Checks prints what was looked at, with each fix below its finding. Nothing is cut
// or wrapped, so that SQL can be copied. There is no CSV.
func (o Output) Checks(checks []capture.Check) error {
	out := bufio.NewWriter(o.To)
	for _, c := range checks {
		if o.Format == JSON {
			if err := writeJSON(out, check(c), o.Unit); err != nil {
				return err
			}
			continue
		}
		verdict, topic := string(c.Verdict), c.Topic
		if c.Verdict == capture.Fail {
			verdict = strings.ToUpper(verdict)
		}
		for line := range strings.Lines(c.Found) {
			fmt.Fprintf(out, "%-7s  %-20s  %s\n", verdict, topic, show.Text(strings.TrimSpace(line)))
			verdict, topic = "", ""
		}
		for line := range strings.Lines(c.Fix) {
			fmt.Fprintf(out, "%29s  %s\n", "fix:", show.Text(strings.TrimSpace(line)))
		}
	}
	return out.Flush()
}

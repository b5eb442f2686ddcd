package stocktake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

var (
	shareHeader = regexp.MustCompile(`%|^(share|percent|pct|anteil|prozent|part|pourcent|porcent|quota)`)
	threeDigits = regexp.MustCompile(`^\d{3}(\.\d+)?$`)
)

// doubts finds the rows that can be read, and most likely do not mean what they say.
func (r *reader) doubts() (problems []proposal.Problem) {
	doubt := func(line int, format string, args ...any) {
		problems = append(problems, proposal.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
	}
	shares := slices.ContainsFunc(r.lots.spare, func(at int) bool { return shareHeader.MatchString(fold.Header(r.Columns[at].Header)) })
	// In a file whose lots are not numbers, one that is has slipped over from the volume.
	slipped := r.Sheet == "" && r.columns[vocabulary.RoleLot] == r.columns[vocabulary.RoleVolume]+1 &&
		slices.ContainsFunc(r.lots.all, func(l *lot) bool { return strings.Trim(l.Name, "0123456789.") != "" })
	for _, v := range r.Vessels {
		first := v.Parts[0]
		switch {
		case shares && len(v.Parts) > 1 && !slices.ContainsFunc(v.Parts, func(p proposal.Part) bool { return p.Measured != first.Measured }):
			doubt(first.Line, "%.60s has the same volume in each row, beside a column of shares: give each lot its own volume, and remove that column", v.Name)
		case slipped && threeDigits.MatchString(first.Lot) && len(first.Figure) <= 3 && !strings.Contains(first.Figure, "."):
			doubt(first.Line, "%s and the lot %s may be one figure, cut at its comma: put it in quotes or, if that is a lot, move the column", first.Figure, first.Lot)
		}
	}
	return problems
}

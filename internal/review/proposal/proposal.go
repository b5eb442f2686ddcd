package proposal

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Proposal is something that waits for a person. Its message is the rationale.
type Proposal struct {
	translate.Finding
	Author string `json:"author,omitempty"`
	// Agent says that the author is a program.
	Agent bool `json:"agent,omitempty"`
	// Draft is what an approval books. A finding may have none, and is then only dismissed.
	Draft *Draft `json:"draft,omitempty"`
	// Lines are the movements of a work order, which are booked in turn, all or none.
	Lines []Draft `json:"lines,omitempty"`
	// Shown is the [Plan.Preview] that whoever approves it has seen, if they say.
	Shown string `json:"shown,omitempty"`
}

// NewLot is a lot that the ledger has yet to hear of.
type NewLot struct {
	Name       string            `json:"name"`
	Alcohol    *float64          `json:"alcohol,omitempty" jsonschema:"In per cent by volume."`
	Attributes map[string]string `json:"attributes,omitempty" jsonschema:"Such as variety and vintage."`
}

// The kinds of proposal that are not also findings of the translator.
const (
	Proposed   translate.FindingKind = "proposal" // by a person or an agent
	Cancelling translate.FindingKind = "cancelling_adjusts"
	Filled     translate.FindingKind = "fill_from_empty"
	Drained    translate.FindingKind = "drain_to_zero"
	Typo       translate.FindingKind = "typo"
	// FiledPeriod is work that has landed in a period after it was closed.
	FiledPeriod translate.FindingKind = "filed_period"
	// Drifted is a change that never reached the source's log.
	Drifted translate.FindingKind = "drift"
)

// lasting are the findings that are about how the app stands, and so end only there.
var lasting = append(slices.Clone(translate.StateFindings), Drifted)

// AllKinds lists the kinds of proposal and finding.
func AllKinds() (names []string) {
	for _, kind := range append([]translate.FindingKind{
		Proposed, Cancelling, Filled, Drained, Typo, FiledPeriod,
		translate.MovedNothing, translate.AlreadyDipped, translate.AlreadyBooked, translate.UnknownCode, translate.UnstatedGap, translate.OpeningDiffers, translate.BeforeCount,
		translate.UnreadableTime, translate.BelowZero,
	}, lasting...) {
		names = append(names, string(kind))
	}
	return names
}

// Dismissible reports whether a proposal can be rejected.
func (p *Proposal) Dismissible() bool { return !slices.Contains(lasting, p.Kind) }

// FromAdjusts reports whether a proposal rests on nothing but the adjusts that it names.
func (p *Proposal) FromAdjusts() bool {
	return p.Kind == Cancelling || p.Kind == Filled || p.Kind == Drained || p.Kind == Typo
}

// Bridge is the author of what [Drafts] gives.
const Bridge = "the bridge"

// Draft is a correction: a movement, an adjust that gives a reason, or a reversal.
type Draft struct {
	Kind ledger.Kind `json:"kind"`
	// From and To are the names of the time, for showing. The ids count.
	FromID string `json:"from_id,omitempty"`
	From   string `json:"from,omitempty"`
	ToID   string `json:"to_id,omitempty"`
	To     string `json:"to,omitempty"`
	// Sources and Destinations stand in place of From and To where a movement has several. Their litres are above zero.
	Sources      []translate.Part `json:"sources,omitempty"`
	Destinations []translate.Part `json:"destinations,omitempty"`
	// LotID is that of wine which is received into an empty vessel.
	LotID  string        `json:"lot_id,omitempty"`
	NewLot *NewLot       `json:"new_lot,omitempty"`
	Volume ledger.Volume `json:"litres_20c,omitempty"`
	// Loss leaves the source on top of Volume.
	Loss     ledger.Volume `json:"loss_litres_20c,omitempty"`
	Time     time.Time     `json:"event_ts,omitzero"`
	Reason   string        `json:"reason,omitempty"`
	Operator string        `json:"operator,omitempty"`

	// Parts are all the vessels of a job whose changes the ledger has already. Volume and
	// Loss are then its totals, and From and To are set where it has just one of each.
	Parts  []translate.Part `json:"parts,omitempty"`
	Logged string           `json:"logged_in,omitempty" jsonschema:"The row of the app's log that it books."`
	// Rows go into the evidence, so that the ledger follows if the app edits or voids them.
	Rows       []ledger.Row `json:"log_rows,omitempty"`
	Supersedes int64        `json:"supersedes,omitempty" jsonschema:"The movement whose place that row takes."`

	Reverses int64 `json:"reverses,omitempty"`
	// Explains are the adjusts whose place it takes, at most one for each vessel.
	Explains []int64 `json:"explains,omitempty"`
	// Likely is an adjust that the work probably caused. It is replaced too, unless something else
	// has replaced it by then.
	Likely int64 `json:"likely_explains,omitempty"`
	// Covers is a late event whose litres dips had found before it was entered.
	Covers     int64 `json:"covers,omitempty"`
	FollowsApp bool  `json:"follows_app,omitempty" jsonschema:"It is the adjust by which a vessel's opening count gives way to the app's volume."`
	Gone       bool  `json:"confirms_gone,omitempty" jsonschema:"It confirms that the wine of rows which vanished from the app is gone."`
	// Drafted is when it was made, and Again says that it is meant on top of a like movement.
	Drafted time.Time `json:"drafted_ts,omitzero"`
	Again   bool      `json:"again,omitempty"`
	// Still says that approving it must leave every vessel's present volume as it is, since the app has the work in its volumes.
	Still bool `json:"balances_unchanged,omitempty"`
}

// Status says where a proposal stands.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
	Rejected Status = "rejected"
	// Withdrawn is by its own author.
	Withdrawn Status = "withdrawn"
)

// Decision is what a person made of a proposal.
type Decision struct {
	ID     string    `json:"id"`
	Status Status    `json:"status" jsonschema:"pending, approved, rejected, withdrawn or dry_run"`
	By     string    `json:"by,omitempty" jsonschema:"Who decided."`
	Note   string    `json:"note,omitempty"`
	Time   time.Time `json:"decided_ts,omitzero"`
	// Proposer is the proposal's author.
	Proposer string `json:"proposer,omitempty"`
	// Found is the proposal's own time. A finding that is raised again keeps its id, but not that.
	Found time.Time `json:"found_ts,omitzero"`
	// First and Last are the seqs of the events that an approval booked.
	First int64 `json:"first_seq,omitempty"`
	Last  int64 `json:"last_seq,omitempty"`
}

// Settles reports whether a decision was about this very proposal.
func (d Decision) Settles(p *Proposal) bool {
	return d.ID == p.ID && (p.Kind == Proposed || d.Found.Equal(p.Time))
}

// Item is a proposal with what approving it would do now.
type Item struct {
	Proposal
	Effects []Effect `json:"effects,omitempty"`
	Preview string   `json:"preview,omitempty"`
	// Problem says why it cannot be approved as the book stands.
	Problem string `json:"problem,omitempty"`
}

// Receipt is what became of a proposal.
type Receipt struct {
	Decision
	Draft   *Draft  `json:"draft,omitempty"`
	Lines   []Draft `json:"lines,omitempty" jsonschema:"The movements of a work order."`
	Preview string  `json:"preview,omitempty" jsonschema:"Send it with the approval, to book only what these effects show."`
	Changed bool    `json:"changed,omitempty" jsonschema:"It was refused because it would no longer do what its preview showed. The effects are the new ones."`
	// Effects are those that it would have while it waits, and else those that it had on its first few vessels.
	Effects  []Effect `json:"effects,omitempty"`
	Repeated bool     `json:"repeated,omitempty" jsonschema:"It stood so before this request."`
	Refusal  string   `json:"refusal,omitempty" jsonschema:"Why nothing was done."`
}

// ErrImpossible marks a correction that the book does not allow. Its message says why.
var ErrImpossible = mistake.Refused("the correction cannot be booked")

type impossible string

func (i impossible) Error() string { return string(i) }
func (i impossible) Unwrap() error { return ErrImpossible }

func refuse(format string, args ...any) error { return impossible(fmt.Sprintf(format, args...)) }

package losses

import "github.com/cellarledger/cellarledger/ledger"

// Step is a line of a [Waterfall].
type Step int

// The steps, in the order of the waterfall.
const (
	Opening  Step = iota // with any opening balances that were booked within the period
	Received             // before the loss on receipt
	MovedIn              // from wine that the waterfall is not about
	OtherIn              // from an account that wine does not usually come from

	Receiving
	Racking
	Fining
	Filtering
	Transferring
	Blending
	Evaporation // what toppings replaced
	Topping
	Sampling
	Dispatching
	Bottling
	Other // loss events, and kinds of work yet to come

	Shortage // readings below the book
	Surplus  // readings above it, and more arriving than left

	ThermalUp
	ThermalDown

	Bottled
	Dispatched
	Sampled
	MovedOut
	OtherOut

	Closing
)

// Section is a run of steps of one sort.
type Section string

// The sections.
const (
	Stock    Section = "stock"
	In       Section = "in"
	Loss     Section = "loss"
	Variance Section = "variance"
	Thermal  Section = "thermal"
	Out      Section = "out"
)

var steps = [...]struct {
	name    string
	section Section
	sign    int
}{
	Opening:      {"opening", Stock, +1},
	Received:     {"received", In, +1},
	MovedIn:      {"moved_in", In, +1},
	OtherIn:      {"other_in", In, +1},
	Receiving:    {"receiving", Loss, -1},
	Racking:      {"racking", Loss, -1},
	Fining:       {"fining", Loss, -1},
	Filtering:    {"filtering", Loss, -1},
	Transferring: {"transferring", Loss, -1},
	Blending:     {"blending", Loss, -1},
	Evaporation:  {"evaporation", Loss, -1},
	Topping:      {"topping", Loss, -1},
	Sampling:     {"sampling", Loss, -1},
	Dispatching:  {"dispatching", Loss, -1},
	Bottling:     {"bottling", Loss, -1},
	Other:        {"other_loss", Loss, -1},
	Shortage:     {"shortage", Variance, -1},
	Surplus:      {"surplus", Variance, +1},
	ThermalUp:    {"thermal_up", Thermal, +1},
	ThermalDown:  {"thermal_down", Thermal, -1},
	Bottled:      {"bottled", Out, -1},
	Dispatched:   {"dispatched", Out, -1},
	Sampled:      {"sampled", Out, -1},
	MovedOut:     {"moved_out", Out, -1},
	OtherOut:     {"other_out", Out, -1},
	Closing:      {"closing", Stock, 0},
}

// String returns the step's name in JSON and CSV, such as "moved_in".
func (s Step) String() string { return steps[s].name }

// Section returns the sort of step that it is.
func (s Step) Section() Section { return steps[s].section }

// Sign is +1 for a step that adds to the stock, -1 for one that takes from it, and 0 for Closing.
func (s Step) Sign() int { return steps[s].sign }

// Loses reports whether wine is gone in the step: in some stage of the work, or by a reading.
func (s Step) Loses() bool { return s.Section() == Loss || s == Shortage }

var stages = map[ledger.Kind]Step{
	ledger.KindReceive: Receiving, ledger.KindRack: Racking, ledger.KindFine: Fining, ledger.KindFilter: Filtering,
	ledger.KindTransfer: Transferring, ledger.KindBlend: Blending, ledger.KindTop: Topping,
	ledger.KindSample: Sampling, ledger.KindDispatch: Dispatching, ledger.KindBottle: Bottling,
}

// stepOf returns the step of a posting to an outside account. Its direction
// counts too, so that no step is ever offset by its opposite.
func stepOf(kind ledger.Kind, p ledger.Posting) Step {
	leaving, coming := OtherOut, OtherIn
	switch p.Account {
	case ledger.AccountOpening:
		return Opening
	case ledger.AccountSupply:
		coming = Received
	case ledger.AccountLoss:
		leaving, coming = Other, Surplus
		if stage, known := stages[kind]; known {
			leaving = stage
		}
	case ledger.AccountVariance:
		leaving, coming = Shortage, Surplus
	case ledger.AccountThermal:
		leaving, coming = ThermalDown, ThermalUp
	case ledger.AccountFinishedGoods:
		leaving = Bottled
	case ledger.AccountDispatch:
		leaving = Dispatched
	case ledger.AccountLab:
		leaving = Sampled
	}
	if p.Volume > 0 {
		return leaving
	}
	return coming
}

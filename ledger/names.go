package ledger

// Kind says what happened. A later release may add kinds; their postings
// balance too, so a consumer that only adds up postings needs no change.
type Kind string

// The kinds of event.
const (
	KindOpeningBalance Kind = "opening_balance" // what a vessel held when the ledger began
	KindReceive        Kind = "receive"         // bulk wine in
	KindDispatch       Kind = "dispatch"        // bulk wine out
	KindTransfer       Kind = "transfer"
	KindBlend          Kind = "blend"
	KindTop            Kind = "top"
	KindRack           Kind = "rack"
	KindFilter         Kind = "filter"
	KindFine           Kind = "fine"
	KindSample         Kind = "sample"
	KindBottle         Kind = "bottle"
	KindLoss           Kind = "loss"     // gone for a known cause
	KindRelabel        Kind = "relabel"  // the same wine in the same vessel, under another lot
	KindRestate        Kind = "restate"  // assumed litres become corrected ones
	KindObserve        Kind = "observe"  // a reading; it moves nothing
	KindAdjust         Kind = "adjust"   // the gap between a reading and the book
	KindReversal       Kind = "reversal" // undoes an earlier event
	KindDescribe       Kind = "describe" // facts about a vessel or lot
	KindClose          Kind = "close"    // a person signed the opening balances or filed a period
)

// Account is a vessel, or the outside party that wine comes from or goes to.
type Account string

// The accounts.
const (
	AccountVessel        Account = "vessel"
	AccountOpening       Account = "opening"
	AccountSupply        Account = "supply"
	AccountFinishedGoods Account = "finished_goods"
	AccountDispatch      Account = "dispatch"
	AccountLab           Account = "lab"
	AccountLoss          Account = "loss"
	AccountVariance      Account = "variance"
	AccountThermal       Account = "thermal"
)

// Basis says how we know what happened.
type Basis string

// The bases.
const (
	Stated      Basis = "stated"      // the app or a person said so
	Inferred    Basis = "inferred"    // we matched it, and the evidence names the rule
	Unexplained Basis = "unexplained" // nobody knows
)

// Origin says where an event's evidence came from.
type Origin string

// The origins.
const (
	OriginSnapshot Origin = "snapshot"
	OriginLog      Origin = "log"
	OriginPoll     Origin = "poll"
	OriginFile     Origin = "file"
	OriginPerson   Origin = "person"
)

// Correction says whether litres were brought to 20 °C.
type Correction string

// The corrections. An event without litres has neither.
const (
	Corrected Correction = "corrected"
	Assumed   Correction = "assumed" // there was no temperature
)

// Role says what a source row is to the event that cites it.
type Role string

// The roles of a row.
const (
	RoleVolume    Role = "volume"
	RoleOperation Role = "operation"
	RoleRemark    Role = "remark" // a row of the app's log that moves nothing, such as a logged dip
	RoleVessel    Role = "vessel"
	RoleLot       Role = "lot"
)

// Instrument says what a reading measured.
type Instrument string

// The instruments.
const (
	Dip   Instrument = "dip"   // the volume in a vessel
	Meter Instrument = "meter" // the volume of a movement
)

// SubjectType says what a describe is about.
type SubjectType string

// The types of subject.
const (
	SubjectVessel SubjectType = "vessel"
	SubjectLot    SubjectType = "lot"
)

// ReasonUnknown is the reason of an adjust that nothing explains.
const ReasonUnknown = "unknown"

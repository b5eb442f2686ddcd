package capture

// Health is what [Source.Check] found.
type Health struct {
	// Server is the product and its version, such as "PostgreSQL 15.18".
	Server string
	// BehindBytes is how much log lies after the checkpoint, or -1 if unknown.
	BehindBytes int64
	// RetainedBytes is how much log the source keeps only for this ledger.
	RetainedBytes int64
	Checks        []Check
}

// Check is one thing that was looked at.
type Check struct {
	// Topic is a short fixed name, such as "wal_level" or [TopicLogCap].
	Topic   string
	Verdict Verdict
	// Found says what was seen, and Fix gives the exact SQL or setting unless it passed.
	Found, Fix string
}

// TopicLogCap is the check that something limits the log that a stopped bridge
// would make the source keep. A configuration may accept that it fails.
const TopicLogCap = "log cap"

// Verdict is how a [Check] came out.
type Verdict string

// The verdicts, from best to worst.
const (
	Pass Verdict = "ok"
	Warn Verdict = "warning"
	Fail Verdict = "failed"
)

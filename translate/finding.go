package translate

import "time"

// Finding is something that a person should look at. It changes no volume.
type Finding struct {
	// ID is the same each time the same thing is found.
	ID   string      `json:"id"`
	Kind FindingKind `json:"kind"`
	// Time is when the source showed it, by the source's clock.
	Time     time.Time `json:"found_ts"`
	VesselID string    `json:"vessel_id,omitempty"`
	Vessel   string    `json:"vessel,omitempty"`
	// Table and Key name the source's row, and Seq the event, where there is one.
	Table string `json:"table,omitempty"`
	Key   string `json:"key,omitempty"`
	Seq   int64  `json:"seq,omitempty"`
	// Message says in plain words what was seen and what to do.
	Message string `json:"message"`
}

// FindingKind says what sort of thing was found.
type FindingKind string

// These findings are about a state of the source, and are cleared when it ends.
const (
	Unbookable     FindingKind = "unbookable_value"
	NegativeVolume FindingKind = "negative_volume"
	Overfull       FindingKind = "overfull"
	VesselGone     FindingKind = "vessel_gone"
)

// These findings are about something that happened, and stay.
const (
	UnknownCode   FindingKind = "unknown_code"
	MovedNothing  FindingKind = "moved_nothing"
	AlreadyDipped FindingKind = "already_dipped"
	UnstatedGap   FindingKind = "unstated_gap"
)

package capture

import "fmt"

// GapError says that changes may have happened which the log cannot give. The
// only way on is a new snapshot.
type GapError struct {
	// Cause says what happened and, where it could happen again, how to prevent that.
	Cause string
}

func (e *GapError) Error() string { return "capture gap: " + e.Cause }

// NoTableError says that a table does not exist, or is hidden from this user.
type NoTableError struct {
	Table string
}

func (e *NoTableError) Error() string {
	return fmt.Sprintf("the source has no table %q", e.Table)
}

package debezium

import (
	"log/slog"
	"time"
)

func sourceOn(c cluster) *Source {
	return &Source{prefix: "app", cluster: c, pace: usualPace, log: slog.New(slog.DiscardHandler)}
}

// Hurry is for tests that have made sure that Debezium has sent everything.
func (s *Source) Hurry() { s.pace.survey, s.pace.settle = 10*time.Millisecond, 50*time.Millisecond }

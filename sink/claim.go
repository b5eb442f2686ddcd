package sink

import "time"

// ClaimLife is how long a claim lasts without a sign of life. A writer commits
// several times as often, even when it has nothing to say.
const ClaimLife = 15 * time.Second

// Claim says who the writer is. It only keeps writers from getting in each
// other's way: what makes a displaced one harmless is the log's fencing.
type Claim struct {
	// Writer is drawn at random by each process.
	Writer string
	// Holder is for people, such as "cellar run on press-house, pid 4711".
	Holder string
	// Renewed is the writer's last sign of life. The log sets it.
	Renewed time.Time
}

// Alive reports whether the claim is held and was renewed lately.
func (c Claim) Alive(now time.Time) bool {
	return c.Writer != "" && now.Sub(c.Renewed) < ClaimLife
}

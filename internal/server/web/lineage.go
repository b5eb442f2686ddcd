package web

import (
	"time"
)

// mixingPatience is how long a page waits for the index of compositions. Building
// that of a large ledger takes longer, and goes on without the page.
const mixingPatience = 2 * time.Second

// mixed reports whether the index could be brought up to date soon enough.
func (s *server) mixed() bool {
	return s.mixing.run(mixingPatience, func() {
		// A question catches up too, and so meets any error again.
		if index, err := s.Lineage(); err == nil {
			_ = index.CatchUp(s.lasting)
		}
	})
}

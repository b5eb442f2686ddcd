package lineage

import (
	"container/heap"
	"context"
)

// agenda gives the movements that were added to it in the order of time, or
// backwards, and each of them once.
type agenda struct {
	queue  momentHeap
	queued map[moment]bool
}

func newAgenda(backwards bool) *agenda {
	return &agenda{queue: momentHeap{backwards: backwards}, queued: map[moment]bool{}}
}

// add ignores the zero moment.
func (a *agenda) add(m moment) {
	if m.seq != 0 && !a.queued[m] {
		a.queued[m] = true
		heap.Push(&a.queue, m)
	}
}

// each visits the moments until none is left. A visit may add more.
func (a *agenda) each(ctx context.Context, visit func(moment) error) error {
	for a.queue.Len() > 0 && ctx.Err() == nil {
		m := heap.Pop(&a.queue).(moment)
		delete(a.queued, m)
		if err := visit(m); err != nil {
			return err
		}
	}
	return ctx.Err()
}

type momentHeap struct {
	moments   []moment
	backwards bool
}

func (h *momentHeap) Len() int { return len(h.moments) }
func (h *momentHeap) Less(i, j int) bool {
	return h.moments[i].compare(h.moments[j]) < 0 != h.backwards
}
func (h *momentHeap) Swap(i, j int) { h.moments[i], h.moments[j] = h.moments[j], h.moments[i] }
func (h *momentHeap) Push(m any)    { h.moments = append(h.moments, m.(moment)) }

func (h *momentHeap) Pop() any {
	last := h.moments[len(h.moments)-1]
	h.moments = h.moments[:len(h.moments)-1]
	return last
}

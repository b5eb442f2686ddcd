package setup

import (
	"cmp"
	"slices"
)

// filter returns the items that pass every test.
func filter[T any](items []T, tests ...func(T) bool) (passed []T) {
	for _, item := range items {
		if !slices.ContainsFunc(tests, func(passes func(T) bool) bool { return !passes(item) }) {
			passed = append(passed, item)
		}
	}
	return passed
}

func collect[T, U any](items []T, of func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = of(item)
	}
	return all
}

// firstOf returns the zero T if there are no items.
func firstOf[T any](items []T) (first T) {
	if len(items) > 0 {
		return items[0]
	}
	return first
}

// best returns the first item with the highest score above zero, or else the zero T.
func best[T any](items []T, score func(T) float64) (winner T) {
	top := 0.0
	for _, item := range items {
		if s := score(item); s > top {
			winner, top = item, s
		}
	}
	return winner
}

// top returns up to n items, the highest score first.
func top[T any](n int, items []T, score func(T) float64) []T {
	scores, order := collect(items, score), make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return collect(order[:min(n, len(order))], func(i int) T { return items[i] })
}

// toggled returns a copy of a set with an item put in, or taken out if it was there.
func toggled[T comparable](set []T, item T) []T {
	if at := slices.Index(set, item); at >= 0 {
		return slices.Delete(slices.Clone(set), at, at+1)
	}
	return append(slices.Clone(set), item)
}

// differing counts the items that are in only one of two sets.
func differing[T comparable](a, b []T) int {
	shared := len(filter(a, func(item T) bool { return slices.Contains(b, item) }))
	return len(a) + len(b) - 2*shared
}

func points(earned bool, n float64) float64 {
	if earned {
		return n
	}
	return 0
}

// ratio is 0 where the whole is.
func ratio(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }

func median(figures []float64) float64 {
	if len(figures) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(figures))[len(figures)/2]
}

// replaced returns a copy of some items with another in one place.
func replaced[T any](items []T, at int, item T) []T {
	changed := slices.Clone(items)
	changed[at] = item
	return changed
}

package translate

import "slices"

// Figures that balance are not yet a movement: dips make them by chance.

// credible turns away what dips could well have made by chance.
func (b *balancer) credible(members []int, all *offer) bool {
	one, exact, slights, quick := &b.offers[members[0]], equal(all.net(), 0), 0, true
	for _, i := range members {
		o := &b.offers[i]
		if quick = quick && apart(o.at, one.at) <= machinePace; o.slight {
			slights++
		}
		// Any trifle fits into the tolerance of a large movement.
		trifle := len(members) > 2 && max(o.fell, o.rose) < all.fell/100
		if byOthers(one, o) && (!exact || o.slight) || trifle && !exact {
			return false
		}
	}
	quiet := b.slights-slights < dipsInRound
	switch {
	case !exact && b.others > busy:
		return false
	case slights == 0:
		return true
	case exact && b.isTopping(members):
		return true
	case len(members) == 2:
		return slights == 1 && (exact || quiet) || quiet && quick || exact && all.fell >= bucketful
	}
	// A dip may make up a movement's loss exactly.
	return exact && (!slices.ContainsFunc(members[1:], func(i int) bool { return b.offers[i].slight }) || quick && b.slights == slights)
}

// isTopping reports whether some offers look like one vessel filling others, of
// another class, to the bung. In all else that is much like a round of dips.
func (b *balancer) isTopping(members []int) bool {
	var legs []*leg
	for _, i := range members {
		legs = append(legs, b.offers[i].legs...)
	}
	falls, rises := fallsAndRises(legs)
	if len(falls) != 1 || len(rises) == 0 {
		return false
	}
	if next := falls[0].next(); next != nil && next.Change == -falls[0].Change {
		return false // That was the ullage of a barrel, typed before it was topped itself.
	}
	for _, l := range rises {
		v := l.vessel
		short := v.Capacity != nil && l.Before+l.Change < scale(*v.Capacity, 1-slightShare)
		alike := v.Class == falls[0].vessel.Class
		if alike && v.Class == "" { // Without classes, go by size and by the ullage that was typed.
			alike = !l.restores() || (l.Before-falls[0].Before).Abs() <= scale(l.Before, slightShare)
		}
		if short || alike {
			return false
		}
	}
	// One barrel out of several that rose may match any fall by chance.
	for i := range b.offers {
		if o := &b.offers[i]; len(rises) == 1 && o.slight && o.rises > 0 && !slices.Contains(members, i) && !byOthers(o, &b.offers[members[0]]) {
			return false
		}
	}
	return true
}

// restores reports whether a leg makes up for just what its vessel's last dip found missing.
func (l *leg) restores() bool {
	if before := l.queued.Prev(); before != nil {
		return before.Value.(*leg).Change == -l.Change
	}
	dips := l.vessel.Dips
	return len(dips) > 0 && equal(dips[len(dips)-1].Gap, -l.Change)
}

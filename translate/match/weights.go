package match

// A sign is something that speaks for a job, or against it.
type sign int

const (
	exact sign = iota
	nearlyExact
	withinTolerance
	lees
	rounded
	gauged
	surplus

	sameLot
	newLot
	joinsOtherWine
	becomesOtherWine
	emptied
	filled
	wholeMove

	sameCommit
	wholeCommit
	withinSeconds
	withinMinutes
	withinAnHour
	daysApart
	sameOperator
	otherOperators
	sameNote
	interrupted

	manyParts
	manyToMany
	wholeTank
	divides
	stranger
	smallPart
	leavesOut

	oneBarrel
	someBarrels
	rowOfBarrels
	fillsUllage
	toppedApart
	roundedApart

	allDips
	dipsApart
	crumbs
	allSmall
	dipsOnOneSide
	trifle
	roundOfDips
	crowd

	takenBack
	bothBack

	signs
)

// weights has the points of each sign, for a [Log], for [Versions] and for [Days].
var weights = [signs]struct {
	says   string
	points [3]int
}{
	exact:           {"The falls equal the rises", [3]int{8, 7, 7}},
	nearlyExact:     {"… but for 0.5 %", [3]int{6, 4, 5}},
	withinTolerance: {"… but for `pairing.tolerance`", [3]int{5, 3, 4}},
	lees:            {"… but for lees: up to 12 % of vessels that were emptied", [3]int{2, 1, 2}},
	rounded:         {"… but for the rounding or spillage of a topping", [3]int{4, 3, 4}},
	gauged:          {"… but for what dips of these vessels may be out by", [3]int{1, 0, 2}},
	surplus:         {"More arrived than left", [3]int{-2, -2, -2}},

	sameLot:          {"The lot that fell is the lot that rose", [3]int{4, 3, 4}},
	newLot:           {"The lot that rose is new, and names no other variety", [3]int{3, 2, 4}},
	joinsOtherWine:   {"The wine joins another lot", [3]int{0, -2, -1}},
	becomesOtherWine: {"An empty vessel gets another wine than the one that fell", [3]int{-9, -9, -9}},
	emptied:          {"A vessel was emptied", [3]int{2, 2, 1}},
	filled:           {"A vessel was filled from empty", [3]int{2, 2, 1}},
	wholeMove:        {"… and no vessel but those for lees was otherwise", [3]int{1, 1, 3}},

	sameCommit:     {"All was saved at once", [3]int{3, 0, 3}},
	wholeCommit:    {"… and nothing else was", [3]int{3, 3, 1}},
	withinSeconds:  {"The parts were saved up to 2 seconds apart", [3]int{3, 0, 3}},
	withinMinutes:  {"… up to 6 minutes apart", [3]int{2, 0, 3}},
	withinAnHour:   {"… up to an hour apart", [3]int{0, 0, 1}},
	daysApart:      {"… over 12 hours apart", [3]int{0, 0, -2}},
	sameOperator:   {"One person saved them", [3]int{2, 1, 1}},
	otherOperators: {"Different people did", [3]int{-4, -4, -3}},
	sameNote:       {"A fall and a rise have one note", [3]int{3, 3, 3}},
	interrupted:    {"Other work was saved in between", [3]int{-2, 0, -1}},

	manyParts:  {"There are more than two vessels", [3]int{-1, -1, -1}},
	manyToMany: {"… and several on both sides", [3]int{-2, -2, -1}},
	wholeTank:  {"… and it all adds up in one go, for each further tank that was emptied or filled; for one only, if other work came between", [3]int{1, 1, 2}},
	divides:    {"… of which some balance by themselves", [3]int{-12, -12, -12}},
	stranger:   {"A further vessel shares neither a lot nor a moment with the rest, for each", [3]int{-2, -2, -1}},
	smallPart:  {"A further vessel changed by no more than 5 %, for each", [3]int{-5, -6, -3}},
	leavesOut:  {"A barrel of the same round or screen, or a tank of the same new lot, is left out", [3]int{-6, -6, -6}},

	oneBarrel:    {"One barrel rises to the bung", [3]int{-2, -3, -3}},
	someBarrels:  {"Two or three do", [3]int{2, 2, 1}},
	rowOfBarrels: {"Four or more do", [3]int{4, 4, 3}},
	fillsUllage:  {"… each by what its last reading found missing", [3]int{3, 3, 3}},
	toppedApart:  {"… and not in one go with the source", [3]int{-8, -5, 0}},
	roundedApart: {"… or among other changes, and not by its figure", [3]int{-4, -8, -1}},

	allDips:       {"Every change is the size of a dip", [3]int{-7, -7, -8}},
	dipsApart:     {"… and they were saved one by one", [3]int{-5, -5, -5}},
	crumbs:        {"… and they come to less than a litre", [3]int{-8, -8, -8}},
	allSmall:      {"No change is over 5 % of its vessel, and they differ or were saved apart", [3]int{-3, -4, -4}},
	dipsOnOneSide: {"One side is only dips, and the figures are not equal", [3]int{-4, -4, -4}},
	trifle:        {"A dip or a trifle makes up the figure of larger changes", [3]int{-6, -6, -6}},
	roundOfDips:   {"A round of dips is going on, for each like one of up to five", [3]int{-5, -4, -2}},
	crowd:         {"Changes of like size stay unexplained, for each of up to six", [3]int{-1, -2, -1}},

	takenBack: {"One vessel's change is taken back", [3]int{0, 0, 2}},
	bothBack:  {"… and so is the other side of it", [3]int{20, 16, 12}},
}

const (
	// threshold is the least score of a job.
	threshold = 7
	// margin is how much better than any rival it must be.
	margin = 2
	// doubt is the least score at which other vessels may account for a change.
	doubt = 3
)

// Package losses says where wine went between receipt and bottle: a waterfall from
// the opening stock to the closing one, exact to the millilitre, with its losses
// beside the legal ceilings and the events that weigh most.
//
// A posting to an outside account names no vessel or lot. Wine that left the
// cellar is charged to the holdings that fell, and wine that came to those that
// rose. The period's events are read once, and none is kept.
package losses

// Package cellar simulates a winery from a seed, and knows what really happened
// in it. It knows nothing of databases or of the translator.
//
// Each vessel has two volumes: the wine that is in it, which evaporates, shrinks
// as it ferments and swells in summer, and the figure on the books, which changes
// only when someone makes an [Entry]. Between the two stand meters, dipsticks and
// people, who mistype, enter the wrong tank, enter a job days late or never.
package cellar

package servers

import (
	"os"
	"slices"
)

var (
	usualEngines  = []Engine{{"postgres", ""}, {"postgres", "18"}, {"mariadb", ""}, {"mysql", "8.4"}}
	matrixEngines = []Engine{{"postgres", "11"}, {"mysql", "5.7"}, {"mysql", "8.0"}, {"mysql", "9.6"}}
)

// TestedEngines lists the engines that the tests run on. CELLAR_TEST_MATRIX=1
// adds the oldest and newest releases.
func TestedEngines() []Engine {
	if os.Getenv("CELLAR_TEST_MATRIX") == "1" {
		return slices.Concat(usualEngines, matrixEngines)
	}
	return slices.Clone(usualEngines)
}

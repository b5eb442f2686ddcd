package servers

import (
	"os"
	"slices"
)

var (
	usualEngines  = []Engine{{"postgres", ""}, {"postgres", "18"}, {"mariadb", ""}, {"mysql", "8.4"}}
	matrixEngines = []Engine{{"postgres", "11"}, {"mysql", "5.7"}, {"mysql", "8.0"}, {"mysql", "9.6"}}
)

// FullMatrix reports whether the tests are to run on every server and storage, however long that takes.
func FullMatrix() bool { return os.Getenv("CELLAR_TEST_MATRIX") == "1" }

// TestedEngines lists the engines that the tests run on. The full matrix
// adds the oldest and newest releases.
func TestedEngines() []Engine {
	if FullMatrix() {
		return slices.Concat(usualEngines, matrixEngines)
	}
	return slices.Clone(usualEngines)
}

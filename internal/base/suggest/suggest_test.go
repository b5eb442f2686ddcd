package suggest

import "testing"

func TestHint(t *testing.T) {
	known := []string{"id", "volume_l", "volume_hl", "Note"}
	for typed, want := range map[string]string{
		"volum_l":   `did you mean "volume_l"?`,
		"NOTE":      `did you mean "Note"?`,
		"fuellung!": "there are id, volume_l, volume_hl, Note",
	} {
		if got := Hint(typed, known); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestOtherPunctuationIsNearerThanAnotherNumber(t *testing.T) {
	known := []string{"25PN A", "25PN-A1", "25PN-A10", "25PN/A"}
	for typed, want := range map[string]string{"25pn a1": "25PN-A1", "25pn - a10": "25PN-A10", "25pn/a": "25PN/A"} {
		if got := Nearest(typed, known, 1); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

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

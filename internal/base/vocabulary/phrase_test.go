package vocabulary

import (
	"strings"
	"testing"
)

func TestNamesBecomeWords(t *testing.T) {
	for name, want := range map[string]string{
		"ZielTankID": "ziel tank id", "zieltankid": "ziel tank id", "Edelstahltanks": "edelstahl tank",
		"FUELLMENGE": "fullmenge", "Füllmenge": "fullmenge", "Fässer": "fass", "volume_hL": "volume hl", "volumeHL": "volume hl",
		"vasche": "vasca", "serbatoi": "serbatoio", "operações": "operacao", "tonéis": "tonel", "tonneaux": "tonneau",
		"Volume (L)": "volume l", "tank2": "tank", "FRM_VSL": "from vessel", "tolerance": "tolerance", "winery": "winery",
	} {
		if got := strings.Join(PhraseOf(name), " "); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

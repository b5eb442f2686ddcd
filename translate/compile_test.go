package translate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/translate/mapping"
)

func TestMistakesNameTheirKeyAndTheFix(t *testing.T) {
	volumes := func(keys string) string { return "volumes: [{table: tanks, vessel: id, " + keys + "}]" }
	for key, says := range map[string]string{
		volumes("volume: litrs"):                                        `volumes[0].volume: table tanks has no column "litrs"; did you mean "litres"?`,
		volumes("volume: litres * facter"):                              `no column "facter"`,
		volumes(`volume: 'row["Füllmenge"]'`):                           `no column "Füllmenge"`,
		volumes(`volume: 'row[code]'`):                                  "with the names spelled out",
		volumes("volume: litres +"):                                     "neither a column of tanks nor an expression",
		volumes(`volume: 'lookup("lots", lot).liters'`):                 `table lots has no column "liters"; did you mean "litres"?`,
		volumes(`volume: litres, where: 'lot == "1"'`):                  "can never equal: compare it with a number",
		volumes("volume: litres, where: at < now()"):                    "volumes[0].where",
		volumes("volume: litres, unit: pint"):                           `volumes[0].unit: "pint" is not a unit`,
		volumes("volume: litres, temperature_unit: K"):                  "write C or F",
		volumes("lot: lot"):                                             "volumes[0]: it needs `volume`",
		volumes("volume: litres, lot: {wines: lot}"):                    "not a table under `lots`",
		"vessels: [{table: tanks, class: barrel}]":                      "write {value: barrel}",
		"vessels: [{table: tanks}, {table: barrels}]":                   "operations[0].from: several tables list vessels",
		"operations: [{table: ops, kind: op, to: to, kinds: {X: rak}}]": `kinds.X: "rak" is not a kind that can be given here; did you mean "rack"?`,
		"rules: [{name: a, when: to.klass == 1, kind: top}]":            "rules[0].when: type vessel has no field klass",
		"rules: [{name: a, when: litres > 1}]":                          "it needs `kind` or `reason`",
		"rules: [{name: a, when: litres > 1, kind: reversal}]":          "rules[0].kind",
	} {
		_, err := compile(key)
		if _, ok := errors.AsType[*mapping.Error](err); !ok || !strings.Contains(err.Error(), says) {
			t.Errorf("%s\n got %v\nwant %s", key, err, says)
		}
	}
}

func TestOnlyTheColumnsThatAreReadAreCaptured(t *testing.T) {
	plan, err := compile(`volumes: [{table: tanks, vessel: id, volume: 'let l = litres; l * 1', operator: 'lookup("users", by)?.name ?? by'}]`)
	if err != nil {
		t.Fatal(err)
	}
	if users := plan.Selections()[0]; users.Table != "users" || !slices.Equal(users.Columns, []string{"id", "name"}) {
		t.Errorf("got %+v", users)
	}
}

func TestOnlyWhatIsRememberedCallsForASnapshot(t *testing.T) {
	usual, _ := compile()
	for key, continues := range map[string]bool{
		"rules: [{name: a, when: litres > 1, kind: top}]":                  true,
		"pairing: {window: 5m}":                                            true,
		"operations: [{table: ops, kind: op, to: to}]":                     true,
		"operations: []":                                                   false,
		"volumes: [{table: tanks, vessel: id, volume: litres, unit: gal}]": false,
	} {
		if plan, err := compile(key); err != nil || plan.Continues(usual) != continues {
			t.Errorf("%s: want %t, %v", key, continues, err)
		}
	}
}

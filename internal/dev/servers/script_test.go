package servers

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		name    string
		dialect dialect
		script  string
		want    []string
	}{
		{"empty statements", postgres{}, " a;;\n b ", []string{"a", "b"}},
		{"quotes", postgres{}, `a 'it''s;' ";"; b`, []string{`a 'it''s;' ";"`, "b"}},
		{"plain backslash", postgres{}, `a '\'; b`, []string{`a '\'`, "b"}},
		{"escape string", postgres{}, `a E'\';'; b`, []string{`a E'\';'`, "b"}},
		{"dollar quotes", postgres{}, "DO $f$ a; $$; $f$; b $$;$$; c $1", []string{"DO $f$ a; $$; $f$", "b $$;$$", "c $1"}},
		{"dollar in a name", postgres{}, "a$b$; c", []string{"a$b$", "c"}},
		{"comments", postgres{}, "a /* ; */; -- it's;\nb; -- end", []string{"a /* ; */", "-- it's;\nb"}},
		{"backslash and backtick", mysql{}, "a '\\';' `;`; b", []string{"a '\\';' `;`", "b"}},
		{"hash comment", mysql{}, "a; # it's;", []string{"a"}},
		{"minus a negative", mysql{}, "a 1--1; b", []string{"a 1--1", "b"}},
		{"comment that runs", mysql{}, "/*!40101 a */; /* b */", []string{"/*!40101 a */"}},
	} {
		if diff := cmp.Diff(c.want, c.dialect.split(c.script)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

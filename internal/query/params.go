package query

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
)

// Param is a parameter of a question. It is a field of the question's struct, with these tags:
//
//	json   its name; without omitempty it is required, and with "-" only the command has it
//	help   what it means
//	value  what stands for its value in the command's help, such as DATE
//	flag   the command's name for it, if that is another; "-" for none; "a|b" for a switch to each value
//	arg    that it is the command's argument, in place of a flag, with the words for its usage
//	short  the letter of its flag
//
// A whole number must be above zero, unless the field has the tag zero:"ok".
type Param struct {
	Name, Help              string
	Value, Flag, Arg, Short string
	Required                bool
	// CommandOnly says that programs and agents cannot give it.
	CommandOnly bool
	Type        reflect.Type

	index    []int
	zeroIsOK bool
}

func paramsOf(t reflect.Type) (params []Param) {
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		p := Param{
			Name: name, Help: f.Tag.Get("help"), Value: f.Tag.Get("value"), Arg: f.Tag.Get("arg"), Short: f.Tag.Get("short"),
			Flag: cmp.Or(f.Tag.Get("flag"), strings.ReplaceAll(name, "_", "-")), Type: f.Type,
			Required: name != "-" && options == "", CommandOnly: name == "-", index: f.Index, zeroIsOK: f.Tag.Get("zero") == "ok",
		}
		if p.CommandOnly {
			p.Name = strings.ToLower(f.Name)
		}
		if p.Flag == "-" || p.Arg != "" {
			p.Flag = ""
		}
		params = append(params, p)
	}
	return params
}

// Repeats reports whether it may be given more than once.
func (p Param) Repeats() bool { return p.Type.Kind() == reflect.Slice }

// Schema describes its value in JSON Schema.
func (p Param) Schema() map[string]any {
	schema := map[string]any{"type": "string", "description": p.Help}
	switch p.Type.Kind() {
	case reflect.Bool:
		schema["type"] = "boolean"
	case reflect.Int, reflect.Int64:
		schema["type"] = "integer"
	case reflect.Slice:
		schema["type"], schema["items"] = "array", map[string]any{"type": "string"}
	}
	return schema
}

// Served returns the parameters that programs and agents can give.
func (q *Question) Served() []Param {
	return slices.DeleteFunc(slices.Clone(q.Params), func(p Param) bool { return p.CommandOnly })
}

// param spells the name of a parameter as the asker gives it: as_of, or --as-of.
func (s *Site) param(name string) string {
	for _, p := range s.params {
		if p.Name == name && s.surface == Command && p.Flag != "" {
			return "--" + strings.ReplaceAll(p.Flag, "|", " or --")
		}
	}
	return name
}

// CheckNames refuses a parameter that is not known: a misspelt as_of must not give today's figure.
func CheckNames(values url.Values, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return mistake.Wrong("there is no parameter %.40q; %s", name, suggest.Hint(name, known))
		}
	}
	return nil
}

// parse fills in the struct that into points to. An empty text counts as left out.
func (s *Site) parse(values url.Values, into any) error {
	var known []string
	for _, p := range s.params {
		known = append(known, p.Name)
	}
	if err := CheckNames(values, known); err != nil {
		return err
	}
	for _, p := range s.params {
		texts, field := values[p.Name], reflect.ValueOf(into).Elem().FieldByIndex(p.index)
		switch {
		case p.Repeats():
			field.Set(reflect.ValueOf(texts))
		case len(texts) > 1:
			return mistake.Wrong("%s is given twice: choose one", s.param(p.Name))
		case values.Get(p.Name) != "":
			if err := p.set(field, texts[0]); err != nil {
				return mistake.Wrong("%s %.60q %w", s.param(p.Name), texts[0], err)
			}
		case p.Required:
			return mistake.Wrong("%s is missing: give %s", s.param(p.Name), p.Help)
		}
	}
	return nil
}

// set reads a text. Its error continues a sentence that begins with that.
func (p Param) set(field reflect.Value, text string) error {
	switch field.Interface().(type) {
	case time.Duration:
		d, err := time.ParseDuration(text)
		if err != nil || d <= 0 {
			return errors.New("is not a length of time above zero: give one such as 90s or 5m")
		}
		field.SetInt(int64(d))
	case int, int64:
		n, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
		if p.zeroIsOK && (err != nil || n < 0) {
			return errors.New("is not a whole number from 0")
		} else if !p.zeroIsOK && (err != nil || n < 1) {
			return errors.New("is not a whole number above zero")
		}
		field.SetInt(n)
	case bool:
		yes, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("is neither true nor false")
		}
		field.SetBool(yes)
	default:
		field.SetString(text)
	}
	return nil
}

// exclusive refuses two parameters that were both given.
func (s *Site) exclusive(a, b string, both bool) error {
	if both {
		return mistake.Wrong("%s and %s do not go together: choose one", s.param(a), s.param(b))
	}
	return nil
}

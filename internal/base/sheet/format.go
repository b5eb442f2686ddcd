package sheet

import (
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// A format is what of a cell's number format bears on its meaning.
type format struct {
	date, percent bool
	// digits is the least number of whole digits, as in 007.
	digits int
	// prefix and suffix are the words around the number, as in "Tank "0 and 0.0" hl".
	prefix, suffix string
}

func (w *workbook) readFormats(part string) error {
	var styles struct {
		Codes []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.unmarshal(part, &styles); err != nil {
		return err
	}
	custom := map[int]format{}
	for _, c := range styles.Codes {
		custom[c.ID] = parseFormat(c.Code)
	}
	for _, c := range styles.Cells {
		f, ok := custom[c.ID]
		if id := c.ID; !ok {
			f.percent = id == 9 || id == 10
			f.date = 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58
		}
		w.formats = append(w.formats, f)
	}
	return nil
}

// formatToken is a quoted or escaped word, a colour or a padding, or one character.
var formatToken = pattern(`(?is)"[^"]*"|\\.|\[[^\]]*\]|[_*].|general|e[+-]|.`)

// parseFormat reads a format's first section, which is for positive numbers.
func parseFormat(code string) (f format) {
	const longestWords = 40
	words, whole := &f.prefix, true
	for _, token := range formatToken().FindAllString(code, 255) {
		if token == ";" {
			break
		}
		switch lower := strings.ToLower(token); {
		case token[0] == '"' || token[0] == '\\':
			*words += strings.Trim(token, `"\`)
		case token == " ":
			*words += token
		case token == "%":
			f.percent = true
		case token == "." || lower == "e+" || lower == "e-":
			whole = false
		case token == "0" || token == "#" || token == "?" || lower == "general":
			words, f.suffix = &f.suffix, ""
			if token == "0" && whole {
				f.digits++
			}
		case len(token) == 1 && strings.ContainsAny(lower, "dmyhs"):
			f.date = true
		}
	}
	f.prefix, f.suffix = strings.TrimLeft(f.prefix, " "), strings.TrimRight(f.suffix, " ")
	if len(f.prefix)+len(f.suffix) > longestWords || f.digits > longestWords {
		return format{date: f.date, percent: f.percent}
	}
	return f
}

// cell shows a stored number to the 15 digits that a spreadsheet keeps, so that
// the 0.30000000000000004 of a sum is 0.3.
func (f format) cell(stored string, from1904 bool) Cell {
	const lastDay, huge = 2_958_465, 1e30
	n, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	switch {
	case err != nil || math.IsNaN(n) || math.Abs(n) > huge:
		return textCell(stored)
	case f.date && n >= 0 && n <= lastDay:
		return Cell{Text: fromSerial(n, from1904), Kind: Date}
	}
	exact := decimal.RequireFromString(strconv.FormatFloat(n, 'e', 14, 64))
	if f.percent {
		exact, f.suffix = exact.Shift(2), "%"
	}
	if exact.Exponent() < -30 {
		exact = exact.Round(30)
	}
	text := exact.String()
	if isDigits(text) && len(text) < f.digits {
		text = strings.Repeat("0", f.digits-len(text)) + text
	}
	return Cell{Text: f.prefix + text + f.suffix, Kind: Number, prefix: uint8(len(f.prefix)), suffix: uint8(len(f.suffix))}
}

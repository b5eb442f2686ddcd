package value

import (
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

// Select returns the SQL that fetches the column for [Codec.FromQuery]. The
// session's time zone must be UTC.
func (c *Codec) Select() string {
	expression := schema.Quote(c.column.Name)
	switch c.column.Type {
	case schema.Float, schema.Double:
		expression += " + 0e0" // A FLOAT would be printed with six digits only.
	case schema.Bit, schema.Year, schema.Enum, schema.Set:
		expression = "CAST(" + expression + " AS UNSIGNED)"
	}
	return "CAST(" + expression + " AS BINARY)"
}

// FromQuery reads a result of [Codec.Select] that is not NULL.
func (c *Codec) FromQuery(b []byte) (capture.Value, error) {
	switch c.column.Type {
	case schema.TinyInt, schema.SmallInt, schema.MediumInt, schema.Int, schema.BigInt, schema.Decimal:
		for len(b) > 1 && b[0] == '0' && b[1] != '.' { // ZEROFILL
			b = b[1:]
		}
		return capture.NumberValue(string(b)), nil
	case schema.Float, schema.Double:
		f, err := strconv.ParseFloat(string(b), 64)
		if err != nil {
			return null, errMalformed
		}
		return c.float(f), nil
	case schema.Bit, schema.Year, schema.Enum, schema.Set:
		n, err := strconv.ParseUint(string(b), 10, 64)
		if err != nil {
			return null, errMalformed
		}
		return c.numbered(n)
	case schema.Date, schema.Time, schema.DateTime, schema.Timestamp:
		return c.temporal(string(b)), nil
	case schema.JSON:
		document, err := parseJSON(b)
		return text(printJSON(document)), err
	}
	return c.stored(b)
}

// Default returns what a column holds when a minimal image of an insert leaves
// it out. It reports false unless the definition settles that beyond doubt.
func (c *Codec) Default() (capture.Value, bool) {
	column := c.column
	switch {
	case column.Computed:
		return null, false
	case column.Default == nil:
		return null, !column.NotNull
	}
	literal := *column.Default

	switch column.Type {
	case schema.Float, schema.Double:
		value, err := c.FromQuery([]byte(literal))
		return value, err == nil && column.Scale == 0
	case schema.Char, schema.Text:
		return text(literal), column.Charset != schema.Binary && (column.Type == schema.Text || !endsInSpace(literal))
	case schema.Enum, schema.Set:
		for _, label := range column.Labels {
			if label == literal {
				return text(label), true
			}
		}
		return text(""), literal == ""
	case schema.Date:
		return c.temporal(literal), shaped(literal, "0000-00-00")
	case schema.DateTime:
		return c.temporal(literal), shaped(literal, "0000-00-00 00:00:00")
	case schema.Timestamp: // Any other was in the zone of the session that defined it.
		return c.temporal(literal), literal == "0000-00-00 00:00:00"
	}
	number, err := decimal.NewFromString(literal)
	if err != nil || TypeOf(column) != capture.Number {
		return null, false
	}
	return capture.NumberValue(number.Round(int32(column.Scale)).String()), true
}

func endsInSpace(s string) bool { return s != "" && s[len(s)-1] == ' ' }

// shaped reports whether s is the pattern with any digits for its zeros.
func shaped(s, pattern string) bool {
	if len(s) != len(pattern) {
		return false
	}
	for i := range len(s) {
		if digit := '0' <= s[i] && s[i] <= '9'; s[i] != pattern[i] && (!digit || pattern[i] != '0') {
			return false
		}
	}
	return true
}

package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// samples give a type, a literal, and the value that it must become.
var samples = []struct {
	only, sqlType, literal string
	want                   capture.Value
}{
	{"", "tinyint(1)", "true", number("1")},
	{"", "tinyint", "-128", number("-128")},
	{"", "smallint unsigned", "65535", number("65535")},
	{"", "mediumint", "-8388608", number("-8388608")},
	{"", "mediumint unsigned", "16777215", number("16777215")},
	{"", "int(8) zerofill", "4000000000", number("4000000000")},
	{"", "int(8) zerofill", "0", number("0")},
	{"", "bigint unsigned", "18446744073709551615", number("18446744073709551615")},
	{"", "decimal(65,30)", "-12345678901234567890123456789012345.000000000100000000020000000003", number("-12345678901234567890123456789012345.000000000100000000020000000003")},
	{"", "decimal(4,4)", "-0.05", number("-0.05")},
	{"", "decimal(9,0)", "100", number("100")},
	{"", "decimal(8,2) zerofill", "0.5", number("0.5")},
	{"", "float", "12345.67", number("12345.67")},
	{"", "float(8,2)", "12345.67", number("12345.67")},
	{"", "float(40)", "1e-20", number("0.00000000000000000001")},
	{"", "double", "0.30000000000000004", number("0.30000000000000004")},
	{"", "double(10,3)", "-4990.125", number("-4990.125")},
	{"", "bit(1)", "b'1'", number("1")},
	{"", "bit(10)", "b'1000000001'", number("513")},
	{"", "bit(64)", "0xffffffffffffffff", number("18446744073709551615")},
	{"", "year", "2026", number("2026")},
	{"", "year", "0", number("0")},
	{"", "date", "'0000-00-00'", clock("0000-00-00")},
	{"", "date", "'2026-02-00'", clock("2026-02-00")},
	{"", "datetime", "'0000-00-00 00:00:00'", clock("0000-00-00 00:00:00")},
	{"", "datetime(1)", "'9999-12-31 23:59:50.5'", clock("9999-12-31 23:59:50.5")},
	{"", "datetime(4)", "'2026-03-04 08:12:00'", clock("2026-03-04 08:12:00")},
	{"", "timestamp(3) NULL", "'2026-03-04 08:12:00.25'", capture.Value{Type: capture.Instant, Text: "2026-03-04T02:42:00.25Z"}},
	{"", "timestamp NULL", "'0000-00-00 00:00:00'", capture.Value{Type: capture.Instant, Text: "0000-00-00 00:00:00"}},
	{"", "time", "'-838:59:59'", text("-838:59:59")},
	{"", "time(1)", "'-00:00:00.5'", text("-00:00:00.5")},
	{"", "time(4)", "'-01:02:03.0405'", text("-01:02:03.0405")},
	{"", "time(6)", "'10:00:00.000001'", text("10:00:00.000001")},
	{"", "enum('tank', 'fût', 'it''s', 'a\\\\b') CHARACTER SET latin1", "'fût'", text("fût")},
	{"", "enum('tank', 'it''s a\\\\b')", "2", text(`it's a\b`)},
	{"", "enum('tank')", "'unknown'", text("")},
	{"", "set('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i')", "'i,a'", text("a,i")},
	{"", "char(100) CHARACTER SET utf8mb4", "'🍷 '", text("🍷")},
	{"", "varchar(300)", "'x '", text("x ")},
	{"", "national varchar(9)", "'ł'", text("ł")},
	{"", "varchar(9)", "'Łódź'", text("Łódź")},
	{"", "tinytext CHARACTER SET latin1", "'– 100 €'", text("– 100 €")},
	{"", "text COLLATE cp1251_general_ci", "'вино'", text("вино")},
	{"", "char(4) CHARACTER SET ucs2", "'Ġ a'", text("Ġ a")},
	{"", "mediumtext CHARACTER SET utf16", "'🍷'", text("🍷")},
	{"", "char(4) CHARACTER SET utf32", "'é'", text("é")},
	{"", "longtext CHARACTER SET sjis", "'ワイン'", text("ワイン")},
	{"", "binary(4)", "0xff20", text("ff200000")},
	{"", "varbinary(4)", "0x00ff00", text("00ff00")},
	{"", "blob", "''", text("")},
	{"", "point", "POINT(0, 0)", text("00000000010100000000000000000000000000000000000000")},
	{"mysql", "json", `'{"bb": [1, -70000, 2.50, 1e20, 18446744073709551615, null, true], "a": "<é>\\n", "c": {}}'`,
		text(`{"a": "<é>\n", "c": {}, "bb": [1, -70000, 2.5, 100000000000000000000, 18446744073709551615, null, true]}`)},
	{"mysql", "json", "JSON_ARRAY(1.50, DATE '2026-03-04', TIMESTAMP '2026-03-04 08:12:00', CAST('-01:00:00' AS time))",
		text(`[1.5, "2026-03-04", "2026-03-04 08:12:00.000000", "-01:00:00.000000"]`)},
	{"mysql", "json", "JSON_ARRAY(REPEAT('x', 70000), 70000)", text(`["` + strings.Repeat("x", 70000) + `", 70000]`)},
	{"mariadb", "json", `'{"é":  1.0}'`, text(`{"é":  1.0}`)},
	{"mariadb", "uuid", "'123e4567-e89b-12d3-a456-426655440000'", text("123e4567-e89b-12d3-a456-426655440000")},
	{"mariadb", "uuid", "'019b5500-0000-7000-8000-000000000100'", text("019b5500-0000-7000-8000-000000000100")},
	{"mariadb", "inet6", "'2001:db8::'", text("2001:db8::")},
	{"mariadb", "inet4", "'192.0.2.0'", text("192.0.2.0")},
	{"mariadb", "varchar(255) COMPRESSED", "REPEAT('ab', 100)", text(strings.Repeat("ab", 100))},
	{"mariadb", "text COMPRESSED", "'short'", text("short")},
}

func number(s string) capture.Value { return capture.Value{Type: capture.Number, Text: s} }
func clock(s string) capture.Value  { return capture.Value{Type: capture.Clock, Text: s} }
func text(s string) capture.Value   { return capture.Value{Type: capture.Text, Text: s} }

// Each value is read from a snapshot, from the log with the server's definition
// of its table, and from the log with a definition that was itself in the log.
func TestValues(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		var names, columns, literals []string
		var want capture.Row
		for i, sample := range samples {
			if runsOn(engine, sample.only) {
				names, literals, want = append(names, fmt.Sprint("c", i)), append(literals, sample.literal), append(want, sample.want)
				columns = append(columns, fmt.Sprint("c", i, " ", sample.sqlType))
			}
		}
		create := "CREATE TABLE kinds (" + strings.Join(columns, ", ") + ") CHARSET latin2;"
		insert := "SET sql_mode = '', time_zone = '+05:30'; INSERT INTO kinds VALUES (" + strings.Join(literals, ", ") + ");"
		c.Exec(create + insert)
		c.Tables = []capture.Selection{{Table: "kinds", Columns: names}}
		from, rows := c.Snapshot()
		c.Equal("snapshot", rows[0].New, want)

		c.Exec(insert + "RENAME TABLE kinds TO old;" + create + insert)
		batches, _ := c.Drain(from)
		c.Equal("transactions", len(batches), 2)
		for _, batch := range batches {
			c.Equal("stream", batch.Changes[0].New, want)
		}

		described, err := c.Source.Describe(c.Ctx, []string{"kinds"})
		c.Must(err)
		for i, column := range described[0].Columns {
			c.Equal("type of "+columns[i], column.Type, want[i].Type)
		}
	})
}

func TestDefaultsAndGeneratedColumns(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		c.Exec(`CREATE TABLE fills (id integer AUTO_INCREMENT PRIMARY KEY, litres decimal(8,2) NOT NULL DEFAULT 1.5, ratio float DEFAULT 0.1,
			state enum('open', 'shut') DEFAULT 'shut', who varchar(9) DEFAULT 'Jürgen', flag bit(2) DEFAULT b'10', day date DEFAULT '2026-03-04',
			made timestamp DEFAULT CURRENT_TIMESTAMP, doubled decimal(9,2) AS (litres * 2) STORED, halved decimal(9,2) AS (litres / 2) VIRTUAL)`)
		c.Tables = []capture.Selection{{Table: "fills", Columns: strings.Fields("id litres ratio state who flag day made doubled")}}
		from := c.Start()
		c.Exec(minimal + "INSERT INTO fills () VALUES ()")
		batches, _ := c.Drain(from)
		from, rows := c.Snapshot()
		c.Equal("the insert", batches[0].Changes, rows)

		c.Tables[0].Columns = []string{"id", "doubled", "halved"}
		c.Exec("UPDATE fills SET litres = 4;" + minimal + "UPDATE fills SET litres = 6")
		if engine.Name == "mariadb" {
			c.expectGap(from, "binlog_row_image", "update fills 1 8 2")
		} else {
			c.Expect(from, "update fills 1 8 2", "update fills 1 12 3")
		}
	})
}

func TestNamesBeyondASCII(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		c.Exec("CREATE TABLE `Fässer` (id integer PRIMARY KEY, `Füll``menge` text, art enum('a'))")
		c.Tables = []capture.Selection{{Table: "Fässer", Columns: []string{"id", "Füll`menge", "art"}}}
		from := c.Start()
		c.Exec("SET NAMES latin1; ALTER TABLE `F\xe4sser` CONVERT TO CHARACTER SET latin1; ALTER TABLE `F\xe4sser` MODIFY art enum('f\xfbt') FIRST;" +
			"INSERT INTO `F\xe4sser` VALUES (1, 1, '\x80')")
		c.Expect(from, "insert Fässer 1 € fût")
	})
}

package config

import (
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/debezium"
	"github.com/cellarledger/cellarledger/capture/file"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

const debeziumScheme = "debezium"

// debeziumAddress leaves it to the source to say what a valid URL is.
func debeziumAddress(n *node, text string) (sourceAddress, error) {
	source, err := debezium.Open(capture.Options{URL: text}, debezium.Config{})
	if err != nil {
		return sourceAddress{}, n.errorf("%s", err)
	}
	return sourceAddress{text: text, scheme: debeziumScheme, public: text}, source.Close()
}

// checkKafkaKeys refuses keys that the source would ignore. A `tls` that did nothing would be a danger.
func (c *Config) checkKafkaKeys(scheme string) error {
	access := &c.Source.kafka
	switch {
	case scheme == debeziumScheme && c.Source.Poll > 0:
		return c.errorAt("source.poll", "Debezium's topics are not polled: remove it")
	case scheme != debeziumScheme && (access.brokerTLS.on || access.SASL.Username != "" || access.Registry.URL != ""):
		return c.errorAt("source", "tls, sasl and schema_registry are for a URL that begins with debezium://, and a database takes its options in its URL")
	}
	return nil
}

func (c *Config) openDebezium(options capture.Options) (capture.Source, error) {
	access, err := c.Source.kafka.load()
	if err != nil {
		return nil, err
	}
	source, err := debezium.Open(options, debezium.Config{
		TLS: access.TLS, SASL: debezium.SASL(access.SASL), Registry: debezium.Registry(access.Registry), Expect: expectations(c.Mapping),
	})
	if err != nil {
		return nil, c.errorAt("source", err.Error())
	}
	return source, nil
}

// expectations lists the columns that a mapping reads as numbers or times, alone or in an expression.
func expectations(m mapping.Mapping) (tables []capture.Table) {
	expect := func(rows mapping.Rows, as capture.Type, fields ...mapping.Field) {
		// Only the source knows whether a field is a column or an expression, so it counts as both.
		l := &layout{has: func(string) bool { return false }}
		for _, field := range fields {
			l.field(field, file.Amount, "")
			if field.Text != "" && !field.Constant {
				l.use(field.Text, file.Amount, "")
			}
		}
		table := capture.Table{Name: rows.Table}
		for _, name := range slices.Sorted(maps.Keys(l.Columns)) {
			if l.Columns[name].Use == file.Amount {
				table.Columns = append(table.Columns, capture.Column{Name: name, Type: as})
			}
		}
		tables = append(tables, table)
	}
	for _, t := range m.Vessels {
		expect(t.Rows, capture.Number, t.Capacity)
	}
	for _, t := range m.Lots {
		expect(t.Rows, capture.Number, t.Alcohol)
	}
	for _, t := range m.Volumes {
		expect(t.Rows, capture.Number, t.Volume, t.Temperature)
		expect(t.Rows, capture.Clock, t.Time)
	}
	for _, t := range m.Temperatures {
		expect(t.Rows, capture.Number, t.Temperature)
		expect(t.Rows, capture.Clock, t.Time)
	}
	for _, t := range m.Operations {
		expect(t.Rows, capture.Number, t.Volume, t.Loss)
		expect(t.Rows, capture.Clock, t.Time)
	}
	return tables
}

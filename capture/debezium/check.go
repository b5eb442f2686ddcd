package debezium

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// heartbeatAge is the most that a running connector's last heartbeat should have.
const heartbeatAge = 2 * time.Minute

// examination is a Check under way.
type examination struct {
	*merge
	capture.Health
}

func (c *examination) add(topic string, verdict capture.Verdict, found, fix string) {
	c.Checks = append(c.Checks, capture.Check{Topic: topic, Verdict: verdict, Found: found, Fix: fix})
}

// Check implements [capture.Source]. It sees the connector's settings only by what
// they do to the topics. BehindBytes is reckoned from the size of each topic's last record.
func (s *Source) Check(ctx context.Context, tables []capture.Selection, at capture.Checkpoint) (capture.Health, error) {
	l := link{s, briefly}
	c := &examination{merge: l.newMerge(tables), Health: capture.Health{Server: "Debezium", BehindBytes: -1}}
	newest, _, err := l.snapshotEnd(ctx)
	switch {
	case isUnfinished(err):
		c.add("snapshot", capture.Fail, err.Error(), "")
	case err != nil:
		return capture.Health{}, err
	}
	if newest != nil {
		c.Server = text(fmt.Sprintf("Debezium %.40s for %s", newest.source.text("version"), newest.source.text("connector"))).Text
	}
	c.folding = true // It begins wherever the topics do.
	if err := c.survey(ctx); err != nil {
		return capture.Health{}, err
	}
	for _, check := range []func(context.Context) error{c.checkRecords, c.checkRetention, c.checkHeartbeats} {
		if err := check(ctx); err != nil {
			return capture.Health{}, err
		}
	}
	c.checkTransactions()
	if at.Position != "" {
		err = c.checkPosition(ctx, tables, at)
		return c.Health, err
	}
	return c.Health, nil
}

// checkRecords tries the mapped columns on each table's latest row.
func (c *examination) checkRecords(ctx context.Context) error {
	var untyped, defaulted []string
	failures := len(c.Checks)
	for _, t := range c.tables {
		records, err := c.tails(ctx, t.partitions(), 1)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			continue
		}
		e, err := c.event(ctx, records[0])
		e.table = t
		if err == nil && e.kind != flawed {
			_, err = c.change(ctx, e)
		}
		if err = errors.Join(err, e.flaw); isBadRecord(err) {
			c.add("records", capture.Fail, err.Error(), "")
			continue
		} else if err != nil {
			return err
		}
		if e.kind == changed && e.place.loose {
			c.add("order", capture.Warn, "the changes of "+t.Table+" have no source.sequence, so one of two overlapping transactions may be taken for a repeat",
				"use such records only as samples, and remove any transform that trims the source")
		}
		if e.columns == nil {
			untyped = append(untyped, t.Table)
		}
		for _, column := range t.Columns {
			if e.columns.field(column).hidesNull() {
				defaulted = append(defaulted, t.Table+"."+column)
			}
		}
	}
	if len(untyped) > 0 {
		c.add("records", capture.Warn, "those of "+strings.Join(untyped, ", ")+" have no schemas, so a time that ends in Z is taken to be in UTC, "+
			"and decimals and times that need a schema are refused", "value.converter.schemas.enable=true")
	} else if len(c.Checks) == failures && len(c.tables) > 0 {
		c.add("records", capture.Pass, "they have schemas", "")
	}
	if len(defaulted) > 0 {
		c.add("defaults", capture.Warn, "unless the converter is told not to, it sends the column's default for a NULL in "+strings.Join(defaulted, ", "),
			"make sure of value.converter.replace.null.with.default=false, or for Confluent's Avro, value.converter.ignore.default.for.nullables=true")
	}
	return nil
}

func (t *topic) partitions() (partitions []partition) {
	for _, l := range t.lanes {
		partitions = append(partitions, l.partition)
	}
	return partitions
}

func (c *examination) checkRetention(ctx context.Context) error {
	var topics, forgetful []string
	for _, t := range c.tables {
		if t.name != "" && !slices.Contains(topics, t.name) {
			topics = append(topics, t.name)
		}
	}
	policies, err := c.policies(ctx, topics...)
	for _, topic := range topics {
		if policies[topic].deletes() {
			forgetful = append(forgetful, topic)
		}
	}
	switch {
	case len(forgetful) > 0:
		c.add("retention", capture.Warn, "records expire from "+strings.Join(forgetful, ", ")+
			", and once they have, comparing and `resync` need a new snapshot from Debezium",
			"for each: kafka-configs --alter --entity-type topics --entity-name TOPIC --add-config retention.ms=-1,retention.bytes=-1")
	case len(policies) < len(topics):
		c.add("retention", capture.Warn, "this user may not see how long the topics keep their records", "add an ACL for DescribeConfigs on them")
	case len(topics) > 0:
		c.add("retention", capture.Pass, "no record expires", "")
	}
	return err
}

func (c *examination) checkHeartbeats(ctx context.Context) error {
	records, err := c.tails(ctx, c.heartbeats, 1)
	switch {
	case len(c.heartbeats) == 0:
		c.add("heartbeats", capture.Warn, fmt.Sprintf("there are none, so a connector that has stopped looks like a quiet cellar, "+
			"and pairing windows close %s late", c.pace.quiet), "heartbeat.interval.ms=1000")
	case len(records) == 0 || time.Since(records[0].Timestamp) > heartbeatAge:
		c.add("heartbeats", capture.Warn, "none has come for minutes, and until one does, the last movement waits in its pairing window",
			"see that the connector is running, with heartbeat.interval.ms=1000")
	default:
		c.add("heartbeats", capture.Pass, "the connector is running", "")
	}
	return err
}

func (c *examination) checkTransactions() {
	switch len(c.transactions.lanes) {
	case 0:
		c.add("transactions", capture.Warn, "there is no topic "+c.prefix.transactions()+", so if Kafka Connect stalls or crashes, "+
			"a transaction may be booked in pieces", "provide.transaction.metadata=true; the topic appears with the next transaction")
	case 1:
		c.add("transactions", capture.Pass, "their ends and counts are in "+c.prefix.transactions(), "")
	default:
		c.add("transactions", capture.Warn, "topic "+c.prefix.transactions()+" has several partitions, so it cannot prove that no transaction is missing",
			"make it anew with one partition")
	}
}

func (c *examination) checkPosition(ctx context.Context, tables []capture.Selection, at capture.Checkpoint) error {
	m, err := c.resume(ctx, tables, at)
	if _, gap := errors.AsType[*capture.GapError](err); gap {
		c.add("position", capture.Fail, err.Error(), "cellar resync")
		return nil
	} else if err != nil {
		return err
	}
	var records int64
	c.BehindBytes = 0
	for _, l := range m.lanes {
		if l.next < l.end {
			last, err := c.tail(ctx, l.partition, 1)
			if err != nil {
				return err
			}
			for _, r := range last {
				records += l.end - l.next
				c.BehindBytes += (l.end - l.next) * int64(len(r.Key)+len(r.Value))
			}
		}
	}
	c.add("position", capture.Pass, fmt.Sprintf("the topics have all that follows %s (records to read: %d)", at.Position, records), "")
	return nil
}

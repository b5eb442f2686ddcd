package debezium

import (
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/wait"
)

// survey lists the topics again: which exist, with what partitions, and how far those go.
func (m *merge) survey(ctx context.Context) error {
	asked := time.Now()
	if err := m.discover(ctx); err != nil {
		return err
	}
	names := []string{m.prefix.transactions(), m.prefix.heartbeats()}
	for _, t := range m.tables {
		if t.name != "" && !slices.Contains(names, t.name) {
			names = append(names, t.name)
		}
	}
	listed, err := m.list(ctx, names...)
	// A broker that has just started may not know of every topic yet.
	for since := time.Now(); err == nil && m.lacksTopic(listed) && time.Since(since) < 3*m.pace.settle; {
		if err = wait.For(ctx, m.pace.survey); err == nil {
			listed, err = m.list(ctx, names...)
		}
	}
	if err != nil {
		return err
	}
	answered := time.Now()
	m.lanes = m.lanes[:0]
	for _, t := range m.tables {
		if err := m.align(t, listed[t.name]); err != nil {
			return err
		}
		m.lanes = append(m.lanes, t.lanes...)
	}
	m.alignTransactions(listed[m.prefix.transactions()])
	for _, l := range slices.Concat(m.lanes, m.transactions.lanes) {
		l.updateEnd(listed[l.topic][l.index], asked, answered, m.pace.settle)
		if !m.settledIn() {
			l.opening = l.end
		}
	}
	if m.surveyed.IsZero() {
		m.opened = answered
	}
	m.surveyed, m.heartbeats = asked, listed[m.prefix.heartbeats()]
	return nil
}

// discover looks for the topics of tables that had none. Debezium makes one with a table's first row.
func (m *merge) discover(ctx context.Context) error {
	if time.Since(m.discovered) < m.pace.settle/2 || !slices.ContainsFunc(m.tables, func(t *table) bool { return t.name == "" }) {
		return nil
	}
	m.discovered = time.Now()
	catalog, err := m.catalog(ctx)
	for _, t := range m.tables {
		if t.name == "" && err == nil {
			t.name, err = catalog.find(t.Table)
		}
	}
	return err
}

func (m *merge) lacksTopic(listed map[string][]partition) bool {
	return slices.ContainsFunc(m.tables, func(t *table) bool { return len(listed[t.name]) < len(t.lanes) })
}

// align gives a table a lane for each partition, and makes sure that they have lost nothing.
func (m *merge) align(t *table, partitions []partition) error {
	if !t.continues(partitions) {
		return gapf("topic %s has been deleted or made anew since the ledger last read it", t.name)
	}
	for _, p := range partitions[len(t.lanes):] {
		l := &lane{partition: p}
		if m.folding || !t.floor.IsZero() {
			l.skipTo(p.start)
		}
		t.lanes = append(t.lanes, l)
	}
	for i, l := range t.lanes {
		l.table = t
		if l.fetched < partitions[i].start {
			return l.lost()
		}
	}
	return nil
}

// alignTransactions carries on with whatever the topic has. It holds no change, so
// to lose some of it is no gap.
func (m *merge) alignTransactions(partitions []partition) {
	t := &m.transactions
	t.name = m.prefix.transactions()
	if !t.continues(partitions) {
		t.lanes = nil
	}
	for i, p := range partitions {
		if i == len(t.lanes) {
			t.lanes = append(t.lanes, &lane{partition: p})
		}
		if t.lanes[i].fetched < p.start {
			t.lanes[i].skipTo(p.start)
		}
	}
}

// continues reports whether the partitions are those that the lanes were reading.
func (t *topic) continues(partitions []partition) bool {
	return len(partitions) >= len(t.lanes) && !slices.ContainsFunc(t.lanes, func(l *lane) bool {
		now := partitions[l.index]
		return now.id != l.id && l.id != [16]byte{} || now.end < l.next
	})
}

// newest returns when the latest record in any of the merge's topics was sent.
func (m *merge) newest(ctx context.Context) (time.Time, error) {
	if m.newestAsOf.Equal(m.surveyed) {
		return m.newestSent, nil
	}
	partitions := slices.Clone(m.heartbeats)
	for _, l := range slices.Concat(m.lanes, m.transactions.lanes) {
		partitions = append(partitions, l.partition)
	}
	if !slices.Equal(partitions, m.newestOf) {
		records, err := m.tails(ctx, partitions, 1)
		if err != nil || len(records) == 0 {
			return time.Time{}, err
		}
		m.newestSent = records[0].Timestamp
	}
	m.newestAsOf, m.newestOf = m.surveyed, partitions
	return m.newestSent, nil
}

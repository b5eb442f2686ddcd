package kafka

import "time"

// SetTransactionTimeout spares a test the ten minutes.
func (l *Log) SetTransactionTimeout(timeout time.Duration) { l.timeout = timeout }

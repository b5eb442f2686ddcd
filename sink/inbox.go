package sink

// Request asks the writer to do something on behalf of another process.
type Request struct {
	// Key makes the request idempotent: it is carried out once, however often it is sent.
	Key string
	// Body means nothing to the log. With the key it is at most [MaxEntryBytes].
	Body []byte
}

// Outcome is the writer's answer to a request. It is committed with the events
// that the request gave, and kept for good.
type Outcome struct {
	Key  string
	Body []byte
}

package projection

// formatVersion is raised with any change to the tables or to what fills them.
const formatVersion = 2

// Times are microseconds since 1970, and volumes millilitres at 20 °C.
const tables = `
-- The last event taken in, where the log has it, and the id of the first.
CREATE TABLE position (
	seq INTEGER NOT NULL, hash BLOB NOT NULL, recorded_us INTEGER NOT NULL,
	log_offset INTEGER NOT NULL, first_id TEXT NOT NULL
);
INSERT INTO position VALUES (0, zeroblob(32), 0, 0, '');

CREATE TABLE events (
	seq INTEGER PRIMARY KEY, event_us INTEGER NOT NULL, recorded_us INTEGER NOT NULL,
	kind TEXT NOT NULL, moving INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX events_by_time ON events (event_us);
CREATE INDEX events_by_kind ON events (kind);

-- Vessel postings. The table is its own covering index: a balance reads it once
-- in order, and one vessel's rows lie together.
CREATE TABLE postings (
	vessel_id TEXT, lot_id TEXT, seq INTEGER, line INTEGER,
	event_us INTEGER NOT NULL, recorded_us INTEGER NOT NULL, ml INTEGER NOT NULL,
	PRIMARY KEY (vessel_id, lot_id, seq, line)
) WITHOUT ROWID;

CREATE TABLE readings (vessel_id TEXT, seq INTEGER, PRIMARY KEY (vessel_id, seq)) WITHOUT ROWID;

-- What each describe said. The attributes are a JSON array of names and values.
CREATE TABLE descriptions (
	seq INTEGER PRIMARY KEY, event_us INTEGER NOT NULL, type TEXT NOT NULL, id TEXT NOT NULL,
	name TEXT NOT NULL, class TEXT NOT NULL, removed INTEGER NOT NULL,
	capacity_ml INTEGER, alcohol REAL, attributes TEXT
);

-- Vessels and lots as last described or, until they are, as last named.
-- described is the seq of that description, or 0.
CREATE TABLE subjects (
	type TEXT, id TEXT, name TEXT NOT NULL, class TEXT NOT NULL,
	removed INTEGER NOT NULL, described INTEGER NOT NULL,
	PRIMARY KEY (type, id)
) WITHOUT ROWID;

CREATE TABLE reversals (seq INTEGER PRIMARY KEY, reversed_by INTEGER NOT NULL);

-- Events by the operation rows that they cite. An event books an operation if
-- it has postings and is neither a reversal nor an adjust.
CREATE TABLE citations (
	row_table TEXT, row_key TEXT, seq INTEGER, books INTEGER NOT NULL,
	PRIMARY KEY (row_table, row_key, seq)
) WITHOUT ROWID;
`

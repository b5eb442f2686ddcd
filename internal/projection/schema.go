package projection

// formatVersion is raised with any change to the tables or to what fills them.
const formatVersion = 1

// Times are microseconds since 1970, and volumes millilitres at 20 °C.
const tables = `
-- The last event taken in, where the log has it, and the id of the first.
CREATE TABLE position (
	seq INTEGER NOT NULL, hash BLOB NOT NULL, recorded_us INTEGER NOT NULL,
	log_offset INTEGER NOT NULL, first_id TEXT NOT NULL
);
INSERT INTO position VALUES (0, zeroblob(32), 0, 0, '');

CREATE TABLE events (seq INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- Vessel postings. The table is its own covering index: a balance reads it once
-- in order, and one vessel's rows lie together.
CREATE TABLE postings (
	vessel_id TEXT, lot_id TEXT, seq INTEGER, line INTEGER,
	event_us INTEGER NOT NULL, recorded_us INTEGER NOT NULL, ml INTEGER NOT NULL,
	PRIMARY KEY (vessel_id, lot_id, seq, line)
) WITHOUT ROWID;

CREATE TABLE readings (vessel_id TEXT, seq INTEGER, PRIMARY KEY (vessel_id, seq)) WITHOUT ROWID;

-- Vessels and lots as last described or, until they are, as last named.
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

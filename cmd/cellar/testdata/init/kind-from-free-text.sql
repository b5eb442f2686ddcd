-- A document number and prose hold words for work, and the codes are in no known language.
-- volume: tanks.volume_l
-- holds: T1 = 3000; T2 = 1000
-- says: kind: transfer_type | also holds "oversteken" | "vullen"
-- never: tasting_notes
CREATE TABLE tanks (id integer PRIMARY KEY, name text, capacity_l numeric, volume_l numeric);
CREATE TABLE transfers (id integer PRIMARY KEY, code text UNIQUE, transfer_type text, from_tank_id integer, to_tank_id integer, litres numeric, done_at timestamp);
CREATE TABLE tasting_notes (id integer PRIMARY KEY, tank_id integer, verdict text, tasted_at timestamp);
INSERT INTO tanks VALUES (1, 'T1', 5000, 3000), (2, 'T2', 5000, 1000);
INSERT INTO transfers VALUES (1, 'XFER-0001', 'vullen', NULL, 1, 2500, '2025-10-01'), (2, 'XFER-0002', 'vullen', NULL, 1, 1500, '2025-10-02'),
  (3, 'XFER-0003', 'oversteken', 1, 2, 1000, '2025-11-01');
INSERT INTO tasting_notes VALUES (1, 2, 'A little closed; keep up the topping until spring.', '2025-11-20');

-- One log is named after the lot and has deleted_at, and the other is a table of orders.
-- volume: batches.current_volume_l
-- holds: T1 = 1000; T2 = 500
-- says: kind: {value: transfer} | volume: volume_moved | kind: {value: bottle} | volume: used_volume_l | where: finished_at != nil
CREATE TABLE tanks (id integer PRIMARY KEY, name text, capacity_l numeric);
CREATE TABLE batches (id integer PRIMARY KEY, name text, tank_id integer, current_volume_l numeric);
CREATE TABLE batch_transfers (id integer PRIMARY KEY, from_batch_id integer, from_tank_id integer, to_batch_id integer, to_tank_id integer,
  volume_moved numeric, loss numeric, remaining_volume numeric, moved_at timestamp, deleted_at timestamp);
CREATE TABLE bottling_orders (id integer PRIMARY KEY, code text, batch_id integer, source_tank_id integer, planned_volume_l numeric,
  used_volume_l numeric, finished_at timestamp);
INSERT INTO tanks VALUES (1, 'T1', 2000), (2, 'T2', 2000);
INSERT INTO batches VALUES (1, 'Dry', 1, 1000), (2, 'Dry 2', 2, 500);
INSERT INTO batch_transfers VALUES (1, 1, 1, 2, 2, 500, 2, 1300, '2025-11-01', NULL);
INSERT INTO bottling_orders VALUES (1, 'B-1', 1, 1, 300, 300, '2025-12-01');

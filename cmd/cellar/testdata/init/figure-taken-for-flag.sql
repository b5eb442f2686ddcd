-- Figures that are still NULL everywhere have words in their names that a flag might have.
-- volume: batches.litres
-- holds: T1 = 1500; T2 = 900
-- says: where: deleted_at == nil #
CREATE TABLE tanks (id integer PRIMARY KEY, name text, capacity_l numeric);
CREATE TABLE batches (id integer PRIMARY KEY, name text, tank_id integer, litres numeric, actual_strength numeric(4,2), deleted_at timestamp);
CREATE TABLE blend_jobs (id integer PRIMARY KEY, target_tank_id integer, planned_litres numeric, done_at timestamp);
INSERT INTO tanks VALUES (1, 'T1', 2000), (2, 'T2', 2000);
INSERT INTO batches VALUES (1, 'Dry', 1, 1500, NULL, NULL), (2, 'Sweet', 2, 900, NULL, NULL), (3, 'Old', 2, 400, NULL, '2025-01-01');

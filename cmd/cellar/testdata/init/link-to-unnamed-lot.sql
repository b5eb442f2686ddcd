-- The table behind a link is not named like a lot.
-- volume: liquids.amount
-- holds: F1 = 0; F2 = 600; F3 = 800
-- says: lot: liquid_id | unit_column: lookup("liquids", liquid_id).amount_unit | where: left_at == nil
CREATE TABLE tanks (id integer PRIMARY KEY, name text, capacity integer, capacity_unit text);
CREATE TABLE liquids (id integer PRIMARY KEY, name text, amount integer, amount_unit text);
CREATE TABLE stays (id integer PRIMARY KEY, tank_id integer REFERENCES tanks (id), liquid_id integer REFERENCES liquids (id), came_at timestamp, left_at timestamp);
INSERT INTO tanks VALUES (1, 'F1', 1000, 'l'), (2, 'F2', 1000, 'l'), (3, 'F3', 1000, 'l');
INSERT INTO liquids VALUES (1, 'Pale', 600, 'l'), (2, 'Dark', 800, 'l');
INSERT INTO stays VALUES (1, 1, 1, '2025-01-01', '2025-02-01'), (2, 2, 1, '2025-02-01', NULL), (3, 3, 2, '2025-02-05', NULL);

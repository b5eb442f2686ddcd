-- Tanks and barrels have the same column. A journal without kinds repeats the work, and additives and ferments have logs too.
-- volume: barrels.litres_now and tanks.litres_now
-- holds: T1 = 2775; T2 = 1500; T3 = 700; B1 = 225; B2 = 220
-- says: table: work | FILL: receive
-- never: table: tank_ledger | table: additions | fermentation_checks | temperature_target | kind: notes
CREATE TABLE tanks (id integer PRIMARY KEY, code varchar(9), capacity_l integer, litres_now integer, temperature_target integer);
CREATE TABLE barrels (id integer PRIMARY KEY, code varchar(9), capacity_l integer, litres_now integer);
CREATE TABLE work (id integer PRIMARY KEY, action varchar(9), from_tank_id integer, to_tank_id integer, to_barrel_id integer, litres integer,
  notes varchar(40), done_at timestamp);
CREATE TABLE tank_ledger (id integer PRIMARY KEY, tank_id integer, litres integer, booked_at timestamp);
CREATE TABLE additions (id integer PRIMARY KEY, tank_id integer, amount integer, added_at timestamp);
CREATE TABLE fermentation_checks (id integer PRIMARY KEY, tank_id integer, temperature integer, checked_at timestamp);
INSERT INTO tanks VALUES (1, 'T1', 6000, 2775, 14), (2, 'T2', 3000, 1500, 14), (3, 'T3', 1000, 700, 12);
INSERT INTO barrels VALUES (1, 'B1', 228, 225), (2, 'B2', 228, 220);
INSERT INTO work VALUES (1, 'FILL', NULL, 1, NULL, 5200, 'Bought', '2025-10-01 08:00:00'), (2, 'TRANSFER', 1, 2, NULL, 2200, 'Lees', '2025-11-01 08:00:00'),
  (3, 'TRANSFER', 2, 3, NULL, 700, NULL, '2025-11-02 08:00:00'), (4, 'TRANSFER', 1, NULL, 1, 225, NULL, '2025-11-03 08:00:00');
INSERT INTO tank_ledger VALUES (1, 1, 5200, '2025-10-01 08:00:00'), (2, 1, -2200, '2025-11-01 08:00:00'), (3, 2, 2200, '2025-11-01 08:00:00'),
  (4, 2, -700, '2025-11-02 08:00:00'), (5, 3, 700, '2025-11-02 08:00:00'), (6, 1, -225, '2025-11-03 08:00:00');
INSERT INTO additions VALUES (1, 1, 250, '2025-10-02 08:00:00');
INSERT INTO fermentation_checks VALUES (1, 1, 28, '2025-10-05 08:00:00');

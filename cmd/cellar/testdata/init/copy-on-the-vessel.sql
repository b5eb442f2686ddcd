-- The tank's figure is a sum of its lots, which the app refreshes only on some screens.
-- volume: lots.volume_l
-- holds: T1 = 4000; T2 = 2500
-- says: vessel: current_tank_id | lot: id
CREATE TABLE tanks (id integer PRIMARY KEY, code text, capacity_l numeric, current_volume_l numeric);
CREATE TABLE lots (id integer PRIMARY KEY, code text, current_tank_id integer, volume_l numeric);
INSERT INTO tanks VALUES (1, 'T1', 5000, 4000), (2, 'T2', 5000, 2500), (3, 'T3', 5000, 0);
INSERT INTO lots VALUES (1, 'RED', 1, 4000), (2, 'WHITE', 2, 2500);

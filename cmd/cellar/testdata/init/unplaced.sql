-- A lot that has gone keeps its litres and has no vessel. The end of the picking is not that of the lot, and tanks share their numbers.
-- volume: lots.litres
-- holds: FV1 = 2000; BT1 = 900; (unplaced) = 120
-- says: name: 'type + string(number)'
-- never: pick_end_time == nil
-- asks: Rows of lots have 120 L and no vessel
CREATE TABLE tanks (id integer PRIMARY KEY, type varchar(2), number integer, capacity_l integer);
CREATE TABLE lots (id integer PRIMARY KEY, name varchar(9), tank_id integer, litres integer, pick_end_time timestamp);
INSERT INTO tanks VALUES (1, 'FV', 1, 3000), (2, 'BT', 1, 1000);
INSERT INTO lots VALUES (1, 'Red', 1, 2000, '2026-09-20 11:00:00'), (2, 'White', 2, 900, NULL), (3, 'Old', NULL, 120, NULL);

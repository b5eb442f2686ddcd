-- Every table has the app's name as a prefix, and that holds a word for a vessel.
-- volume: caskmate_tanks.current_volume_l
-- holds: T1 = 4000; T2 = 2500; T3 = 0
-- says: class: type | capacity: capacity_l
CREATE TABLE caskmate_tanks (id integer PRIMARY KEY, code text, type text, capacity_l numeric, current_volume_l numeric);
CREATE TABLE caskmate_lots (id integer PRIMARY KEY, code text, vintage integer, current_volume_l numeric);
CREATE TABLE caskmate_supplies (id integer PRIMARY KEY, name text, quantity numeric, unit text);
CREATE TABLE caskmate_alerts (id integer PRIMARY KEY, title text);
INSERT INTO caskmate_tanks VALUES (1, 'T1', 'steel', 5000, 4000), (2, 'T2', 'steel', 5000, 2500), (3, 'T3', 'concrete', 5000, 0);
INSERT INTO caskmate_lots VALUES (1, 'RED', 2025, 4000), (2, 'WHITE', 2025, 2500);
INSERT INTO caskmate_supplies VALUES (1, 'Sulphite solution', 30, 'L'), (2, 'Bentonite', 25, 'kg');
INSERT INTO caskmate_alerts VALUES (1, 'Chiller is due for service');

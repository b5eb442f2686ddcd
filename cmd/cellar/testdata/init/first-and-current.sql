-- Each lot has the litres that it began with beside those that it has, and a bottling names only the lot.
-- volume: wines.litres_current
-- holds: T1 = 2250; T2 = 900
-- says: table: fillings | kind: {value: bottle} | volume: bottles * bottle_ml / 1000
CREATE TABLE tanks (id integer PRIMARY KEY, name varchar(9), capacity_l integer);
CREATE TABLE wines (id integer PRIMARY KEY, name varchar(9), tank_id integer, litres integer, litres_current integer);
CREATE TABLE fillings (id integer PRIMARY KEY, wine_id integer, bottles integer, bottle_ml integer, filled_at timestamp);
INSERT INTO tanks VALUES (1, 'T1', 4000), (2, 'T2', 1000);
INSERT INTO wines VALUES (1, 'Red', 1, 3000, 2250), (2, 'White', 2, 900, 900);
INSERT INTO fillings VALUES (1, 1, 1000, 750, '2026-02-01 08:00:00');

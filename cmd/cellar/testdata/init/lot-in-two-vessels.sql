-- A lot has its volume once, and is linked to two vessels.
-- volume: wines.litres
-- holds: T1 = 3000; T2 = 0
-- says: CHECK: The split of lot RED between T1 and T2 is not known
-- asks: The split of lot RED
CREATE TABLE tanks (id integer PRIMARY KEY, name text);
CREATE TABLE wines (id integer PRIMARY KEY, name text, litres integer);
CREATE TABLE wine_tanks (id integer PRIMARY KEY, wine_id integer, tank_id integer);
INSERT INTO tanks VALUES (1, 'T1'), (2, 'T2');
INSERT INTO wines VALUES (1, 'RED', 3000);
INSERT INTO wine_tanks VALUES (1, 1, 1), (2, 1, 2);

-- Wine lies in two tables, one for each stage.
-- volume: wines.current_litres and ferments.current_litres
-- holds: T1 = 3500; T2 = 4000; T3 = 1200
-- says: wines: id | ferments: id
CREATE TABLE tanks (id integer PRIMARY KEY, name text, capacity_l numeric);
CREATE TABLE ferments (id integer PRIMARY KEY, name text, tank_id integer, current_litres numeric);
CREATE TABLE wines (id integer PRIMARY KEY, name text, tank_id integer, ferment_id integer, current_litres numeric);
INSERT INTO tanks VALUES (1, 'T1', 9000), (2, 'T2', 5000), (3, 'T3', 5000);
INSERT INTO ferments VALUES (1, 'Red must', 1, 3500);
INSERT INTO wines VALUES (1, 'Red A', 2, 1, 4000), (2, 'Red B', 3, 1, 1200);

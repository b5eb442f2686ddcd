-- Names that say next to nothing, so that the values must.
-- volume: units.v2
-- holds: Tank 1 = 4100; Tank 2 = 0; Barrel 9 = 220
-- says: capacity: v1
-- asks: Only its values suggest that the wine is in units.v2
CREATE TABLE units (id integer PRIMARY KEY, descr varchar(20), bay integer, v1 integer, v2 integer);
INSERT INTO units VALUES (1, 'Tank 1', 1, 5000, 4100), (2, 'Tank 2', 1, 5000, 0), (3, 'Barrel 9', 2, 225, 220);

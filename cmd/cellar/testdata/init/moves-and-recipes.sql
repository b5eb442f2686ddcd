-- A general stock system that stores no balance, but has other quantities for each location. Units are only a pack's name.
-- volume: the sum of stock_moves
-- holds: Tank 1 = 2500; Tank 2 = 1500; Shed = 0
-- says: lookup("items", item_id).pack == "Litre"
-- never: table: recipes | table: limits
CREATE TABLE locations (id integer PRIMARY KEY, name varchar(9));
CREATE TABLE items (id integer PRIMARY KEY, name varchar(20), pack varchar(9));
CREATE TABLE recipes (id integer PRIMARY KEY, item_id integer, location_id integer, quantity numeric(9,2));
CREATE TABLE limits (id integer PRIMARY KEY, item_id integer, location_id integer, reorder_level integer);
CREATE TABLE stock_moves (id integer PRIMARY KEY, item_id integer, location_id integer, quantity integer, moved_at timestamp);
INSERT INTO locations VALUES (1, 'Tank 1'), (2, 'Tank 2'), (3, 'Shed');
INSERT INTO items VALUES (1, 'Red wine', 'Litre'), (2, 'Corks', 'Each'), (3, 'White wine', 'Litre'), (4, 'Labels', 'Each');
INSERT INTO recipes VALUES (1, 1, 1, 0.6), (2, 3, 2, 0.4);
INSERT INTO limits VALUES (1, 1, 1, 100), (2, 2, 3, 500);
INSERT INTO stock_moves VALUES (1, 1, 1, 4000, '2025-10-01 08:00:00'), (2, 2, 3, 9000, '2025-10-02 08:00:00'),
  (3, 1, 1, -1500, '2025-10-03 08:00:00'), (4, 1, 2, 1500, '2025-10-03 08:00:00');

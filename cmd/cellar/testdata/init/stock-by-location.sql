-- A double-entry stock system, with corks, and a supplier that has less than nothing.
-- volume: stock_levels.quantity
-- holds: T1 = 8000; T2 = 3000; Dry store = 0
-- says: where: role == "own" | lookup("products", product_id).uom == "L"
CREATE TABLE locations (id integer PRIMARY KEY, name text, role text);
CREATE TABLE products (id integer PRIMARY KEY, code text, uom text, volume numeric, weight numeric);
CREATE TABLE lots (id integer PRIMARY KEY, name text, product_id integer, location_id integer);
CREATE TABLE stock_levels (id integer PRIMARY KEY, location_id integer, product_id integer, lot_id integer, quantity numeric);
INSERT INTO locations VALUES (1, 'Suppliers', 'outside'), (2, 'T1', 'own'), (3, 'T2', 'own'), (4, 'Dry store', 'own');
INSERT INTO products VALUES (1, 'RED', 'L', 0, 0), (2, 'WHITE', 'L', 0, 0), (3, 'CORK', 'piece', 0, 0);
INSERT INTO lots VALUES (1, 'R25', 1, 2), (2, 'W25', 2, 3);
INSERT INTO stock_levels VALUES (1, 1, 1, 1, -8000), (2, 2, 1, 1, 8000), (3, 1, 2, 2, -3000), (4, 3, 2, 2, 3000),
  (5, 1, 3, NULL, -20000), (6, 4, 3, NULL, 20000);

-- A general stock system, in which each tank is a warehouse, and VAT is no vat.
-- volume: item_balances.qty
-- holds: T1 = 8000; T2 = 3000
-- says: lot: item_id | where: uom == "Litre"
-- never: table: vat
CREATE TABLE warehouses (id integer PRIMARY KEY, name text);
CREATE TABLE items (id integer PRIMARY KEY, name text, uom text);
CREATE TABLE item_balances (id integer PRIMARY KEY, warehouse_id integer, item_id integer, qty numeric, uom text);
CREATE TABLE vat_returns (id integer PRIMARY KEY, name text, amount numeric);
INSERT INTO warehouses VALUES (1, 'T1'), (2, 'T2'), (3, 'Dry store');
INSERT INTO items VALUES (1, 'Red, bulk', 'Litre'), (2, 'White, bulk', 'Litre'), (3, 'Cork', 'Piece');
INSERT INTO item_balances VALUES (1, 1, 1, 8000, 'Litre'), (2, 2, 2, 3000, 'Litre'), (3, 3, 3, 20000, 'Piece');

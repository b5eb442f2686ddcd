-- A wine module on a general ERP: vats are stock locations, and wine is a quant.
-- volume: stock_quant.quantity
-- holds: Cuve 12 = 9800; Cuve 13 = 0; Foudre 2 = 4400
-- says: vessel: location_id | lot: lot_id | capacity: x_contenance | from: location_id | to: location_dest_id | where: state == "done"
CREATE TABLE res_users (id integer PRIMARY KEY, login varchar(40), password varchar(80));
CREATE TABLE uom_uom (id integer PRIMARY KEY, name varchar(20), factor decimal(10,4));
CREATE TABLE product_product (id integer PRIMARY KEY, default_code varchar(20), volume decimal(10,3), weight decimal(10,3));
CREATE TABLE stock_location (id integer PRIMARY KEY, name varchar(40), "usage" varchar(20), location_id integer, x_contenance decimal(10,1), active boolean);
CREATE TABLE stock_lot (id integer PRIMARY KEY, name varchar(40), product_id integer, x_millesime integer);
CREATE TABLE stock_quant (id integer PRIMARY KEY, product_id integer, location_id integer, lot_id integer, quantity decimal(12,2),
  reserved_quantity decimal(12,2), in_date timestamp, write_uid integer, write_date timestamp);
CREATE TABLE stock_move (id integer PRIMARY KEY, product_id integer, product_uom integer, product_qty decimal(12,2), location_id integer,
  location_dest_id integer, state varchar(12), date timestamp, create_uid integer);
CREATE TABLE sale_order_line (id integer PRIMARY KEY, product_id integer, product_uom_qty decimal(12,2), price_unit decimal(10,2));
INSERT INTO res_users VALUES (2, 'admin', 'hunter2');
INSERT INTO uom_uom VALUES (1, 'Units', 1), (10, 'L', 1);
INSERT INTO product_product VALUES (1, 'VRAC-RG', 0.001, 1);
INSERT INTO stock_location VALUES (8, 'Cuve 12', 'internal', NULL, 10000, true), (9, 'Cuve 13', 'internal', NULL, 10000, true), (10, 'Foudre 2', 'internal', NULL, 4500, true);
INSERT INTO stock_lot VALUES (1, 'RG25-A', 1, 2025);
INSERT INTO stock_quant VALUES (1, 1, 8, 1, 9800, 0, NULL, 2, NULL), (2, 1, 10, 1, 4400, 1000, NULL, 2, NULL);
INSERT INTO stock_move VALUES (1, 1, 10, 4400, 9, 10, 'done', '2025-11-01 08:00:00', 2), (2, 1, 10, 100, 8, 9, 'cancel', '2025-11-02 08:00:00', 2),
  (3, 1, 10, 100, 8, 9, 'draft', '2025-11-03 08:00:00', 2);
INSERT INTO sale_order_line VALUES (1, 1, 1000, 2.1);

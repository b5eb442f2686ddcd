-- An American Rails app: gallons, Fahrenheit, and references that name their table.
-- volume: fills.gallons
-- holds: SS-1 = 3785.412; SS-2 = 0; 24-001 = 223.339
-- says: barrels: 'container_type == "Barrel" ? container_id : nil' | where: discarded_at == nil | unit: gal | temperature_unit: F
-- says: tanks: 'source_type == "Tank" ? source_id : nil' | where: status == "done"
CREATE TABLE users (id bigint PRIMARY KEY, email varchar(80), name varchar(40), encrypted_password varchar(80));
CREATE TABLE tanks (id bigint PRIMARY KEY, name varchar(20), size_gallons integer, created_at timestamp);
CREATE TABLE barrels (id bigint PRIMARY KEY, barcode varchar(20), cooper varchar(20), size_gallons integer);
CREATE TABLE tank_cleanings (id bigint PRIMARY KEY, tank_id bigint, water_gallons integer, created_at timestamp);
CREATE TABLE lots (id bigint PRIMARY KEY, name varchar(40), varietal varchar(30), tons decimal(6,2));
CREATE TABLE fills (id bigint PRIMARY KEY, container_type varchar(20), container_id bigint, lot_id bigint, gallons decimal(10,2), discarded_at timestamp, updated_at timestamp);
CREATE TABLE tank_readings (id bigint PRIMARY KEY, tank_id bigint, temp decimal(5,1), brix decimal(4,1), created_at timestamp);
CREATE TABLE work_orders (id bigint PRIMARY KEY, kind varchar(20), status varchar(20), source_type varchar(20), source_id bigint,
  destination_type varchar(20), destination_id bigint, gallons decimal(10,2), user_id bigint, completed_at timestamp);
INSERT INTO users VALUES (1, 'jo@example.com', 'Jo', 'hunter2');
INSERT INTO tanks VALUES (1, 'SS-1', 1200, NULL), (2, 'SS-2', 1200, NULL);
INSERT INTO barrels VALUES (1, '24-001', 'Nadalié', 60);
INSERT INTO tank_cleanings VALUES (1, 2, 40, NULL);
INSERT INTO lots VALUES (1, '25 Zin', 'Zinfandel', 7.1);
INSERT INTO fills VALUES (1, 'Tank', 1, 1, 1000, NULL, NULL), (2, 'Barrel', 1, 1, 59, NULL, NULL), (3, 'Tank', 2, 1, 1059, '2025-11-01 00:00:00', NULL);
INSERT INTO tank_readings VALUES (1, 2, 58, 0.2, '2025-11-01 00:00:00');
INSERT INTO work_orders VALUES (1, 'racking', 'done', 'Tank', 2, 'Tank', 1, 1000, 1, '2025-11-01 00:00:00'),
  (2, 'topping', 'planned', 'Tank', 1, 'Barrel', 1, 1, 1, NULL);

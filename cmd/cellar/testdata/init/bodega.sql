-- A Spanish app with tanks and barrels that each carry their litres, and signed movements.
-- volume: depositos.litros_actuales and barricas.litros
-- holds: D-1 = 18200; D-2 = 0; B001 = 224; B002 = 219
-- says: where: fecha_baja == nil | TRASIEGO: rack | volume: cantidad | depositos: id_deposito
-- says: operator: lookup("usuarios", id_usuario).nombre | table: lecturas_temperatura | temperature: valor
CREATE TABLE usuarios (id_usuario integer PRIMARY KEY, nombre varchar(40), clave varchar(60));
CREATE TABLE vinos (id_vino integer PRIMARY KEY, denominacion varchar(40), "añada" integer, grado decimal(4,1));
CREATE TABLE depositos (id_deposito integer PRIMARY KEY, codigo varchar(10), litros_totales integer, litros_actuales integer, id_vino integer, fecha_baja timestamp);
CREATE TABLE barricas (id_barrica integer PRIMARY KEY, codigo varchar(10), capacidad integer, litros integer, id_vino integer, fecha_baja timestamp);
CREATE TABLE movimientos (id integer PRIMARY KEY, fecha timestamp, tipo varchar(20), id_deposito integer, id_barrica integer, cantidad integer, id_usuario integer);
CREATE TABLE lecturas_temperatura (id integer PRIMARY KEY, id_deposito integer, valor decimal(4,1), fecha timestamp);
INSERT INTO usuarios VALUES (1, 'Inés', 'hunter2');
INSERT INTO vinos VALUES (1, 'Crianza', 2024, 14);
INSERT INTO depositos VALUES (1, 'D-1', 20000, 18200, 1, NULL), (2, 'D-2', 20000, 0, NULL, NULL);
INSERT INTO barricas VALUES (1, 'B001', 225, 224, 1, NULL), (2, 'B002', 225, 219, 1, NULL), (3, 'B000', 225, 0, NULL, '2024-01-01 00:00:00');
INSERT INTO movimientos VALUES (1, '2025-03-01 10:00:00', 'TRASIEGO', 1, NULL, -224, 1), (2, '2025-03-01 10:00:00', 'TRASIEGO', NULL, 1, 224, 1);

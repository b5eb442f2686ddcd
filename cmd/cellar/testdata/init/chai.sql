-- A French suite with a prefix on every column. The vat's "volume" is its size, and jobs have a line for each vat.
-- volume: gc_contenus.ctn_qte_hl
-- holds: C01 = 11850; C02 = 0; C03 = 4200
-- says: capacity: cuv_volume | where: ctn_date_fin == nil | kind: lookup("gc_operations", lig_ope_id).ope_type | SOUT: rack
-- says: volume: 'lig_sens == "S" ? -lig_qte_hl : lig_qte_hl' | time: lookup("gc_operations", lig_ope_id).ope_date
CREATE TABLE gc_cuves (cuv_id integer PRIMARY KEY, cuv_code varchar(10), cuv_materiau varchar(20), cuv_volume decimal(8,2));
CREATE TABLE gc_lots (lot_id integer PRIMARY KEY, lot_libelle varchar(40), lot_millesime integer, lot_tav decimal(4,2));
CREATE TABLE gc_contenus (ctn_id integer PRIMARY KEY, ctn_cuv_id integer, ctn_lot_id integer, ctn_qte_hl decimal(8,2),
  ctn_date_debut timestamp, ctn_date_fin timestamp);
CREATE TABLE gc_operations (ope_id integer PRIMARY KEY, ope_type varchar(4), ope_date timestamp, ope_caviste varchar(20));
CREATE TABLE gc_lignes (lig_id integer PRIMARY KEY, lig_ope_id integer, lig_cuv_id integer, lig_sens char(1), lig_qte_hl decimal(8,2));
INSERT INTO gc_cuves VALUES (1, 'C01', 'inox', 120), (2, 'C02', 'béton', 200), (3, 'C03', 'inox', 50);
INSERT INTO gc_lots VALUES (1, 'Merlot 25', 2025, 14.1), (2, 'Cabernet 25', 2025, 13.2);
INSERT INTO gc_contenus VALUES (1, 2, 1, 120, '2025-10-01 08:00:00', '2025-11-05 08:00:00'),
  (2, 1, 1, 118.5, '2025-11-05 08:00:00', NULL), (3, 3, 2, 42, '2025-10-09 08:00:00', NULL);
INSERT INTO gc_operations VALUES (1, 'SOUT', '2025-11-05 08:00:00', 'luc'), (2, 'OUIL', '2025-11-06 08:00:00', 'luc');
INSERT INTO gc_lignes VALUES (1, 1, 2, 'S', 120), (2, 1, 1, 'E', 118.5);

-- An Italian ERP with text keys, units of its own, and flags that say S or N.
-- volume: partite.giacenza
-- holds: V01 = 9550; V02 = 2400; V03 = 0
-- says: unit_column: 'um == "LT" ? "L" : um' | where: annullato != "S" | lot: cod_partita | from: da | to: a_vasca
-- says: kind: cod_causale | "1": rack # Travaso | "2": bottle # Imbottigliamento
CREATE TABLE vasche (cod_vasca varchar(6) PRIMARY KEY, ubicazione varchar(40), capacita_hl decimal(8,2));
CREATE TABLE partite (cod_partita varchar(10) PRIMARY KEY, vitigno varchar(30), annata integer, cod_vasca varchar(6),
  qta_iniziale decimal(10,2), giacenza decimal(10,2), um char(2), annullato char(1));
CREATE TABLE causali (cod_causale integer PRIMARY KEY, descrizione varchar(30));
CREATE TABLE movimenti (progressivo integer PRIMARY KEY, data_mov timestamp, cod_causale integer, da varchar(6), a_vasca varchar(6), litri decimal(10,2));
INSERT INTO vasche VALUES ('V01', 'nord', 100), ('V02', 'nord', 25), ('V03', 'sud', 25);
INSERT INTO partite VALUES ('P25-01', 'Sangiovese', 2025, 'V01', 99, 95.5, 'HL', 'N'), ('P25-02', 'Trebbiano', 2025, 'V02', 2500, 2400, 'LT', 'N'),
  ('P24-09', 'Trebbiano', 2024, 'V03', 900, 900, 'LT', 'S');
INSERT INTO causali VALUES (1, 'Travaso'), (2, 'Imbottigliamento');
INSERT INTO movimenti VALUES (1, '2025-11-01 09:00:00', 1, 'V03', 'V02', 2400);

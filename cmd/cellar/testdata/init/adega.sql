-- A Portuguese app from an ORM, with a link table that ends in a far date.
-- volume: Lotes.quantidadeLitros
-- holds: Cuba 1 = 7400; Cuba 2 = 0; Tonel 1 = 2950
-- says: volume: lookup("Lotes", loteId).quantidadeLitros | dataFim > date("2098-12-31") | kind: {value: rack} | from: origemId | loss: quebra
CREATE TABLE "Vasilhas" (id integer PRIMARY KEY, "designação" varchar(30), tipo varchar(20), "capacidadeLitros" integer);
CREATE TABLE "Lotes" (id integer PRIMARY KEY, "código" varchar(20), casta varchar(30), "quantidadeLitros" decimal(10,1));
CREATE TABLE "LoteVasilha" (id integer PRIMARY KEY, "loteId" integer, "vasilhaId" integer, "dataInicio" timestamp, "dataFim" timestamp);
CREATE TABLE "Trasfegas" (id integer PRIMARY KEY, "origemId" integer, "destinoId" integer, litros decimal(10,1), quebra decimal(10,1), "criadoEm" timestamp);
INSERT INTO "Vasilhas" VALUES (1, 'Cuba 1', 'inox', 7500), (2, 'Cuba 2', 'inox', 7500), (3, 'Tonel 1', 'tonel', 3000);
INSERT INTO "Lotes" VALUES (1, 'TN-25', 'Touriga Nacional', 7400), (2, 'TR-24', 'Tinta Roriz', 2950);
INSERT INTO "LoteVasilha" VALUES (1, 1, 2, '2025-09-20 08:00:00', '2025-11-02 08:00:00'), (2, 1, 1, '2025-11-02 08:00:00', '9999-12-31 00:00:00'),
  (3, 2, 3, '2025-01-10 08:00:00', '9999-12-31 00:00:00');
INSERT INTO "Trasfegas" VALUES (1, 2, 1, 7400, 80, '2025-11-02 08:00:00');

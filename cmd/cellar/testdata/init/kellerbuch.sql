-- A German desktop program that was moved from Access: prefixes, umlauts, compounds and 0 for none.
-- volume: tblBehälter.Füllmenge
-- holds: E01 = 4850; E02 = 0; H7 = 590
-- says: capacity: Fassungsvermögen | class: lookup("tblBehälterarten", ArtID).Bezeichnung | where: Gelöscht != -1
-- says: Abstich: rack | Schwefelung: ignore | lookup("tblMitarbeiter", MitarbeiterID).Name | loss: Schwund | to.class == "Holzfass"
CREATE TABLE "tblMitarbeiter" ("ID" integer PRIMARY KEY, "Name" varchar(40), "Kennwort" varchar(60));
CREATE TABLE "tblBehälterarten" ("ID" integer PRIMARY KEY, "Bezeichnung" varchar(40));
CREATE TABLE "tblWeine" ("ID" integer PRIMARY KEY, "Weinnummer" varchar(20), "Rebsorte" varchar(40), "Jahrgang" integer, "Alkohol" decimal(4,1));
CREATE TABLE "tblBehälter" ("ID" integer PRIMARY KEY, "Behälternummer" varchar(10), "ArtID" integer, "Fassungsvermögen" integer,
  "Füllmenge" decimal(10,1), "WeinID" integer, "Gelöscht" smallint, "GeändertAm" timestamp);
CREATE TABLE "tblKellerbuch" ("ID" integer PRIMARY KEY, "Datum" timestamp, "Buchungsart" varchar(20), "QuellbehälterID" integer,
  "ZielbehälterID" integer, "Menge" decimal(10,1), "Schwund" decimal(10,1), "MitarbeiterID" integer, "Bemerkung" text);
CREATE TABLE "tblRechnungspositionen" ("ID" integer PRIMARY KEY, "WeinID" integer, "Menge" integer, "Preis" decimal(8,2));
INSERT INTO "tblMitarbeiter" VALUES (1, 'Jörg', 'hunter2');
INSERT INTO "tblBehälterarten" VALUES (1, 'Edelstahltank'), (2, 'Holzfass');
INSERT INTO "tblWeine" VALUES (1, '25-001', 'Riesling', 2025, 12.0), (2, '25-002', 'Spätburgunder', 2025, 13.5);
INSERT INTO "tblBehälter" VALUES (1, 'E01', 1, 5000, 4850, 1, 0, NULL), (2, 'E02', 1, 5000, 0, 0, 0, NULL),
  (3, 'H7', 2, 600, 590, 2, 0, NULL), (4, 'H1', 2, 600, 300, 2, -1, NULL);
INSERT INTO "tblKellerbuch" VALUES (1, '2025-11-02 09:00:00', 'Abstich', 2, 1, 4850, 120, 1, NULL), (2, '2025-11-03 09:00:00', 'Schwefelung', 1, 0, NULL, NULL, 1, NULL);
INSERT INTO "tblRechnungspositionen" VALUES (1, 1, 12, 9.50);
